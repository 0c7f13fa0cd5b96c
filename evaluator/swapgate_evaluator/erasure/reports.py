"""Drawing reports again from receipts that have lost cases."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from swapgate_core.config import Config
from swapgate_core.files import write_atomic
from swapgate_evaluator.receipt.verify import read_intact
from swapgate_evaluator.report import render
from swapgate_evaluator.report.block import block_text
from swapgate_evaluator.report.stamp import stamps_in


class ErasedReceipt(NamedTuple):
    path: Path
    erased_ids: list[str]


class Redrawn(NamedTuple):
    cases: int  # erased cases that the file showed, and no longer does
    edited: bool  # it shows some in a report that has been edited, which is left as it is
    unchecked: str  # its text outside the reports whose receipts are at hand
    is_only_report: bool


def redraw(config: Config, path: Path, receipts: Mapping[str, ErasedReceipt]) -> Redrawn:
    """`receipts` are those with erased cases, by the hash that a report's stamp gives."""
    stored = path.read_bytes().decode(errors="surrogateescape")
    text = unchecked = stored.replace("\r\n", "\n")
    stamps = list(stamps_in(text))
    whole = [stamp.span for stamp in stamps] == [slice(0, len(text))]
    cases, edited = 0, False
    for stamp in reversed(stamps):  # so that the earlier spans stay valid
        if stamp.receipt not in receipts:
            continue
        (source, erased), span = receipts[stamp.receipt], stamp.span
        report = text[span] if span else text
        shown = sum(key in report for key in erased) if len(erased) > stamp.erased else 0
        if span is None:
            edited |= bool(shown)
            for key in erased:
                unchecked = unchecked.replace(key, " " * len(key))
            continue
        unchecked = unchecked[: span.start] + unchecked[span.stop :]
        if shown:
            receipt, as_block = read_intact(source), stamp.form == "markdown" and not whole
            fresh = block_text(receipt) if as_block else render(config, receipt, stamp.form)
            text, cases = text[: span.start] + fresh + text[span.stop :], cases + shown
    if cases:
        text = text.replace("\n", "\r\n") if "\r\n" in stored else text
        write_atomic(path, text.encode(errors="surrogateescape"), path.stat().st_mode & 0o777)
    return Redrawn(cases, edited, unchecked, whole)
