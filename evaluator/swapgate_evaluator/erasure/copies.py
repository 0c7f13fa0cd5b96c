"""Erasing cases from the suites, checkpoints and receipts in reach, and naming what is left."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import re2

from swapgate_core.config import Config
from swapgate_core.erasure.matching import Holding
from swapgate_core.erasure.tombstones import read_tombstones
from swapgate_core.errors import SwapgateError
from swapgate_core.history import remove_receipts
from swapgate_evaluator.case import Case
from swapgate_evaluator.erasure.checkpoints import Answer, erase_answers, is_in_use
from swapgate_evaluator.erasure.expiry import expired
from swapgate_evaluator.erasure.reach import documents_in, known_files
from swapgate_evaluator.receipt import erase as receipts
from swapgate_evaluator.suite import erase as suites

_EVENT_ID = re.compile(r"\b[0-9a-f]{32,48}\b")
_SUITE = re.compile(r'^clusters:|"clusters"\s*:', re.MULTILINE)
_APPROVED_HASH = re.compile(r'\bhash"?:\s*"?(sha256:[0-9a-f]{64})')
_REPORTS = (".html", ".md", ".xml", ".jsonl")  # these show a case's text beside its id
_BLOCK_BYTES = 2**24


@dataclass
class Erased:
    rewritten: dict[Path, int] = field(default_factory=dict)  # cases or answers erased from each
    remaining: dict[Path, str] = field(default_factory=dict)  # files that still hold some, and why
    deletable: list[Path] = field(default_factory=list)  # of those, receipts that cannot be edited


def erase_copies(config: Config, events: Collection[str], terms: Collection[str]) -> Erased:
    """Erase the cases that were made from these events, or that hold one of these terms.

    Cases of events that the store erased earlier go too. It reaches the working folder, the data
    folder, baselines, and every file that was drafted, run or written with this data folder.
    """
    files = known_files(config) | set(documents_in(Path.cwd()))
    return _Erasure(config, events, terms).run(files)


def delete(config: Config, paths: Iterable[Path]) -> None:
    """Delete `Erased.deletable` receipts, keeping the data folder's chain whole."""
    paths = list(paths)
    if own := [path.stem for path in paths if path.parent == config.data.receipts.resolve()]:
        remove_receipts(config.data, own)
    for path in paths:
        path.unlink(missing_ok=True)


class _Erasure:
    def __init__(self, config: Config, events: Collection[str], terms: Collection[str]) -> None:
        self._config, self._asked = config, frozenset(events)
        self._events = {*events, *expired(config), *read_tombstones(config.data).ids}
        self._holding = Holding(list(terms)) if terms else None
        self._root = config.data.root.resolve()
        self._suites: set[str] = set()  # the hashes of those that lost a case
        self._result = Erased()

    def run(self, files: Collection[Path]) -> Erased:
        """Suites come first: only they hold a case's whole text, to find its events by."""
        others = [path for path in sorted(files) if not self._attempt(self._suite, path)]
        for path in others:
            self._attempt(self._other, path)
        return self._result

    def _attempt(self, erase: Callable[[Path], bool], path: Path) -> bool:
        """One file that is damaged or read-only must not spare the others."""
        try:
            return erase(path)
        except FileNotFoundError:
            return True
        except (OSError, SwapgateError) as error:
            self._result.remaining[path] = f"it could not be rewritten: {error}"
            return True

    def _suite(self, path: Path) -> bool:
        if path.suffix.lower() in (*_REPORTS, ".csv") or self._root / "receipts" in path.parents:
            return False
        if not _SUITE.search(text := _read(path)) or "cases" not in text:
            return False
        if self._names_an_event(text) or self._holds(text):
            if ids := suites.erase_cases(path, self._among):
                self._suites.update(_APPROVED_HASH.findall(text))
                self._result.rewritten[path] = len(ids)
            if self._holds(_read(path)):
                self._result.remaining[path] = "it is in a name, check or comment: edit that"
        return True

    def _among(self, cases: list[Case]) -> set[str]:
        found = [
            case
            for case in cases
            if self._events.intersection(case.events) or self._holds(_text_of(case))
        ]
        self._events.update(e for case in found for e in case.events if _EVENT_ID.fullmatch(e))
        return {case.id for case in found}

    def _other(self, path: Path) -> bool:
        if path.is_relative_to(self._root / "checkpoints"):
            self._checkpoint(path)
            return True
        named = shown = holds = False
        for text in _blocks(path):
            named, holds = self._names_an_event(text) or named, holds or self._holds(text)
            # Not for events erased earlier: a report written since has their ids and no text.
            shown = shown or (named and not self._asked.isdisjoint(_EVENT_ID.findall(text)))
        is_report = path.suffix.lower() in _REPORTS
        if (named or holds) and not is_report and _is_receipt(_read(path)):
            self._receipt(path)
        elif holds or (shown and is_report):
            self._result.remaining[path] = "swapgate cannot edit it: write it again, or delete it"
        return True

    def _checkpoint(self, path: Path) -> None:
        def is_erased(answer: Answer) -> bool:
            untraced = not answer.events and answer.suite in self._suites
            return untraced or bool(self._events & {*answer.events}) or self._holds(answer.text)

        text = _read(path)
        affected = any(digest in text for digest in self._suites)
        if self._names_an_event(text) or affected or self._holds(text):
            if count := erase_answers(path, is_erased):
                self._result.rewritten[path] = count
            if is_in_use(path):
                self._result.remaining[path] = "a run is under way: erase again when it has ended"

    def _receipt(self, path: Path) -> None:
        def is_erased(case: dict[str, Any]) -> bool:
            events = case.get("events") or [case["id"]]  # format 1 named a case after its event
            return bool(self._events & {*events}) or self._holds(_as_json(case))

        count, possible = receipts.erase_cases(path, is_erased)
        if count and possible:
            self._result.rewritten[path] = count
        if count and not possible:
            why = "a format 1 receipt is signed with its text, so it can only be deleted"
        elif self._holds(_read(path)):
            why = "it is in the signed part of a receipt, which can only be deleted"
        else:
            return
        self._result.remaining[path] = why
        self._result.deletable.append(path)

    def _names_an_event(self, text: str) -> bool:
        return not self._events.isdisjoint(_EVENT_ID.findall(text))

    def _holds(self, text: str) -> bool:
        """A file is many records, so each match is judged alone."""
        if self._holding is None:
            return False
        return any(map(self._holding.within, re2.findall(self._holding.pattern, text)))


def _read(path: Path) -> str:
    return path.read_text("utf-8", "replace")


def _blocks(path: Path) -> Iterator[str]:
    """Whole lines, a few megabytes at a time, since a log in the folder may be very large."""
    with path.open(encoding="utf-8", errors="replace") as file:
        while lines := file.readlines(_BLOCK_BYTES):
            yield "".join(lines)


def _is_receipt(text: str) -> bool:
    try:
        keys = msgspec.json.decode(text.lstrip("\ufeff"), type=dict[str, msgspec.Raw])
    except (ValueError, RecursionError):
        return False
    return keys.keys() >= {"content_hash", "cases"}


def _text_of(case: Case) -> str:
    steps = [(step.results, step.answer) for step in case.later_steps]
    return _as_json([case.request, case.recorded, steps, case.denied, case.rubric, case.key_terms])


def _as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
