"""Spending what is left on repeats, which show flakiness and are never evidence."""

from __future__ import annotations

from collections.abc import Sequence

from swapgate_core.config import Config
from swapgate_core.progress import Progress
from swapgate_evaluator.case import Case
from swapgate_evaluator.judge import Judge, score
from swapgate_evaluator.receipt.model import CaseResult, Repeat, Result
from swapgate_evaluator.replay import Model, Session
from swapgate_evaluator.tasks import is_swarm, perform


def is_flaky(case: CaseResult) -> bool:
    """Whether the same task has both passed and failed in this run."""
    return {"pass", "fail"} <= {result.verdict for result in (case.candidate, *case.repeats)}


async def burn(
    config: Config, session: Session, model: Model, judge: Judge, progress: Progress
) -> dict[str, list[Repeat]]:
    """Repeat the single tasks pass by pass, so that none gets two more tries than another."""
    cases = [case for case in session.suite.cases if not is_swarm(case)]
    repeats: dict[str, list[Repeat]] = {case.id: [] for case in cases}
    settings = config.eval

    async def one_pass(number: int) -> Sequence[Result]:
        results: list[Result] = []

        async def repeat(case: Case) -> None:
            name = f"{case.id}-burn{number}"
            reply = await perform(config, session, f"burn/{name}", model, case, tools=True)
            if reply.status != "not-made":
                result = await score(judge, case, reply, session)
                repeats[case.id].append(Repeat(id=name, **dict(result)))
                results.append(result)
            progress(f"Repeating, pass {number}", len(results), len(cases))

        await session.each(repeat, cases)
        return results

    for number in range(1, settings.burn_passes + 1):
        spent = any(result.cost_usd for result in await one_pass(number))
        budget_will_end_it = spent and session.budget_usd is not None
        if session.stopped or (number >= settings.free_burn_passes and not budget_will_end_it):
            break
    return repeats
