"""A variant: a model, with optional prompt changes and parameters."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_core.escape import one_line
from swapgate_evaluator.case import Request, Suite
from swapgate_evaluator.prompts import Rewrite, prompt_hash, prompt_texts, read_prompt
from swapgate_evaluator.replay import Model, resolve_model
from swapgate_evaluator.replay.privacy import Privacy
from swapgate_evaluator.results import PromptChange

PromptPaths = tuple[Path, Path]
"""The old prompt's file and the new one's."""

Edit = Callable[[Request], Request | None]
"""Gives the request to send, or None if it has nothing to change in this one."""

_COMPARED_CHARACTERS = 2000


@dataclass(frozen=True, eq=False)
class Variant:
    label: str
    model: Model
    edits: Sequence[Edit] = ()
    prompts: Sequence[PromptChange] = ()  # what the receipt says of the edits
    params: dict[str, Any] = field(default_factory=dict)  # which `model` has already
    warnings: set[str] = field(default_factory=set)  # filled in by the run

    def request(self, recorded: Request) -> Request:
        for edit in self.edits:
            recorded = edit(recorded) or recorded
        return recorded


def resolve_variant(
    spec: str,
    config: Config,
    suite: Suite,
    prompts: Sequence[PromptPaths] = (),
    *,
    baseline: bool = False,
    stored_only: bool = False,
) -> Variant:
    """Read a name from `[variants.*]`, or anything that names a model."""
    entry = config.variants.get(spec.strip())
    model = replace(variant_model(spec, config), baseline=baseline, stored_only=stored_only)
    files = [*((pair.old, pair.new) for pair in entry.prompts), *prompts] if entry else prompts
    changes = [_change(config, suite, *pair) for pair in files]
    return Variant(
        label=spec.strip() if entry else model.label,
        model=model,
        edits=[rewrite.request for rewrite, _ in changes],
        prompts=[change for _, change in changes],
        params=entry.params if entry else {},
    )


def variant_model(spec: str, config: Config) -> Model:
    entry = config.variants.get(spec.strip())
    model = resolve_model(entry.model if entry else spec, config)
    return replace(model, params=model.params | entry.params) if entry else model


def describe_change(
    old: str, new: str, old_file: str, new_file: str, templates: Sequence[str]
) -> PromptChange:
    """`templates` has one entry for each case that it applies to."""
    diff = difflib.unified_diff(old.splitlines(), new.splitlines(), old_file, new_file, lineterm="")
    return PromptChange(
        old_file=old_file,
        new_file=new_file,
        old_hash=prompt_hash(old),
        new_hash=prompt_hash(new),
        diff="\n".join(diff),
        templates=list(dict.fromkeys(templates)),
        cases=len(templates),
    )


def _change(config: Config, suite: Suite, old: Path, new: Path) -> tuple[Rewrite, PromptChange]:
    texts = read_prompt(old), read_prompt(new)
    # The recordings are redacted, so an address in the prompt itself may stand as a pseudonym.
    hidden = tuple(map(Privacy(config).redact, texts))
    for before, after in dict.fromkeys([texts, hidden]):
        rewrite = Rewrite(before, after, str(new))
        if found := [case.template for case in suite.cases if rewrite.request(case.request)]:
            change = describe_change(hidden[0], hidden[1], old.name, new.name, found)
            hashes = {"old_hash": prompt_hash(texts[0]), "new_hash": prompt_hash(texts[1])}
            return rewrite, change.model_copy(update=hashes)
    raise UsageError(
        f"No case of the suite has the text of {old}. {_nearest(hidden[0], suite)}",
        "Mark each part that varies as {name}, or start from `swapgate clusters --prompts DIR`.",
    )


def _nearest(prompt: str, suite: Suite) -> str:
    from rapidfuzz import fuzz, process

    texts = {text[:_COMPARED_CHARACTERS] for c in suite.cases for text in prompt_texts(c.request)}
    prompt = prompt[:_COMPARED_CHARACTERS]
    if not (best := process.extractOne(prompt, sorted(texts), scorer=fuzz.ratio)):
        return ""
    matcher = difflib.SequenceMatcher(None, prompt.split(), words := best[0].split())
    first = next((at for tag, _, _, at, _ in matcher.get_opcodes() if tag != "equal"), 0)
    start = max(first - 10, 0) if len(best[0]) > 300 else 0
    return f"The nearest is {one_line('… ' * bool(start) + ' '.join(words[start:]), 300)!r}."
