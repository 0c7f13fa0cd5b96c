"""Running one of a catalog's tasks: as a single call, an agent loop or a swarm."""

from __future__ import annotations

from swapgate_core.config import Config
from swapgate_evaluator.case import Case
from swapgate_evaluator.catalog import Task
from swapgate_evaluator.replay import Model, Reply, Session


def is_swarm(case: Case) -> bool:
    return isinstance(case, Task) and case.mode == "swarm"


async def perform(
    config: Config, session: Session, key: str, model: Model, case: Task, *, tools: bool = False
) -> Reply:
    """`tools` overrides `eval.tools`."""
    if is_swarm(case):
        from swapgate_evaluator.harness.swarm import run_swarm

        return await run_swarm(config.eval.swarm, session, key, model, case)
    if (tools or config.eval.tools) and not case.request.tools:
        from swapgate_evaluator.harness.agent import run_agent

        return await run_agent(config, session, key, model, case)
    return await session.ask(
        key, model, case.request, limit_usd=case.budget_usd, timeout_s=case.timeout_s, case=case
    )
