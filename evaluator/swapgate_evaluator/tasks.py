"""Opening either kind of suite, and getting one case answered."""

from __future__ import annotations

from pathlib import Path

from swapgate_core.config import Config
from swapgate_core.errors import SuiteError
from swapgate_evaluator.case import Case, Suite
from swapgate_evaluator.catalog import Task
from swapgate_evaluator.replay import Model, Reply, Session
from swapgate_evaluator.suite import open_suite, read_yaml


def open_runnable(path: Path) -> Suite:
    """An approved drafted suite, or a catalog, which needs no approval."""
    content = read_yaml(path)
    if isinstance(content, dict) and "clusters" in content:
        return open_suite(path, content)
    if not isinstance(content, dict) or "tasks" not in content:
        raise SuiteError(
            f"{path}, line 1: this is no suite or catalog, as `clusters` or `tasks` is missing",
            "Draft a suite with `swapgate build-evals`, or list your own under `tasks:`.",
        )
    from swapgate_evaluator.catalog.reader import read_catalog

    return read_catalog(path, content)


def is_swarm(case: Case) -> bool:
    return isinstance(case, Task) and case.mode == "swarm"


async def perform(
    config: Config, session: Session, key: str, model: Model, case: Case, *, tools: bool = False
) -> Reply:
    """A recorded case is only replayed: no tool runs for it. `tools` overrides `eval.tools`."""
    if not isinstance(case, Task):
        return await session.ask(key, model, case.request)
    if is_swarm(case):
        from swapgate_evaluator.harness.swarm import run_swarm

        return await run_swarm(config.eval.swarm, session, key, model, case)
    if tools or config.eval.tools:
        from swapgate_evaluator.harness.agent import run_agent

        return await run_agent(config, session, key, model, case)
    return await session.ask(
        key, model, case.request, limit_usd=case.budget_usd, timeout_s=case.timeout_s
    )
