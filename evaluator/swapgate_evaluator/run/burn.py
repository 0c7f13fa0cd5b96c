"""Spending what is left on repeats, which show flakiness and are never evidence."""

from __future__ import annotations

from collections.abc import Sequence

from swapgate_core.progress import Progress
from swapgate_evaluator.case import Case
from swapgate_evaluator.harness.perform import is_swarm
from swapgate_evaluator.results import Repeat
from swapgate_evaluator.run.pairs import Pair
from swapgate_evaluator.run.runner import Runner
from swapgate_evaluator.run.turn import attempt
from swapgate_evaluator.run.variant import Variant


async def burn(
    runner: Runner, variant: Variant, first: Sequence[Pair], progress: Progress
) -> dict[str, list[Repeat]]:
    """Repeat the single tasks pass by pass, so that none gets two more tries than another."""
    config, session = runner.config, runner.session
    verdicts = {pair.case.id: pair.results["candidate"].verdict for pair in first}
    cases = [case for case in runner.suite.cases if not is_swarm(case)]
    repeats: dict[str, list[Repeat]] = {case.id: [] for case in cases}

    async def one_pass(number: int) -> list[Pair]:
        pairs: list[Pair] = []

        async def repeat(case: Case) -> None:
            key = f"burn/{case.id}-burn{number}"
            made = await attempt(config, session, key, variant, case, tools=True)
            if made.reply.status != "not-made":
                pairs.append(pair := Pair(case, {"candidate": made}, session.privacy.redact))
                await runner.scorer.score(pair, session)
            progress(f"Repeating, pass {number}", len(pairs), len(cases))

        await session.each(repeat, cases)
        await runner.grade(pairs)
        return pairs

    for number in range(1, config.eval.burn_passes + 1):
        if session.stopped:
            break
        pairs = await one_pass(number)
        for pair in pairs:
            again = Repeat(id=f"{pair.case.id}-burn{number}", **dict(pair.results["candidate"]))
            # A baseline goes into git, so a repeat keeps its answer only if the verdict changed.
            if again.verdict == verdicts[pair.case.id]:
                again.output, again.tool_calls = None, []
            repeats[pair.case.id].append(again)
        spent = any(pair.results["candidate"].cost_usd for pair in pairs)
        if number >= config.eval.free_burn_passes and not (
            spent and session.budget_usd is not None
        ):
            break
    return repeats
