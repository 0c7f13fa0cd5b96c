"""Redactors with a fixed key, and a way to write down what they should hide."""

import functools
import re

from swapgate_core.config.redaction import RedactionConfig
from swapgate_core.redaction import PSEUDONYM, Redactor

KEY = b"0123456789abcdef" * 2
PROFILES = ["default", "bharat", "dpdp-strict"]
MARK = re.compile(r"«([A-Z_]+) (.*?)»", re.DOTALL)
"""`«KIND value»` marks a value in a sample."""


def custom(**settings):
    return Redactor(RedactionConfig(**settings), KEY)


@functools.cache
def redactor(profile="default"):
    return custom(profile=profile)


def raw(sample):
    return MARK.sub(r"\2", sample)


def expected(sample):
    return MARK.sub(r"<\1>", sample)


def kinds(redacted):
    """The text with each pseudonym cut down to `<KIND>`."""
    return PSEUDONYM.sub(r"<\1>", redacted)
