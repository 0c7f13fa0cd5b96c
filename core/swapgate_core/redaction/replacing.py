"""The one place where hits become pseudonyms."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np

from swapgate_core.redaction.edits import Edits, joined
from swapgate_core.redaction.kinds import KINDS
from swapgate_core.redaction.mentions import SELF_EVIDENT, Value, is_worth_finding
from swapgate_core.redaction.quoting import Structure
from swapgate_core.redaction.scan import Hit, Scan, behind, pattern, reach

Replace = Callable[[str, bytes], bytes | None]
"""From a hit's kind and text to what replaces it, or None if it stays."""

_NUMBER = pattern(r"-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?")
_NUMERIC = pattern(r"[\d.eE+-]*")
_UNQUOTED = pattern(r"[\d\s.,:+\[\]{}EINaefilnrstuy-]*")  # all that JSON has outside of strings
_ENDS_VALUE = pattern(r"[\d.eE+-]{0,400}\s{0,400}[,\]}]")
_NUMERALS = b"0123456789.eE+-"
_BUILT_IN = frozenset(KINDS)
_CONTEXTUAL = _BUILT_IN - SELF_EVIDENT
_MOST_VALUES = 50_000  # of one text, whose other mentions are looked for; this bounds the memory


def replacements(
    scan: Scan, batches: Iterable[Iterable[Hit]], replace: Replace, values: dict[bytes, Value]
) -> Edits:
    """Edits to the scan's text. Values that may be mentioned elsewhere are added to `values`."""
    text, structure, done, parts = scan.text, Structure(scan.text), 0, []
    most_values = len(values) + _MOST_VALUES
    for hits in batches:
        starts, ends, pseudonyms = [], [], []
        for start, end, kind in hits:
            found, quote = text[start:end], None
            if start < done:
                continue
            if (not found.strip(_NUMERALS) and _ENDS_VALUE.match(text, end)) or (
                kind not in _BUILT_IN and _UNQUOTED.fullmatch(found)
            ):
                quote = structure.quote_for(start)
            if quote:  # all of a JSON number is replaced, and no other token
                start -= reach(_NUMERIC, behind(text, start, 400)[::-1])
                end = reach(_NUMERIC, text, end)
                found = text[start:end].removesuffix(b".0")
            if (quote and not _NUMBER.fullmatch(found)) or not (pseudonym := replace(kind, found)):
                scan.left.append(start)
                continue
            if kind in _CONTEXTUAL and len(values) < most_values and is_worth_finding(kind, found):
                values.setdefault(pseudonym, Value(kind, found))
            starts.append(start)
            ends.append(done := end)
            pseudonyms.append(quote + pseudonym + quote if quote else pseudonym)
        if starts:
            parts.append(Edits(np.array(starts), np.array(ends), pseudonyms))
    return joined(parts)
