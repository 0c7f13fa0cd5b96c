"""The main job: replay a suite on two models, judge both, and issue the receipt."""

from __future__ import annotations

from pathlib import Path

from swapgate_core.chat import text_of
from swapgate_core.config import Config
from swapgate_core.progress import Progress, silent
from swapgate_evaluator.case import Case
from swapgate_evaluator.judge import load_judge, score
from swapgate_evaluator.receipt.issue import Issued, Run, recording
from swapgate_evaluator.receipt.model import CaseResult, JudgeInfo, ModelInfo, Result
from swapgate_evaluator.replay import Session, resolve_model
from swapgate_evaluator.tasks import open_runnable, perform

_PROMPT_CHARACTERS = 4000


async def compare(
    config: Config, suite_path: Path, baseline: str, candidate: str, *, progress: Progress = silent
) -> Issued:
    suite = open_runnable(suite_path)
    models = {
        "baseline": resolve_model(baseline, config),
        "candidate": resolve_model(candidate, config),
    }
    judge = load_judge(config, suite)
    calls = [(case, side) for case in suite.cases for side in models]
    results: dict[tuple[str, str], Result] = {}

    async def run(call: tuple[Case, str]) -> None:
        case, side = call
        reply = await perform(config, session, f"{side}/{case.id}", models[side], case)
        results[case.id, side] = await score(judge, case, reply, session)
        progress("Replaying", len(results), len(calls))

    with recording(config, suite, models["candidate"].label) as issue:
        async with Session(config) as session:
            await session.each(run, calls)
        cases = [
            CaseResult(
                id=case.id,
                template=case.template,
                cluster=case.cluster,
                must_pass=case.must_pass,
                prompt=text_of(case.request.messages[-1])[-_PROMPT_CHARACTERS:],
                baseline=results[case.id, "baseline"],
                candidate=results[case.id, "candidate"],
            )
            for case in suite.cases
        ]
        return issue(
            Run(
                suite=suite,
                baseline=ModelInfo(model=models["baseline"].label),
                candidate=ModelInfo(model=models["candidate"].label),
                judge=JudgeInfo(name=judge.name),
                cases=cases,
                stopped=session.stopped,
            )
        )
