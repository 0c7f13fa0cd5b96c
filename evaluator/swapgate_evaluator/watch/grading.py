"""Putting samples of live and of earlier answers before the judge, each alone and blind."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from swapgate_core.progress import Progress
from swapgate_evaluator.case import Case
from swapgate_evaluator.judge import Judge, Ruling
from swapgate_evaluator.judge.auto import AutoJudge
from swapgate_evaluator.replay import Session
from swapgate_evaluator.results import JudgeTest
from swapgate_evaluator.watch.answers import answer_of
from swapgate_evaluator.watch.significance import Count
from swapgate_evaluator.watch.traffic import Watched


@dataclass
class Grades:
    tests: dict[str, JudgeTest] = field(default_factory=dict)  # by template
    rulings: dict[str, Ruling] = field(default_factory=dict)  # by the call's id

    def count(self, calls: Sequence[Case]) -> Count:
        verdicts = [self.rulings[call.id].verdict for call in calls if call.id in self.rulings]
        return Count(verdicts.count("fail"), verdicts.count("fail") + verdicts.count("pass"))


async def grade(
    judge: Judge, watched: Sequence[Watched], most: int, session: Session, progress: Progress
) -> Grades:
    """Templates and periods take turns, so that a spent budget leaves each its share."""
    grades = Grades()
    if isinstance(judge, AutoJudge):
        cases = {one.template: one.cases for one in watched}

        async def test(template: str) -> None:
            grades.tests[template] = await judge.test(template, cases[template], session)
            progress("Testing the judge", len(grades.tests), len(cases))

        await session.each(test, cases)
        watched = [one for one in watched if grades.tests[one.template].fit]
    samples = [
        [(call, one.cases[0].rubric) for call in calls.answered[:most]]
        for one in watched
        for calls in (one.now, one.then)
    ]
    work = {item[0].id: item for item in chain(*zip_longest(*samples)) if item}

    async def rule(item: tuple[Case, str | None]) -> None:
        call, rubric = item
        blind = Case(
            id=call.id,
            template=call.template,
            cluster=call.cluster,
            request=call.request,
            rubric=rubric,
            events=call.events,
        )
        grades.rulings[call.id] = await judge.rule(blind, answer_of(call), session)
        progress("Grading", len(grades.rulings), len(work))

    await session.each(rule, work.values())
    return grades
