"""Choosing a format, and writing it. A renderer is imported only when it is used."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from swapgate_core.errors import UsageError
from swapgate_core.files import write_atomic
from swapgate_evaluator.copy_list import remember
from swapgate_evaluator.outputs import require_writable
from swapgate_evaluator.report.stamp import stamped

if TYPE_CHECKING:
    from swapgate_core.config import Config
    from swapgate_evaluator.receipt.model import Receipt

_FORMATS = {"html": (".html", ".htm"), "markdown": (".md", ".markdown"), "junit": (".xml",)}
"""Each is a module of this package, with the suffixes that choose it."""


def check_report_paths(paths: Iterable[Path], form: str | None = None) -> None:
    """Refuse, before a run spends anything, the reports that could not be written after it."""
    for path in paths:
        _format_of(path, form)
        require_writable(path)


def write_reports(
    config: Config, receipt: Receipt, paths: Iterable[Path], form: str | None = None
) -> None:
    """Write each file in the format of its suffix, or all in `form`, whatever the verdict."""
    for path in paths:
        write_atomic(path, render(config, receipt, _format_of(path, form)))
        remember(config, path)


def render(config: Config, receipt: Receipt, form: str) -> str:
    from swapgate_core.history import receipt_path
    from swapgate_evaluator.report.trend import trend_of

    renderer = import_module(f"{__package__}.{form}")
    # A report is shared, so it names no folder outside the project.
    stored, here = receipt_path(config.data, receipt.id), Path.cwd()
    near = stored.exists() and stored.is_relative_to(here)
    path = str(stored.relative_to(here)) if near else None
    return stamped(renderer.render(receipt, trend_of(config.data, receipt), path), form, receipt)


def _format_of(path: Path, given: str | None) -> str:
    by_suffix = (form for form, suffixes in _FORMATS.items() if path.suffix.lower() in suffixes)
    if form := given or next(by_suffix, None):
        return form
    raise UsageError(
        f"Cannot tell the format of the report {path}", "End its name in .html, .md or .xml."
    )
