"""Loading either kind of file as a suite that is fit to run."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from swapgate_core.config import Config
from swapgate_core.errors import SuiteError
from swapgate_evaluator.case import Suite
from swapgate_evaluator.copy_list import remember
from swapgate_evaluator.erasure.expiry import erase_expired, gone
from swapgate_evaluator.suite import open_suite, read_yaml


def load_suite(config: Config, path: Path) -> Suite:
    """An approved drafted suite, or a catalog, which needs no approval.

    Cases of erased events are left out, even from a copy of the file that erasure did not reach.
    """
    content = read_yaml(path)
    if isinstance(content, dict) and "clusters" in content:
        remember(config, path)
        erase_expired(config)
        return replace(open_suite(path, content, partial(gone, config)), file=_shown(path))
    if not isinstance(content, dict) or "tasks" not in content:
        raise SuiteError(
            f"{path}, line 1: this is no suite or catalog, as `clusters` or `tasks` is missing",
            "Draft a suite with `swapgate build-evals`, or list your own under `tasks:`.",
        )
    from swapgate_evaluator.catalog.reader import read_catalog

    return replace(read_catalog(path, content), file=_shown(path))


def _shown(path: Path) -> str:
    """Receipts are shared, so they name no folder above the working one."""
    here = Path.cwd()
    return str(path.resolve().relative_to(here)) if here in path.resolve().parents else path.name
