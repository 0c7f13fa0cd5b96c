"""Erasing cases from every file in reach that copies them, and naming what is left."""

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
from swapgate_core.files import write_atomic
from swapgate_core.history import remove_receipts
from swapgate_evaluator.case import Case
from swapgate_evaluator.copy_list import Quoted, digest_of, documents_in, known_files, remembered
from swapgate_evaluator.erasure.checkpoints import Answer, erase_answers, is_in_use
from swapgate_evaluator.erasure.expiry import expired
from swapgate_evaluator.erasure.reports import ErasedReceipt, redraw
from swapgate_evaluator.receipt import erase as receipts
from swapgate_evaluator.report.stamp import short_hash
from swapgate_evaluator.suite import erase as suites

_EVENT_ID = re.compile(r"\b[0-9a-f]{32,48}\b", re.ASCII)
_SUITE = re.compile(r'^clusters:|"clusters"\s*:', re.MULTILINE)
_APPROVED_HASH = re.compile(r'\bhash"?:\s*"?(sha256:[0-9a-f]{64})')
_REPORTS = (".html", ".htm", ".md", ".markdown", ".xml")  # these show a case's text beside its id
_REQUEST_LINE = re.compile(r'\{"case":"[^"]*","events":\[')
_BLOCK_BYTES = 2**24


@dataclass
class Erased:
    rewritten: dict[Path, int] = field(default_factory=dict)  # cases or answers erased from each
    remaining: dict[Path, str] = field(default_factory=dict)  # copies that still hold some, and why
    deletable: list[Path] = field(default_factory=list)  # of those, the ones with no user's text
    not_ours: list[Path] = field(default_factory=list)  # the user's own files that mention it


def erase_copies(
    config: Config, events: Collection[str], terms: Collection[str], *, search_here: bool = True
) -> Erased:
    """Erase the cases that were made from these events, or that hold one of these terms.

    Cases of events that the store erased earlier go too. It reaches the data folder, baselines,
    every file that was drafted, run or written with this data folder, and the working folder.
    """
    erasure = _Erasure(config, events, terms)
    return erasure.run(erasure.known | set(documents_in(Path.cwd()) if search_here else ()))


def delete(config: Config, paths: Iterable[Path]) -> None:
    """Delete `Erased.deletable` files, keeping the data folder's chain of receipts whole."""
    paths = list(paths)
    if own := [path.stem for path in paths if path.parent == config.data.receipts.resolve()]:
        remove_receipts(config.data, own)
    for path in paths:
        path.unlink(missing_ok=True)


class _Erasure:
    def __init__(self, config: Config, events: Collection[str], terms: Collection[str]) -> None:
        self.known = known_files(config)
        self._config, self._listed = config, remembered(config)
        self._events = {*events, *read_tombstones(config.data).ids}
        self._only_expired = expired(config) - self._events  # these hold up no `forget`
        self._events |= self._only_expired
        self._holding = Holding(list(terms))
        self._terms = re2.compile(self._holding.pattern) if terms else None
        self._root = config.data.root.resolve()
        self._suites: set[str] = set()  # the hashes of those that lost a case
        self._receipts: dict[str, ErasedReceipt] = {}  # by the hash in a report's stamp
        self._result = Erased()

    def run(self, files: Collection[Path]) -> Erased:
        """Suites come first: only they hold a case's whole text, to find its events by.

        Reports come last, since they are drawn from receipts.
        """
        paths = sorted(files)
        for erase in (self._suite, self._data_file, self._other):
            paths = [path for path in paths if not self._attempt(erase, path)]
        return self._result

    def _attempt(self, erase: Callable[[Path], bool], path: Path) -> bool:
        """Whether the file is dealt with. A damaged or read-only one must not spare the others."""
        try:
            return erase(path)
        except FileNotFoundError:
            return True
        except (OSError, SwapgateError) as error:
            self._result.remaining[path] = f"it could not be rewritten: {error}"
            return True

    def _suite(self, path: Path) -> bool:
        if path.suffix.lower() in (*_REPORTS, ".jsonl", ".csv"):
            return False
        if self._root / "receipts" in path.parents:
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

    def _data_file(self, path: Path) -> bool:
        """Checkpoints, receipts, lists of requests, and any file that holds nothing erased."""
        if path.is_relative_to(self._root / "checkpoints"):
            self._checkpoint(path)
        elif quoted := self._listed.get(path):
            self._prompt(path, quoted)
        elif any(self._names_an_event(text) or self._holds(text) for text in _blocks(path)):
            if _REQUEST_LINE.match(next(_blocks(path))):
                self._requests(path)
            elif path.suffix.lower() not in (*_REPORTS, ".jsonl") and _is_receipt(_read(path)):
                self._receipt(path)
            else:
                return False
        elif self._may_be_report(path):  # whose receipt says which of its cases are erased
            return False
        return True

    def _other(self, path: Path) -> bool:
        whole = False
        if self._may_be_report(path):
            cases, edited, unchecked, whole = redraw(self._config, path, self._receipts)
            if cases:
                self._result.rewritten[path] = cases
            shown = self._events.intersection(_EVENT_ID.findall(unchecked)) - self._only_expired
            if edited or shown:
                self._leave(path, "a report that cannot be drawn again shows it", deletable=whole)
                return True
        if any(map(self._holds, _blocks(path))):
            if whole or path in self.known:
                self._leave(path, "swapgate cannot take it out", deletable=whole)
            else:
                self._result.not_ours.append(path)
        return True

    def _may_be_report(self, path: Path) -> bool:
        return path.suffix.lower() in _REPORTS or path in self._listed

    def _leave(self, path: Path, why: str, *, deletable: bool) -> None:
        self._result.remaining[path] = why
        if deletable:
            self._result.deletable.append(path)

    def _prompt(self, path: Path, quoted: Quoted) -> None:
        """An application may be using the prompt, so it is never changed unasked."""
        untouched = digest_of(path) == quoted.digest
        if self._holds(_read(path)):
            self._leave(path, "this prompt holds it", deletable=untouched)
        elif self._events.intersection(quoted.events) - self._only_expired:
            if untouched:
                self._leave(path, "this prompt has the call as an example", deletable=True)
            else:
                self._result.not_ours.append(path)

    def _requests(self, path: Path) -> None:
        lines = _read(path).removesuffix("\n").split("\n")
        kept = [line for line in lines if not (self._names_an_event(line) or self._holds(line))]
        write_atomic(path, "".join(f"{line}\n" for line in kept), path.stat().st_mode & 0o777)
        self._result.rewritten[path] = len(lines) - len(kept)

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

        count, possible, content_hash, ids = receipts.erase_cases(path, is_erased)
        if possible:
            self._receipts.setdefault(short_hash(content_hash), ErasedReceipt(path, ids))
        if count and possible:
            self._result.rewritten[path] = count
        if count and not possible:
            why = "a format 1 receipt is signed with its text, so it can only be deleted"
        elif self._holds(_read(path)):
            why = "it is in the signed part of a receipt, which can only be deleted"
        else:
            return
        self._leave(path, why, deletable=True)

    def _names_an_event(self, text: str) -> bool:
        return not self._events.isdisjoint(_EVENT_ID.findall(text))

    def _holds(self, text: str) -> bool:
        """A file is many records, so each match is judged alone."""
        if self._terms is None:
            return False
        return any(map(self._holding.within, self._terms.findall(text)))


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
