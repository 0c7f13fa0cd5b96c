"""The names, merges and splits that a user has made, kept in the data folder."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import msgspec

from swapgate_core.config import Config
from swapgate_core.errors import NotFoundError, UsageError
from swapgate_core.files import exclusive
from swapgate_core.versioned import Versioned, read_versioned, write_versioned
from swapgate_evaluator.cluster.identity import known_ids
from swapgate_evaluator.cluster.model import template_id

FILE_NAME = "template-edits.json"
_VERSION = 1


class Split(msgspec.Struct):
    template: str
    text: str


class Edits(Versioned):
    names: dict[str, str] = msgspec.field(default_factory=dict)
    merges: dict[str, str] = msgspec.field(default_factory=dict)  # from, and into
    splits: dict[str, Split] = msgspec.field(default_factory=dict)  # by the id that each makes

    def merged(self, template: str) -> str:
        return self.merges.get(template, template)

    def split_rules(self) -> dict[str, list[tuple[str, str]]]:
        rules: dict[str, list[tuple[str, str]]] = {}
        for key, made in self.splits.items():
            rules.setdefault(self.merged(made.template), []).append((made.text, key))
        return rules


def load_edits(config: Config) -> Edits:
    remedy = "Correct it, or delete it to drop every name, merge and split."
    path = config.data.root / FILE_NAME
    return read_versioned(path, Edits, _VERSION, remedy) or Edits(_VERSION)


def rename(config: Config, template: str, name: str) -> None:
    if not name.strip():
        raise UsageError("A template's name cannot be empty", "--reset takes a name away.")
    with _editing(config, template) as edits:
        edits.names[edits.merged(template)] = " ".join(name.split())


def merge(config: Config, template: str, into: str) -> None:
    """Count the calls of `template` as those of `into`."""
    with _editing(config, template, into) as edits:
        template, into = edits.merged(template), edits.merged(into)
        if template == into:
            raise UsageError(f"Both are the template {into}", "Name two different ones.")
        if split_off := [key for key in (template, into) if key in edits.splits]:
            raise UsageError(
                f"{split_off[0]} was split from another template, so it cannot be merged",
                f"Undo the split with --reset {split_off[0]}.",
            )
        edits.merges = {k: into if v == template else v for k, v in edits.merges.items()}
        edits.merges[template] = into


def split(config: Config, template: str, text: str) -> str:
    """Make a template of the calls whose system prompt or first user message holds `text`."""
    if not text.strip():
        raise UsageError("A split needs a text", "Give words that only the calls to split have.")
    with _editing(config, template) as edits:
        key = template_id(f"{edits.merged(template)} {text}".encode())
        edits.splits[key] = Split(edits.merged(template), text)
    return key


def reset(config: Config, template: str) -> None:
    """Undo the name of a template, and the merges and splits that it is part of."""
    with _editing(config, template) as edits:
        edits.names.pop(template, None)
        edits.merges = {k: v for k, v in edits.merges.items() if template not in (k, v)}
        edits.splits = {k: v for k, v in edits.splits.items() if template not in (k, v.template)}


@contextlib.contextmanager
def _editing(config: Config, *templates: str) -> Iterator[Edits]:
    root = config.data.create().root
    with exclusive(root / "template-edits.lock", wait=10):
        edits = load_edits(config)
        known = {*known_ids(config.data), *edits.splits, *edits.names, *edits.merges}
        if unknown := [key for key in templates if key not in known]:
            raise NotFoundError(
                f"No template has the id {unknown[0]}", "`swapgate clusters` lists the ids."
            )
        yield edits
        write_versioned(root / FILE_NAME, edits)
