"""The built-in rules, and which of them each profile has."""

from __future__ import annotations

import functools

from swapgate_core.redaction.rules import (
    addresses,
    identifiers,
    numbers,
    people,
    phrases,
    secrets,
    tables,
    tokens,
    users,
)
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.scan import Scanner

_LEVELS = {"default": Level.DEFAULT, "bharat": Level.BHARAT, "dpdp-strict": Level.STRICT}
_FAMILIES = (addresses, numbers, tokens, identifiers, phrases, secrets, users, people, tables)
"""Of rules that start at the same place, only the first is tried."""


@functools.cache
def scanner(profile: str) -> Scanner:
    return Scanner([rule for family in _FAMILIES for rule in family.rules(_LEVELS[profile])])
