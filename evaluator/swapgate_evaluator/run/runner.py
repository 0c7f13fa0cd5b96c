"""Replaying cases on variants, under one budget and one checkpoint, up to the receipt."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from swapgate_core.chat import text_of
from swapgate_core.config import Config
from swapgate_core.history import Kind
from swapgate_core.progress import Progress
from swapgate_core.progress import silent as quiet
from swapgate_evaluator.case import Case, Suite
from swapgate_evaluator.harness.perform import is_swarm
from swapgate_evaluator.question import question_of
from swapgate_evaluator.receipt.issue import Issued, Run, recording
from swapgate_evaluator.replay import RunOptions, Session, open_session
from swapgate_evaluator.results import CaseResult, ModelInfo, Result, Role
from swapgate_evaluator.run.pairs import Pair
from swapgate_evaluator.run.scoring import Scorer
from swapgate_evaluator.run.selection import draws
from swapgate_evaluator.run.servers import CUT_PROMPT, was_cut, withheld_if_baseline
from swapgate_evaluator.run.turn import Attempt, attempt
from swapgate_evaluator.run.variant import Variant

_PROMPT_CHARACTERS = 4000


class Runner:
    """Made by `open_runner`. Each variant answers each case once, however many pairs it is in."""

    def __init__(
        self,
        config: Config,
        session: Session,
        scorer: Scorer,
        sign: Callable[[Run], Issued],
        progress: Progress,
    ) -> None:
        self.config, self.session, self.scorer, self.suite = config, session, scorer, session.suite
        self.draws = draws(self.suite)
        self._sign, self._progress = sign, progress
        self._attempts: dict[tuple[Variant, str], Attempt] = {}
        self._prompts: dict[str, str] = {}

    def in_order(self, cases: Sequence[Case]) -> list[Case]:
        """At random, so that a run that stops early is a fair sample. Swarm tasks go last, since
        one that does not fit the budget stops the run."""
        return sorted(cases, key=lambda case: (is_swarm(case), self.draws[case.id]))

    async def replay(
        self, cases: Sequence[Case], variants: Mapping[Role, Variant], *, silent: bool = False
    ) -> list[Pair]:
        """The cases' pairs, decided as far as can be without the `auto` judge."""
        pairs: dict[str, Pair] = {}

        async def work(item: tuple[Case, Role]) -> None:
            case, role = item
            await self.answer(role, variants[role], case)
            ready = all((variant, case.id) in self._attempts for variant in variants.values())
            if ready and case.id not in pairs:
                pair = pairs[case.id] = self._pair(case, variants)
                await self.scorer.score(pair, self.session)
                self._prompt(case)  # while other calls are being waited for
                if not silent:
                    self._progress("Replaying", len(pairs), len(cases))

        await self.session.each(work, [(case, role) for case in cases for role in variants])
        return [pairs[case.id] for case in cases]

    async def answer(self, role: Role, variant: Variant, case: Case) -> Attempt:
        if (found := self._attempts.get((variant, case.id))) is None:
            found = await attempt(self.config, self.session, f"{role}/{case.id}", variant, case)
            self._attempts[variant, case.id] = found
            if was_cut(case, found.reply):
                variant.warnings.add(CUT_PROMPT)
        return found

    async def grade(
        self, pairs: Sequence[Pair], settled: Callable[[], bool] = bool, *, silent: bool = False
    ) -> None:
        """By default nothing is ever `settled`, so every open pair is graded."""
        await self.scorer.grade(pairs, self.session, settled, quiet if silent else self._progress)

    @property
    def calls(self) -> int:
        """Model calls so far, gradings and answers from the checkpoint included."""
        made = (a for a in self._attempts.values() if a.reply.status != "not-made")
        return sum(len(a.moves) or 1 for a in made) + self.scorer.info(self.session).gradings

    def entry(self, case: Case, candidate: Result, **fields: Any) -> CaseResult:
        return CaseResult(
            id=case.id,
            template=case.template,
            cluster=case.cluster,
            must_pass=case.must_pass,
            conversation=case.conversation,
            events=list(case.events),
            recorded_calls=1 + len(case.later_steps),
            prompt=self._prompt(case),
            candidate=candidate,
            draw=self.draws[case.id],
            **fields,
        )

    def entries(self, pairs: Sequence[Pair]) -> list[CaseResult]:
        return [
            self.entry(
                pair.case,
                pair.results["candidate"],
                baseline=pair.results.get("baseline"),
                decided_by=pair.decided_by,
                queue=pair.queue,
            )
            for pair in pairs
        ]

    def info(self, variant: Variant) -> ModelInfo:
        own = {
            "model": variant.label,
            "prompts": list(variant.prompts),
            "params": variant.params,
            "warnings": sorted(variant.warnings),
        }
        return self.session.info(variant.model).model_copy(update=own)

    def issue(self, kind: Kind, cases: Sequence[CaseResult], **found: Any) -> Issued:
        """Sign the receipt, with the cases in the suite's order."""
        session, by_id = self.session, {case.id: case for case in cases}
        oldest = session.oldest_answer_at and datetime.fromtimestamp(session.oldest_answer_at, UTC)
        facts: dict[str, Any] = {
            "kind": kind,
            "suite": self.suite,
            "judge": self.scorer.info(session),
            "cases": [by_id[case.id] for case in self.suite.cases],
            "spend_usd": session.spend_usd,
            "earlier_spend_usd": session.checkpoint.reported_usd,
            "budget_usd": session.budget_usd,
            "prices": session.prices,
            "stopped": session.stopped,
            "oldest_answer_at": oldest.isoformat(timespec="seconds") if oldest else None,
        }
        issued = self._sign(Run(**facts | found))
        session.checkpoint.mark_reported()
        return issued

    def _pair(self, case: Case, variants: Mapping[Role, Variant]) -> Pair:
        attempts = {role: self._attempts[variant, case.id] for role, variant in variants.items()}
        if "baseline" in variants:
            attempts["candidate"] = withheld_if_baseline(self.config, variants, attempts)
        return Pair(case, attempts, self.session.privacy.redact)

    def _prompt(self, case: Case) -> str:
        if (text := self._prompts.get(case.id)) is None:
            text = self._prompts[case.id] = self.session.privacy.redact(_asked(case))
        return text


