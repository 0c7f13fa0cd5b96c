"""The default judge's model: it grades without the recording, and is tested before it is used."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from math import comb

from swapgate_core.config import Config
from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks import seeded_faults
from swapgate_evaluator.judge.base import Judge, Ruling
from swapgate_evaluator.judge.grader import Grader
from swapgate_evaluator.judge.verdicts import PASS_OR_FAIL
from swapgate_evaluator.replay import Model, Session
from swapgate_evaluator.results import JudgeTest

ROUND = 8  # recorded answers, and as many faults
MOST_ROUNDS = 6
_CHANCE = 0.01  # that a judge which cannot tell them apart would do so well
_FEWEST_FAULTS = 3
_OTHERS = 20  # cases that a wrong answer is borrowed from


class AutoJudge(Judge):
    name = "auto"

    def __init__(self, config: Config, model: Model | None) -> None:
        if model:
            self.model, self.grader = (
                model,
                Grader(config, model, PASS_OR_FAIL, show_reference=False),
            )

    async def rule(self, case: Case, answer: Answer, session: Session) -> Ruling:
        assert self.grader
        return await self.grader.rule(case, answer, session)

    async def test(self, template: str, cases: Sequence[Case], session: Session) -> JudgeTest:
        """It is fit once it fails most seeded faults, and passes clearly more recorded answers."""
        cases = sorted(cases, key=lambda case: hashlib.sha256(case.id.encode()).digest())
        recorded = [(c, c.recorded) for c in cases if c.recorded][: ROUND * MOST_ROUNDS]
        faults = _Faults([case for case, _ in recorded])
        good: list[Ruling] = []
        bad: list[Ruling] = []

        async def grade(item: tuple[Case, Answer, list[Ruling]]) -> None:
            item[2].append(await self.rule(item[0], item[1], session))

        for start in range(0, ROUND * MOST_ROUNDS, ROUND):
            seeded = faults.take(ROUND)
            work = [(*pair, good) for pair in recorded[start : start + ROUND]]
            await session.each(grade, work + [(*pair, bad) for pair in seeded])
            found = _counted(template, good, bad)
            exhausted = not seeded or start + ROUND >= len(recorded)
            found.fit = _is_fit(found, exhausted=exhausted)
            if found.fit or not seeded or 4 * found.faults_failed <= found.faults:
                break
        return found


class _Faults:
    """One fault for each case in turn, of another kind each time."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._cases, self._place = cases, 0
        self._left: dict[int, list[Answer]] = {}

    def take(self, count: int) -> list[tuple[Case, Answer]]:
        found: list[tuple[Case, Answer]] = []
        while len(found) < count and (self._place < len(self._cases) or any(self._left.values())):
            at = self._place % len(self._cases)
            case = self._cases[at]
            if at not in self._left:
                others = [other for other in self._cases[: _OTHERS + 1] if other is not case]
                self._left[at] = [answer for _, answer in seeded_faults(case, others)]
            if left := self._left[at]:
                found.append((case, left.pop(self._place % len(left))))
            self._place += 1
        return found


def _counted(template: str, good: Sequence[Ruling], bad: Sequence[Ruling]) -> JudgeTest:
    """An answer that got no verdict counts against the judge."""
    problem = None
    if not bad:
        problem = "no wrong answer could be made to test it on"
    elif all(ruling.verdict == "unscored" for ruling in (*good, *bad)):
        problem = bad[0].reasons[0]
    return JudgeTest(
        template=template,
        fit=False,
        recorded=len(good),
        recorded_passed=sum(ruling.verdict == "pass" for ruling in good),
        faults=len(bad),
        faults_failed=sum(ruling.verdict == "fail" for ruling in bad),
        problem=problem,
    )


def _is_fit(test: JudgeTest, *, exhausted: bool) -> bool:
    if 2 * test.faults_failed <= test.faults:
        return False
    flawless = test.faults_failed == test.faults and test.recorded_passed == test.recorded
    if exhausted and flawless and test.faults >= _FEWEST_FAULTS:
        return True
    # Fisher's exact test: were the passes dealt at random, how often would this many be recorded?
    passes = test.recorded_passed + test.faults - test.faults_failed
    as_many = range(test.recorded_passed, min(passes, test.recorded) + 1)
    ways = sum(comb(test.recorded, n) * comb(test.faults, passes - n) for n in as_many)
    return ways <= _CHANCE * comb(test.recorded + test.faults, passes)
