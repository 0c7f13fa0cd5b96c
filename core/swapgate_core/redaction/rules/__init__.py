"""The built-in rules, and which of them each profile has."""

from __future__ import annotations

import functools

from swapgate_core.redaction.media import TEXT_FILE
from swapgate_core.redaction.rules import (
    births,
    credentials,
    formats,
    identifiers,
    name_cues,
    name_fields,
    network,
    numbers,
    phrases,
    secrets,
    streets,
    tables,
    tokens,
)
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.scan import Rule, Scan, Scanner

_LEVELS = {"default": Level.DEFAULT, "bharat": Level.BHARAT, "dpdp-strict": Level.STRICT}
_FAMILIES = (
    *(network, numbers, tokens, formats, identifiers, credentials, phrases, secrets),
    *(streets, name_fields, name_cues, births, tables),
)
"""Of rules that start at the same place, only the first is tried."""


def rules(profile: str) -> list[Rule]:
    built_in = (
        [rule for family in _FAMILIES for rule in family.rules(_LEVELS[profile])]
        if profile in _LEVELS
        else []
    )
    return [*built_in, Rule(TEXT_FILE, _note_file)]


@functools.cache
def scanner(profile: str) -> Scanner:
    return Scanner(rules(profile))


def _note_file(scan: Scan, _: int, end: int) -> int:
    scan.has_files = True
    return end
