"""Rules that are only data: where to look, the pattern of the value there, and a check of it."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.labels import Value
from swapgate_core.redaction.rules.passwords import hide_secret, value_at
from swapgate_core.redaction.scan import Rule, Scan, pattern

_compiled = functools.cache(pattern)  # on first use, which for most rules never comes


class Shape(NamedTuple):
    """`pattern` matches where `trigger` starts, or over that place if the rule has a `reach`.

    The value is its last group. Without one, it is the string or the word that follows.
    """

    kind: Kind
    trigger: str
    pattern: str
    examples: Sequence[str]
    check: Callable[[bytes], object] = bool
    reach: int = 0  # how far the pattern may go to either side

    def rule(self) -> Rule:
        return Rule(self.trigger, self._read, self.examples)

    def _read(self, scan: Scan, start: int, end: int) -> None:
        text = scan.text
        if not (found := self._match(text, start, end)):
            return
        group = found.lastindex
        value = Value(*found.span(group)) if group else value_at(text, found.end())
        if not self.check(text[value.start : value.end]):
            return
        if self.kind == Kind.SECRET:  # other data, such as a host's address, may come before it
            hide_secret(scan, value, ahead=not group)
        else:
            scan.hide(*value, self.kind)

    def _match(self, text: bytes, start: int, end: int) -> re.Match[bytes] | None:
        compiled = _compiled(self.pattern)
        if not self.reach:
            return compiled.match(text, start)
        nearby = compiled.finditer(text, max(start - self.reach, 0), end + self.reach)
        return next((found for found in nearby if found.start() <= start < found.end()), None)
