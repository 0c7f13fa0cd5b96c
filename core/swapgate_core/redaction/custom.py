"""Users' patterns, word lists and allow-lists."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import re2

from swapgate_core.config.redaction import RedactionConfig
from swapgate_core.errors import UsageError
from swapgate_core.files import read_text
from swapgate_core.redaction.kinds import KINDS, PSEUDONYM
from swapgate_core.redaction.naming import Namer
from swapgate_core.redaction.scan import Hit, inside_base64, pattern
from swapgate_core.redaction.view import END, ESCAPED_NEWLINE, QUOTES, View, spelled

MAX_MATCH = 2048
"""Longer matches may be missed. Searching in windows keeps patterns like `a.*b|a` linear."""

_WINDOW = 8 * MAX_MATCH
_BREAKS = END + QUOTES + ESCAPED_NEWLINE
_AS_LINES = bytes.maketrans(_BREAKS, b"\n" * len(_BREAKS))
_KEPT = pattern(
    rf'{PSEUDONYM.pattern}|"(?:role|type)":"[a-z_]+"|"function":\{{"name":"[\w.-]+"'
    r'|"(?:content|tool_calls|tool_call_id|id|function|arguments|text|parameters)":'
)
"""Pseudonyms, and the frame of a chat request, which replay needs whatever users list."""

_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]")


class Custom:
    def __init__(self, config: RedactionConfig, namer: Namer) -> None:
        lists = [*config.words.items()]
        lists += [(kind, _lines(path)) for kind, path in config.word_files.items()]
        self._searches = [
            (kind.upper(), _compile(source, f"redaction.patterns.{kind}"), False)
            for kind, source in config.patterns.items()
        ] + [
            (kind.upper(), _compile(source, f"the word list {kind}"), True)
            for kind, words in lists
            if (source := _any_of(words))
        ]
        self.kinds = frozenset(kind for kind, _, _ in self._searches)
        kinds = (*KINDS, *self.kinds)
        self._allowed = {
            name.encode()
            for value in config.allow
            for name in (*namer.candidates(value, kinds), *namer.countries(value))
        }
        self.allows_any = bool(config.allow or config.allow_patterns)
        self._allow_patterns = [
            _compile(source, "redaction.allow_patterns") for source in config.allow_patterns
        ]

    def allows(self, value: bytes, pseudonym: bytes) -> bool:
        if pseudonym in self._allowed:
            return True
        return any(allowed.fullmatch(spelled(value)) for allowed in self._allow_patterns)

    def find(self, text: bytes) -> list[Hit]:
        """Hits of every pattern and list. They may overlap, but none spans a line or a quote."""
        lines = text.translate(_AS_LINES)
        return [
            (start, end, kind)
            for kind, regexp, whole_words in self._searches
            for start, end in _spans(regexp, lines, whole_words)
            if not inside_base64(text, start, end) and not is_kept(text, start, end)
        ]


def _lines(path: Path) -> list[str]:
    try:
        text = read_text(path)
    except OSError as error:
        raise UsageError(
            f"Cannot read the word list {path}: {error.strerror}", "Check redaction.word_files."
        ) from error
    if not text.strip():  # as a failed export leaves it
        raise UsageError(f"The word list {path} is empty", "Fill it, or take it out of the config.")
    return text.splitlines()


def is_kept(text: bytes, start: int, end: int) -> bool:
    """Whether a hit is something that is kept, or has an end inside of one."""
    nearby = (kept.span() for kept in _KEPT.finditer(text, max(start - 96, 0), end + 96))
    return any(
        first < start < last or first < end < last or (first, last) == (start, end)
        for first, last in nearby
    )


def _compile(source: str, name: str) -> Any:
    options = re2.Options()
    options.never_nl, options.log_errors, options.max_mem = True, False, 256 << 20
    try:
        return re2.compile(f"(?m){source}", options)
    except re2.error as error:
        raise UsageError(
            f"Bad pattern in {name}: {spelled(error.args[0])}",
            "Use RE2 syntax, which has no look-around and no back-references.",
        ) from None


def _any_of(words: Iterable[str]) -> str:
    """A pattern for the entries of a list, as a view shows them, preferring the longest."""
    listed = View(END + "\n".join(words).encode() + END).text.strip(END)
    entries = {
        "[ \t-]+".join(re2.escape(part) for part in re.split(r"[\s-]+", entry.strip()))
        for entry in spelled(listed).lower().splitlines()
        if entry.strip(" \t-")
    }
    # RE2 shares the prefixes of neighbours, and this order puts a phrase before its prefixes.
    return f"(?i){'|'.join(sorted(entries, reverse=True))}" if entries else ""


def _spans(regexp: Any, text: bytes, whole_words: bool) -> Iterator[tuple[int, int]]:
    group, place = regexp.groupindex.get("value", 0), 0
    while place < len(text):
        limit = place + _WINDOW
        match = regexp.search(text, place, limit)
        if not match or match.start() > limit - MAX_MATCH:
            place = limit - MAX_MATCH
            continue
        start, end = match.span(group)
        place = max(match.end(), match.start() + 1)
        if whole_words:
            end = _word_end(regexp, text, start, end)
            place = max(end, start + 1)
        if start < end:
            yield start, end


def _word_end(regexp: Any, text: bytes, start: int, end: int) -> int:
    """The end of the longest entry at `start` that is not part of a word, or else `start`."""
    if splits_word(text, start):
        return start
    while splits_word(text, end):
        if not (shorter := regexp.match(text, start, end - 1)):
            return start
        end = shorter.end()
    return end


def splits_word(text: bytes, place: int) -> bool:
    before = text[max(place - 4, 0) : place].decode(errors="ignore")[-1:]
    after = text[place : place + 4].decode(errors="ignore")[:1]
    return all(
        side and unicodedata.category(side)[0] in "LMN" and not _UNSPACED.match(side)
        for side in (before, after)
    )
