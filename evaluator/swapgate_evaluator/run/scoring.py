"""Who decides a pair: the checks, an oracle, a judge that has been tested, or the recording."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from swapgate_core.config import Config
from swapgate_core.progress import Progress
from swapgate_evaluator.case import Case, Suite
from swapgate_evaluator.catalog import Task
from swapgate_evaluator.judge import Judge, Ruling, default_judge, load_judge, without_answer
from swapgate_evaluator.judge.auto import AutoJudge
from swapgate_evaluator.oracles import load_oracles
from swapgate_evaluator.replay import Model, Session
from swapgate_evaluator.results import JudgeInfo, JudgeTest, Role
from swapgate_evaluator.run.pairs import Pair, by_checks
from swapgate_evaluator.run.turn import Attempt, recorded_moves

Item = TypeVar("Item")

_FIRST_BATCH = 16  # pairs graded between two looks at the gate; later batches grow by a quarter
_TESTED_ALONE = 8  # templates with fewer cases share one test of the judge


class Scorer:
    def __init__(self, config: Config, suite: Suite, production: Model) -> None:
        """Raises UsageError for a bad setting. `production` judges unless another is named."""
        self.name = config.judge.name or default_judge(suite)
        self._suite = suite
        self._judges = {
            name: load_judge(config, suite, name, production)
            for name in {self.name, *map(self._judge_name, suite.cases)}
        }
        self._oracles = load_oracles(config, suite) if config.oracles else {}
        self._sizes = Counter(case.template for case in suite.cases)
        self._tests: dict[str, JudgeTest] = {}
        self._rulings: dict[Attempt, Ruling] = {}  # a plan's baseline is in many pairs

    @property
    def model(self) -> Model | None:
        judges = [self._judges[self.name], *self._judges.values()]
        return next((judge.model for judge in judges if judge.model), None)

    def judge_of(self, case: Case) -> Judge:
        return self._judges[self._judge_name(case)]

    def info(self, session: Session) -> JudgeInfo:
        return JudgeInfo(
            name=self.name,
            model=session.info(self.model) if self.model else None,
            tests=sorted(self._tests.values(), key=lambda test: test.template),
            gradings=sum(judge.grader.calls for judge in self._judges.values() if judge.grader),
            oracles=sorted({oracle.name for oracle in self._oracles.values()}),
        )

    async def score(self, pair: Pair, session: Session) -> None:
        """Decide all that needs no `auto` judge. What does is left open, for `grade`."""
        judge, pair.open = self.judge_of(pair.case), list(pair.attempts)
        alone_on_task = isinstance(pair.case, Task) and judge.decides_tasks_alone
        for role, attempt in pair.attempts.items():
            if ruling := without_answer(pair.case, attempt.reply):
                pair.decide(role, ruling, "broken")
            elif attempt.finding and attempt.finding.kind == "broken" and not alone_on_task:
                pair.decide(role, by_checks(attempt), "broken")
        if alone_on_task or judge.name not in ("auto", "deterministic"):
            for role in pair.open:
                pair.decide(role, await self._rule(judge, pair.attempts[role], session), "judge")
            return
        pair.decide_if_same()
        await self._ask_oracle(pair)
        answered = all(attempt.moves for attempt in pair.attempts.values())
        alone = len(pair.attempts) == 1 and pair.attempts["candidate"].finding
        if pair.open and judge.model and answered and not (alone and alone.kind == "agrees"):
            pair.await_judge()
        else:
            pair.decide_without_judge(by_form=judge.name == "deterministic")

    async def grade(
        self, pairs: Sequence[Pair], session: Session, settled: Callable[[], bool], show: Progress
    ) -> None:
        """Put open pairs before the judge, in the order given, until the verdict is `settled`."""
        waiting = [pair for pair in pairs if pair.open]
        needed = bool(waiting) and not settled()
        if needed:
            await self._test_judge(waiting, session, show)
        for pair in waiting:
            # Closed answers cost nothing to decide, even where the verdict does not need them.
            if not self._tests[self._test_name(pair.case)].fit if needed else pair.is_closed:
                pair.queue = None
                pair.decide_without_judge()
        if not needed:
            return
        waiting = sorted((pair for pair in waiting if pair.open), key=lambda p: bool(p.queue))
        done = 0
        for batch in batches(waiting, _FIRST_BATCH):
            if settled():
                return
            answers = [(pair, role) for pair in batch for role in pair.open]
            await session.each(lambda answer: self._grade(*answer, session), answers)
            for pair in batch:
                pair.decide_without_judge()  # wherever the judge gave no verdict
            show("Grading", done := done + len(batch), len(waiting))

    async def _grade(self, pair: Pair, role: Role, session: Session) -> None:
        ruling = await self.judge_of(pair.case).rule(*pair.move_to_grade(role), session)
        if ruling.verdict != "unscored":
            pair.decide(role, ruling, "judge")

    async def _rule(self, judge: Judge, attempt: Attempt, session: Session) -> Ruling:
        if (ruling := self._rulings.get(attempt)) is None:
            ruling = self._rulings[attempt] = await judge.rule(*attempt.moves[-1], session)
        return ruling

    async def _ask_oracle(self, pair: Pair) -> None:
        if oracle := self._oracles.get(pair.case.template):
            for role in (role for role in pair.open if not pair.attempts[role].strayed):
                passed, reason = await oracle.decide(*pair.attempts[role].moves[-1])
                if passed is not None:
                    ruling = Ruling(
                        "pass" if passed else "fail", float(passed), [reason] * bool(reason)
                    )
                    pair.decide(role, ruling, "oracle")

    async def _test_judge(self, pairs: Sequence[Pair], session: Session, show: Progress) -> None:
        untested = {self._test_name(pair.case): self.judge_of(pair.case) for pair in pairs}
        untested = {name: judge for name, judge in untested.items() if name not in self._tests}

        async def test(name: str) -> None:
            judge = untested[name]
            assert isinstance(judge, AutoJudge)
            cases = [case for case in self._suite.cases if self._test_name(case) == name]
            moves = [move for case in cases for move in recorded_moves(case)]
            self._tests[name] = await judge.test(name, moves, session)
            show("Testing the judge", len(untested.keys() & self._tests), len(untested))

        await session.each(test, untested)

    def _test_name(self, case: Case) -> str:
        return case.template if self._sizes[case.template] >= _TESTED_ALONE else ""

    def _judge_name(self, case: Case) -> str:
        """`deterministic` is asked for to call no judge, so a cluster's own does not replace it."""
        return self.name if self.name == "deterministic" else case.judge or self.name


def batches(items: Sequence[Item], first: int) -> Iterator[Sequence[Item]]:
    """Slices that start at `first` items, and never add more than a quarter after that."""
    start = 0
    while start < len(items):
        end = start + max(first, start // 4)
        yield items[start:end]
        start = end
