"""Profiles in order: each has the rules of those before it."""

from enum import IntEnum


class Level(IntEnum):
    DEFAULT = 0
    BHARAT = 1
    STRICT = 2
