"""What the page for a receipt can ask for. Each ruling is on disk before it is acknowledged."""

from __future__ import annotations

import contextlib
import secrets
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

import msgspec

from swapgate_core.config import Config
from swapgate_core.errors import NotFoundError, UsageError
from swapgate_core.files import exclusive, write_atomic
from swapgate_core.versioned import Versioned, read_versioned
from swapgate_evaluator.case import Suite
from swapgate_evaluator.receipt.issue import Issued
from swapgate_evaluator.receipt.model import Receipt
from swapgate_evaluator.receipt.reissue import reissue
from swapgate_evaluator.review.blind import blind_answer, blind_pairs, model_names
from swapgate_evaluator.review.shown import View, shown_message, shown_request

VERSION = 1

Verdicts = tuple[Literal["pass", "fail"], Literal["pass", "fail"]]


class _Notebook(Versioned):
    """A review in progress."""

    seed: str
    rulings: dict[str, dict[Literal["baseline", "candidate"], Literal["pass", "fail"]]]


@contextlib.contextmanager
def open_desk(config: Config, receipt: Receipt, suite: Suite | None) -> Iterator[ReceiptDesk]:
    """`receipt` has been verified. With its `suite`, the page shows whole requests."""
    path = config.data.root / "reviews" / f"{receipt.id}.json"
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(exclusive(path.with_suffix(".lock")))
        except BlockingIOError:
            raise UsageError("This receipt is open in another review", "End that first.") from None
        yield ReceiptDesk(config, receipt, suite, path)


class ReceiptDesk:
    page = "receipt.html"

    def __init__(self, config: Config, receipt: Receipt, suite: Suite | None, path: Path) -> None:
        self.finished = threading.Event()
        self.issued: Issued | None = None
        self._config, self._receipt, self._path = config, receipt, path
        self._notebook = _read_notebook(path)
        self.pairs = blind_pairs(receipt, self._notebook.seed)
        self._names = model_names(receipt)
        self._templates = {template.id: template.name for template in receipt.templates}
        self._cases = {case.id: case for case in suite.cases} if suite else {}

    def actions(self) -> list[Callable[..., object]]:
        return [self.view, self.rule, self.issue]

    @property
    def ruled(self) -> int:
        return len(self._notebook.rulings)

    def view(self, at: int = 0, skip_ruled: bool = False) -> View:
        at = max(min(at, len(self.pairs) - 1), 0)
        rulings = self._notebook.rulings
        if skip_ruled:
            onward = (*range(at, len(self.pairs)), *range(at))
            at = next((i for i in onward if self.pairs[i].case.id not in rulings), at)
        pair = self.pairs[at]
        whole, ruling = self._cases.get(pair.case.id), rulings.get(pair.case.id, {})
        last = {"messages": [shown_message({"role": "last message", "content": pair.case.prompt})]}
        return {
            "suite": self._receipt.suite.name,
            "at": at,
            "total": len(self.pairs),
            "ruled": self.ruled,
            "template": self._templates.get(pair.case.template, pair.case.template),
            "must_pass": pair.case.must_pass,
            "request": shown_request(whole.request) if whole else last,
            "whole": whole is not None,
            "rubric": whole and whole.rubric,
            "answers": [result and blind_answer(result, self._names) for result in pair.results()],
            "verdicts": [ruling.get(role) for role in pair.roles],
        }

    def rule(self, at: int, verdicts: Verdicts | None) -> View:
        """On the left answer and the right, and move on. None takes the ruling back."""
        if at not in range(len(self.pairs)):
            raise NotFoundError("There is no such case.")
        pair, rulings = self.pairs[at], dict(self._notebook.rulings)
        if verdicts:
            sides = zip(pair.roles, verdicts, pair.results(), strict=True)
            rulings[pair.case.id] = {role: verdict for role, verdict, result in sides if result}
        else:
            rulings.pop(pair.case.id, None)
        notebook = msgspec.structs.replace(self._notebook, rulings=rulings)
        write_atomic(self._path, msgspec.json.encode(notebook), 0o600)
        self._notebook = notebook
        return self.view(at, skip_ruled=True)

    def issue(self, by: str) -> View:
        rulings = {
            (case, role): verdict
            for case, sides in self._notebook.rulings.items()
            for role, verdict in sides.items()
        }
        self.issued = reissue(self._config, self._receipt, rulings, by)
        self.finished.set()
        self._path.unlink(missing_ok=True)
        return {"verdict": self.issued.receipt.verdict, "id": self.issued.receipt.id}


def _read_notebook(path: Path) -> _Notebook:
    kept = read_versioned(path, _Notebook, VERSION, "Delete it to start again.")
    return kept or _Notebook(VERSION, secrets.token_hex(), {})
