"""The ids that applications give their end users."""

from __future__ import annotations

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.labels import ANY_QUOTE, NEXT_IS_VALUE, field_at, literals
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.scan import Rule, Scan, pattern, reach

_ANYWHERE = "safety_?identifier|end[_-]?user(?:[._-]?id)?"
_IN_SETTINGS = "user(?:[._-]?(?:id|name))?|customer[._-]?id|distinct_id|prompt_cache_key"
_KEYS = f"(?i:{_ANYWHERE}|{_IN_SETTINGS})"
_KEY, _KEY_ANYWHERE = pattern(_KEYS), pattern(f"(?i:{_ANYWHERE})")


def rules(_: Level) -> list[Rule]:
    return [Rule(rf"{_KEYS}(?:{ANY_QUOTE} ?:|{NEXT_IS_VALUE})", _field)]


def _field(scan: Scan, start: int, _: int) -> None:
    """In content, a `user_id` is an argument that the prose around it repeats, so it stays."""
    text = scan.text
    if start < scan.settings_from and not _KEY_ANYWHERE.match(text, start):
        return
    if field := field_at(text, reach(_KEY, text, start)):
        for value in literals(text, field) or ():
            scan.hide(*value, Kind.USER)
