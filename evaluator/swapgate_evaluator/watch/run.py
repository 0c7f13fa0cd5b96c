"""One watch, from the stored traffic to its receipt."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_core.progress import Progress, silent
from swapgate_core.times import utc_now
from swapgate_evaluator.case import Suite
from swapgate_evaluator.checks.reading.words import last_message
from swapgate_evaluator.cluster import select
from swapgate_evaluator.cluster.index import open_index
from swapgate_evaluator.erasure.expiry import note_copies
from swapgate_evaluator.gate.model import Signal, Watch
from swapgate_evaluator.judge import Judge, default_judge, load_judge
from swapgate_evaluator.load import load_suite
from swapgate_evaluator.receipt.issue import Issued, Run, recording
from swapgate_evaluator.replay import RunOptions, Session, open_session
from swapgate_evaluator.results import PRODUCTION, CaseResult, JudgeInfo, ModelInfo, Result
from swapgate_evaluator.watch.answers import answer_of
from swapgate_evaluator.watch.grading import Grades, grade
from swapgate_evaluator.watch.notes import costs, find_swap, judge_of_swap, overall_signals
from swapgate_evaluator.watch.signals import Comparison
from swapgate_evaluator.watch.significance import with_verdicts
from swapgate_evaluator.watch.traffic import Calls, Traffic, Watched, read_traffic

_LISTED = 100
"""Sampled calls of each template and model in the receipt. Only those that failed keep text."""

_PROMPT_CHARACTERS = 300


async def watch(
    config: Config,
    suite_path: Path,
    since: timedelta,
    *,
    where: str | None = None,
    until: datetime | None = None,
    progress: Progress = silent,
    options: RunOptions | None = None,
) -> Issued:
    """Score the calls of the `since` before `until`, a time in UTC, or of the last `since`."""
    suite = load_suite(config, suite_path)
    if not any(case.recorded for case in suite.cases):
        raise UsageError(
            f"{suite_path} has no recorded answers to hold traffic against",
            "Draft a suite from the traffic before the swap with `swapgate build-evals`.",
        )
    judge = _judge(config, suite)
    start = (until or utc_now()) - since
    traffic = _read(config, suite, (start, until or datetime.max), where, progress)
    swap, traffic = find_swap(config, suite, traffic)
    comparisons = [Comparison(config, watched) for watched in traffic.watched]
    asks_judge = judge.model is not None or judge.name not in ("auto", "deterministic")
    async with open_session(config, suite, [], judge.model, options, identity="watch") as session:
        with recording(config, suite, PRODUCTION, "watch") as issue:
            grades, graded = Grades(), config.watch.graded if asks_judge else 0
            if graded:
                calls = (calls for one in traffic.watched for calls in (one.then, one.now))
                note_copies(config, (event for some in calls for event in some.events[:graded]))
                grades = await grade(judge, traffic.watched, graded, session, progress)
            signals = _signals(config, traffic, comparisons, grades, session, asked=bool(graded))
            before, now = costs(traffic.watched) or (None, None)
            found = Watch(
                since=start.replace(tzinfo=UTC).isoformat(timespec="seconds"),
                calls=traffic.calls,
                signals=[*signals, *overall_signals(suite, traffic, swap)],
                cost_before_usd=before,
                cost_now_usd=now,
            )
            return issue(
                Run(
                    kind="watch",
                    suite=suite,
                    baseline=None,
                    candidate=ModelInfo(model=PRODUCTION, served=traffic.served),
                    cases=[c for one in comparisons for c in _cases(config, one, grades, session)],
                    watch=found,
                    **_judging(judge, grades, session),
                )
            )


def _judge(config: Config, suite: Suite) -> Judge:
    """Grading costs money and sends live calls to a host, so it happens only if it is asked for."""
    if config.judge.name != "auto" or config.judge.model:
        return load_judge(config, suite, config.judge.name or default_judge(suite))
    return load_judge(config, suite, "auto", judge_of_swap(config, suite))


def _read(
    config: Config,
    suite: Suite,
    window: tuple[datetime, datetime],
    where: str | None,
    progress: Progress,
) -> Traffic:
    index, chosen = open_index(config, relearn=True, progress=progress), None
    if where:
        parts = select(config, utc_now() - window[0], where)
        chosen = [key for part in parts for key in part.read(["id"])["id"].to_pylist()]
    progress("Reading calls", 0, None)
    return read_traffic(config, index, suite, window, chosen)


def _signals(
    config: Config,
    traffic: Traffic,
    comparisons: Sequence[Comparison],
    grades: Grades,
    session: Session,
    *,
    asked: bool,
) -> list[Signal]:
    changes, ungraded = [], []
    for comparison in comparisons:
        one = comparison.watched
        changes += comparison.changes()
        then, now = grades.count(one.then.answered), grades.count(one.now.answered)
        test = grades.tests.get(one.template)
        if change := comparison.share("judge", "of graded answers failed", then, now):
            changes.append(change)
        elif asked and one.now.answered:
            # A judge that was tested and found unfit is no fault of the run. A silent one is.
            unfit = test and (test.faults_failed or test.recorded_passed) and not test.fit
            why = "it did not pass its test" if unfit else session.stopped or "it gave no verdicts"
            text = f"{one.title}: the judge was not used: {why.rstrip('.')}."
            verdict: Any = "info" if unfit else "inconclusive"
            ungraded.append(Signal(template=one.template, name="judge", verdict=verdict, text=text))
    if traffic.contentless[1].bad:  # with no prompt to go by, these belong to no template
        everything = Comparison(config, Watched("", "All calls", (), Calls(), Calls()))
        what = "failed and were stored without their prompt"
        changes += filter(None, [everything.share("errors", what, *traffic.contentless)])
    return with_verdicts(changes) + ungraded


def _cases(
    config: Config, comparison: Comparison, grades: Grades, session: Session
) -> Iterator[CaseResult]:
    calls = comparison.watched.now
    for call, event in zip(calls.answered[:_LISTED], calls.events, strict=False):
        faults, ruling = comparison.examiner.faults(call), grades.rulings.get(call.id)
        judged = ruling if ruling and ruling.verdict in ("pass", "fail") else None
        result, prompt = Result(verdict="pass", latency_ms=event.latency_ms), ""
        if faults or (judged and judged.verdict == "fail"):
            note_copies(config, [event])
            redact = session.privacy.redact
            answer = redact(answer_of(call))
            prompt = redact(last_message(call.request))[-_PROMPT_CHARACTERS:]
            result.verdict, result.broken = "fail", bool(faults)
            result.output, result.tool_calls = answer.output, answer.tool_calls
            result.reasons = list(map(redact, faults or (judged.reasons if judged else ())))
        yield CaseResult(
            id=call.id,
            template=call.template,
            cluster=call.cluster,
            events=[call.id],
            prompt=prompt,
            candidate=result,
            decided_by="broken" if faults else "judge" if judged else "form",
        )


def _judging(judge: Judge, grades: Grades, session: Session) -> dict[str, Any]:
    info = JudgeInfo(
        name=judge.name,
        model=session.info(judge.model) if judge.model else None,
        tests=sorted(grades.tests.values(), key=lambda test: test.template),
        gradings=judge.grader.calls if judge.grader else 0,
    )
    return {
        "judge": info,
        "spend_usd": session.spend_usd,
        "budget_usd": session.budget_usd,
        "prices": session.prices,
        "stopped": session.stopped,
    }
