"""The receipts that the screens show, and the whole requests behind their cases."""

from __future__ import annotations

import contextlib
import functools
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from pydantic import ValidationError

from swapgate_core import history
from swapgate_core.config import Config
from swapgate_core.errors import InvalidReceiptError, NotFoundError, SwapgateError
from swapgate_core.files import read_text
from swapgate_evaluator.case import Case, Suite
from swapgate_evaluator.draft.events import case_of
from swapgate_evaluator.load import load_suite
from swapgate_evaluator.receipt.model import CaseResult, Receipt
from swapgate_evaluator.receipt.verify import verify_file
from swapgate_evaluator.review.document import stamp_of
from swapgate_evaluator.ui.calls import stored_event
from swapgate_evaluator.ui.suite_files import SuiteFiles

_QUICK_BYTES = 2**21  # a larger suite is slow to read, and the store stands in until it has been
_KEPT = 4


class Receipts:
    def __init__(self, config: Config, suites: SuiteFiles) -> None:
        self._config, self._suites = config, suites
        self._named: dict[str, Path] = {}
        self._given: dict[str, dict[str, Case]] = {}
        self._read = functools.lru_cache(_KEPT)(_read)
        self._problem = functools.cache(self._verify)
        self._cases = functools.lru_cache(_KEPT)(self._start_loading)
        self._loader = ThreadPoolExecutor(1)

    def add(self, receipt: Receipt, path: Path, suite: Suite | None) -> None:
        """One from the command line, which need not be in the data folder."""
        self._named[receipt.id] = path
        if suite:
            self._given[suite.hash] = _by_id(suite)

    def get(self, receipt_id: str) -> Receipt:
        """Not verified, which takes longer: see `problem`. Erasure can change its file."""
        path = self.path(receipt_id)
        return self._read(path, stamp_of(path))

    def newest(self, receipt_id: str) -> Receipt:
        """Of the same run, after any reviews."""
        chain = history.read_ledger(self._config.data).receipts
        runs = {link.id: link.run_id for link in chain}
        run_id = runs.get(receipt_id) or self.get(receipt_id).run_id
        return self.get(next((id for id in reversed(runs) if runs[id] == run_id), receipt_id))

    def problem(self, receipt_id: str) -> str | None:
        """Why it does not verify under the data folder's keys, if it does not."""
        path = self.path(receipt_id)
        return self._problem(path, stamp_of(path))

    def path(self, receipt_id: str) -> Path:
        chain = history.read_ledger(self._config.data).receipts
        if any(link.id == receipt_id for link in chain):
            if (path := history.receipt_path(self._config.data, receipt_id)).exists():
                return path
        elif receipt_id not in self._named:
            raise NotFoundError("There is no such run in this data folder.")
        if receipt_id not in self._named:
            raise NotFoundError("This run's receipt has been removed.")
        return self._named[receipt_id]

    def whole_case(self, receipt: Receipt, case: CaseResult) -> Case | None:
        """From the suite that was run, or else from the stored call."""
        if case.erased:
            return None
        if given := self._given.get(receipt.suite.hash):
            return given.get(case.id) or self._stored(case)
        if receipt.watch or not (path := self._suites.path_of(receipt.suite)):
            return self._stored(case)
        # The store is read first, since reading the suite beside it would slow it down.
        stored = self._stored(case) if path.stat().st_size > _QUICK_BYTES else None
        loading = self._cases(path, stamp_of(path), receipt.suite.hash)
        if stored and not loading.done():
            return stored
        return loading.result().get(case.id) or self._stored(case)

    def _stored(self, case: CaseResult) -> Case | None:
        with contextlib.suppress(SwapgateError):
            event = stored_event(self._config, case.events[0] if case.events else case.id)
            return case_of(event, case.template, case.cluster)
        return None

    def _start_loading(self, path: Path, stamp: object, wanted: str) -> Future[dict[str, Case]]:
        def load() -> dict[str, Case]:
            with contextlib.suppress(SwapgateError, OSError):
                if (suite := load_suite(self._config, path)).hash == wanted:
                    return _by_id(suite)
            return {}

        return self._loader.submit(load)

    def _verify(self, path: Path, stamp: object) -> str | None:
        try:
            verify_file(self._config, path)
        except SwapgateError as error:
            return str(error)
        return None


def _read(path: Path, stamp: object) -> Receipt:
    try:
        return Receipt.model_validate_json(read_text(path))
    except ValidationError as error:
        raise InvalidReceiptError(
            f"{path} cannot be read as a receipt", "`swapgate verify` says why."
        ) from error


def _by_id(suite: Suite) -> dict[str, Case]:
    return {case.id: case for case in suite.cases}
