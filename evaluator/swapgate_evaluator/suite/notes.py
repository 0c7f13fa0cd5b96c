"""Carrying a person's comments over when a suite is written anew."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import yaml

GENERATED = "##"
"""Comments that start so are written afresh each time. All others are a person's."""


def find_notes(
    text: str, is_generated: Callable[[str], bool] = lambda note: note.startswith(GENERATED)
) -> dict[str | None, list[str]]:
    """A person's comments, under the id of the cluster or case that they stand above or in.

    Those before the first cluster are under None.
    """
    notes: dict[str | None, list[str]] = defaultdict(list)
    owner, position, last_key = None, 0, None
    waiting: list[str] = []
    events: Any = yaml.parse(text, yaml.CBaseLoader)
    for event in events:
        if type(event) not in (yaml.ScalarEvent, yaml.StreamEndEvent):
            continue
        # Between two scalars there is only punctuation, so any # there starts a comment.
        gap = text[position : event.start_mark.index].split("\n")
        for number, line in enumerate(gap):
            note = "".join(line.partition("#")[1:]).rstrip()
            if note and not is_generated(note):
                (waiting if number else notes[owner]).append(note)
        position, value = event.end_mark.index, getattr(event, "value", None)
        if last_key == "id":
            owner = value
        last_key = value
        if value != "id":
            notes[owner] += waiting
            waiting = []
    return {owner: lines for owner, lines in notes.items() if lines}
