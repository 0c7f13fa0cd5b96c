"""Opening either kind of suite, and getting one case answered."""

from __future__ import annotations

from pathlib import Path

from swapgate_core.config import Config
from swapgate_evaluator.case import Case, Suite
from swapgate_evaluator.replay import Model, Reply, Session
from swapgate_evaluator.suite import open_suite, read_yaml


def open_runnable(path: Path) -> Suite:
    """An approved drafted suite, or a catalog, which needs no approval."""
    content = read_yaml(path)
    if not isinstance(content, dict) or "clusters" in content:
        return open_suite(path, content)
    from swapgate_evaluator.catalog.reader import read_catalog

    return read_catalog(path, content)


async def perform(config: Config, session: Session, key: str, model: Model, case: Case) -> Reply:
    return await session.ask(key, model, case.request)
