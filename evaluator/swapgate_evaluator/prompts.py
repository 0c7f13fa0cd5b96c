"""Prompt files: finding one's text in a recorded request, and putting another in its place."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from swapgate_core.errors import UsageError
from swapgate_core.files import read_text
from swapgate_evaluator.case import Request

_NAME = r"[^\W\d][\w.]*"
_SLOT = re.compile(rf"(?<!\\)(?:\{{\{{\s*({_NAME})\s*\}}\}}|\$?\{{({_NAME})\}})")


def read_prompt(path: Path) -> str:
    """Its text, whatever the line ends and the white space around it."""
    if not (text := read_text(path).strip()):
        raise UsageError(f"The prompt file {path} is empty", "Put the prompt's text in it.")
    return text


def prompt_hash(text: str) -> str:
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def as_plain_text(text: str) -> str:
    """Text to put in a prompt file, with nothing in it that reads as a slot."""
    return _SLOT.sub(lambda slot: slot[0].replace("{", "\\{"), text)


def _finder(piece: str) -> re.Pattern[str]:
    words = piece.rstrip()
    pattern = r"\s+".join(map(re.escape, re.split(r"\s+", words)))
    # White space beyond the prompt's own is the next value's, as with indented code.
    gap = piece[len(words) :]
    return re.compile(pattern + (rf"(?:{re.escape(gap)}|\s+|$)" if gap else ""))


class Pattern:
    """A prompt as fixed pieces, with one slot between each two."""

    def __init__(self, text: str, *, doubled_braces: bool = False) -> None:
        parts = _SLOT.split(text)
        self.slots = [a or b for a, b in zip(parts[1::3], parts[2::3], strict=True)]
        self.pieces = [piece.replace("\\{", "{") for piece in parts[::3]]
        if doubled_braces:  # as Python's str.format needs them
            self.pieces = [p.replace("{{", "{").replace("}}", "}") for p in self.pieces]
        self._finders = list(map(_finder, self.pieces))

    def find(self, text: str) -> tuple[int, int, dict[str, str]] | None:
        """Its place in `text`, and each slot's value. Any white space matches any other."""
        if (first := self._finders[0].search(text)) is None:
            return None
        end, values = first.end(), dict[str, str]()
        for place, (slot, finder) in enumerate(zip(self.slots, self._finders[1:], strict=True), 1):
            found = finder.search(text, end)
            if place == len(self.slots):  # a value may quote the words that close the prompt
                closing = (m for m in finder.finditer(text, end) if m.end() >= len(text.rstrip()))
                found = next(closing, found)
            if found is None:
                return None
            values.setdefault(slot, text[end : found.start()])
            end = found.end()
        return first.start(), end, values

    def fill(self, values: dict[str, str]) -> str:
        rest = zip(self.slots, self.pieces[1:], strict=True)
        return self.pieces[0] + "".join(values[slot] + piece for slot, piece in rest)


class Rewrite:
    """OLD replaced by NEW, with the same values in their slots."""

    def __init__(self, old: str, new: str, new_file: str = "The new prompt") -> None:
        self._readings = [
            (Pattern(old, doubled_braces=doubled), Pattern(new, doubled_braces=doubled))
            for doubled in ([False, True] if "{{" in _SLOT.sub("", old) else [False])
        ]
        before, after = self._readings[0]
        if not "".join(before.pieces).strip():
            raise UsageError("The old prompt is only slots", "Add the text around them.")
        if unknown := [slot for slot in after.slots if slot not in before.slots]:
            raise UsageError(
                f"{new_file} has the slot {{{unknown[0]}}}, which the old prompt lacks",
                "Mark it in the old prompt too, or write \\{ if it is plain text.",
            )

    def text(self, text: str) -> str | None:
        """None if OLD is not in it."""
        for before, after in self._readings:
            if found := before.find(text):
                start, end, values = found
                return text[:start] + after.fill(values) + (self.text(text[end:]) or text[end:])
        return None

    def request(self, request: Request) -> Request | None:
        """None if OLD is in none of the application's own messages or tool descriptions."""
        hits = 0

        def edit(text: str) -> str:
            nonlocal hits
            new = self.text(text)
            hits += new is not None
            return text if new is None else new

        edited = edit_prompts(request, edit)
        return edited if hits else None


def edit_prompts(request: Request, edit: Callable[[str], str]) -> Request:
    """The request with `edit` applied to each text that the application wrote."""

    def content(value: Any) -> Any:
        if isinstance(value, list):
            return [p | {"text": edit(p["text"])} if p.get("type") == "text" else p for p in value]
        return edit(value) if isinstance(value, str) else value

    def tool(value: Any) -> Any:
        function = value.get("function") or {}
        if not isinstance(description := function.get("description"), str):
            return value
        return value | {"function": function | {"description": edit(description)}}

    messages = [
        m if m.get("role") in ("assistant", "tool") else m | {"content": content(m.get("content"))}
        for m in request.messages
    ]
    return replace(request, messages=messages, tools=list(map(tool, request.tools)))


def prompt_texts(request: Request) -> Iterator[str]:
    texts: list[str] = []

    def keep(text: str) -> str:
        texts.append(text)
        return text

    edit_prompts(request, keep)
    return iter(texts)