@contextlib.asynccontextmanager
async def open_runner(
    config: Config,
    kind: Kind,
    suite: Suite,
    variants: Sequence[Variant],
    options: RunOptions | None = None,
    progress: Progress = quiet,
) -> AsyncIterator[Runner]:
    """Refuse what cannot run, then record that the run has begun.

    The first variant is production's. In an `eval` it is the only one, and so the one under test.
    """
    scorer = Scorer(config, suite, variants[0].model)
    models = [variant.model for variant in variants]
    # A run with other prompts or parameters has a checkpoint of its own.
    changes = [variant.label for variant in variants if variant.label != variant.model.label]
    changes += [change.new_hash for variant in variants for change in variant.prompts]
    identity = " ".join(changes if kind == "compare" else [kind, *changes])
    label = ", ".join(variant.label for variant in variants[1:] or variants)
    opened = open_session(config, suite, models, scorer.model, options, identity=identity)
    async with opened as session:
        with recording(config, suite, label, kind) as sign:
            yield Runner(config, session, scorer, sign, progress)


def _asked(case: Case) -> str:
    """The last message, after the question if it does not hold that, and cut in the middle."""
    messages = case.request.messages
    text, half = text_of(messages[-1]) if messages else "", _PROMPT_CHARACTERS // 2
    if len(text) > _PROMPT_CHARACTERS:  # at white space, so that no value is cut in two
        text = f"{text[:half].rpartition(' ')[0]} … {text[-half:].partition(' ')[2]}"
    if sum(message.get("role") not in ("system", "developer") for message in messages) < 2:
        return text
    question = question_of(messages)
    if question.endswith(text.strip()):
        return question
    return text if messages[-1].get("role") == "user" else f"{question}\n\n{text}"
