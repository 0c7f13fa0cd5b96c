"""Saved baselines. Each is a copy of a receipt, trusted for its place in git and not for a key."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_core.files import write_atomic
from swapgate_evaluator.canonical import content_hash, json_safe
from swapgate_evaluator.case import Case
from swapgate_evaluator.harness.perform import is_swarm
from swapgate_evaluator.judge import Ruling
from swapgate_evaluator.receipt.issue import Issued
from swapgate_evaluator.receipt.model import Changes, ModelInfo, Receipt, Result
from swapgate_evaluator.receipt.verify import RefusedError, read_intact
from swapgate_evaluator.run.pairs import Pair

_LONGEST_NAME = 200  # of a file name's 255 bytes, with room for a date, a hash and a staging mark
_REMEDY = "Restore it from git, or run with --save-baseline alone to replace it."


def baseline_path(config: Config, suite_name: str, label: str = "latest") -> Path:
    name = re.sub(r"[^\w .-]|^\.", lambda found: f"%{found[0].encode().hex()}", suite_name)
    if len(name.encode()) > _LONGEST_NAME:
        raise UsageError("The suite's name is too long for a baseline's file", "Shorten `name`.")
    return config.eval.baselines / f"{name}-{label}.json"


def save_baseline(config: Config, issued: Issued) -> Path:
    """Keep a dated copy, then make it the latest."""
    receipt, content = issued.receipt, issued.path.read_bytes()
    label = f"{receipt.created_at[:10]}-{receipt.content_hash[-8:]}"
    write_atomic(baseline_path(config, receipt.suite.name, label), content)
    write_atomic(latest := baseline_path(config, receipt.suite.name), content)
    return latest


def read_baseline(path: Path) -> Receipt:
    try:
        return read_intact(path)
    except RefusedError as error:
        edited = error.step == 3
        fault = "has been edited since it was saved" if edited else "is not a saved baseline"
        raise UsageError(f"{path} {fault}: {error.reason}", _REMEDY) from error


def case_digest(case: Case) -> str:
    """Covers what is asked and how it is scored. A new layer or limit leaves a task comparable."""
    checks = (c.model_dump_json(exclude_defaults=True, exclude={"measured"}) for c in case.checks)
    parts = [case.request, case.recorded, case.rubric, sorted(checks), is_swarm(case)]
    return content_hash(json_safe(msgspec.to_builtins(parts)))


@dataclass(frozen=True)
class SavedBaseline:
    """A suite beside its saved baseline."""

    receipt: Receipt
    results: dict[str, Result]
    changes: Changes

    @classmethod
    def of(cls, cases: Sequence[Case], saved: Receipt) -> SavedBaseline:
        unseen = {case.id: case for case in saved.cases}
        results, changes = {}, Changes()
        for case in cases:
            if (before := unseen.pop(case.id, None)) is None:
                changes.added.append(case.id)
            elif before.digest != case_digest(case):
                # Its old score means nothing now, but a task that passed must still pass.
                changes.changed.append(case.id)
                results[case.id] = before.candidate.model_copy(update={"score": None})
            else:
                results[case.id] = before.candidate
        changes.missing.extend(unseen)
        return cls(saved, results, changes)

    def decide_repeated(self, pairs: Sequence[Pair]) -> None:
        """An unchanged answer keeps its verdict, so that a judge's noise is no regression."""
        for pair in (pair for pair in pairs if pair.case.id not in self.changes.changed):
            then, now = self.results.get(pair.case.id), pair.results["candidate"]
            same = then and (then.output, then.tool_calls) == (now.output, now.tool_calls)
            if then and same and then.decided and not now.decided and now.answered:
                verdict: Literal["pass", "fail"] = "pass" if then.verdict == "pass" else "fail"
                pair.decide("candidate", Ruling(verdict, then.score, then.reasons), "same")

    @property
    def model(self) -> ModelInfo:
        return ModelInfo.model_validate(self.receipt.candidate.model_dump(), extra="ignore")
