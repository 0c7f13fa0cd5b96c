"""Getting one variant's answer to one case. An agent's turn is continued to its final answer.

No tool runs. A call that production made too is answered with the recorded result, in whatever
order or grouping it comes. Any other call has no result, so the turn ends there, undecided.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from swapgate_core.chat import Message, ToolCall
from swapgate_core.config import Config
from swapgate_evaluator.case import Answer, Case, Request, Step
from swapgate_evaluator.catalog import Task
from swapgate_evaluator.checks import Finding, examine, same_call
from swapgate_evaluator.harness.perform import perform
from swapgate_evaluator.replay import Reply, Session
from swapgate_evaluator.replay.reply import combined
from swapgate_evaluator.run.variant import Variant


class Move(NamedTuple):
    case: Case  # the conversation so far, with what production answered at that point
    answer: Answer


@dataclass(frozen=True, eq=False)
class Attempt:
    reply: Reply  # of a whole turn: every call, the last text, and the total cost and time
    moves: list[Move]  # empty if there is no answer
    finding: Finding | None = None  # on the last move
    strayed: bool = False  # it left the recorded turn before its end


class _Recorded(NamedTuple):
    step: int
    call: ToolCall
    result: Message | None


async def attempt(
    config: Config, session: Session, key: str, variant: Variant, case: Case, *, tools: bool = False
) -> Attempt:
    """`tools` gives a catalog's task a workspace."""
    if case.later_steps and case.recorded:
        return await _Turn(case, case.recorded).play(session, key, variant)
    request = variant.request(case.request)
    if isinstance(case, Task):
        task = replace(case, request=request)
        reply = await perform(config, session, key, variant.model, task, tools=tools)
    else:
        reply = await session.ask(key, variant.model, request, case=case)
    if reply.answer is None:
        return Attempt(reply, [])
    return Attempt(reply, [Move(case, reply.answer)], examine(case, reply.answer))


def recorded_moves(case: Case) -> Iterator[Case]:
    """Each model call that production made for the case, as a case of its own."""
    yield (current := replace(case, later_steps=()))
    for step in case.later_steps:
        assert current.recorded
        current = _at(
            case, step, [*current.request.messages, _said(current.recorded), *step.results]
        )
        yield current


class _Turn:
    def __init__(self, case: Case, first: Answer) -> None:
        self._case, self._messages = case, list(case.request.messages)
        self._steps = [Step([], first, case.checks), *case.later_steps]
        following = [*(step.results for step in case.later_steps), []]
        self._unmade = [
            _Recorded(
                n, call, next((m for m in results if m.get("tool_call_id") == call.get("id")), None)
            )
            for n, (step, results) in enumerate(zip(self._steps, following, strict=True))
            for call in step.answer.tool_calls
        ]

    async def play(self, session: Session, key: str, variant: Variant) -> Attempt:
        replies: list[Reply] = []
        moves: list[Move] = []
        while True:  # each round uses up at least one recorded call
            due = self._unmade[0].step if self._unmade else len(self._steps) - 1
            here = _at(self._case, self._steps[due], list(self._messages))
            name = f"{key}/step{len(replies)}" if replies else key
            request = variant.request(here.request)
            replies.append(await session.ask(name, variant.model, request, case=self._case))
            if (answer := replies[-1].answer) is None:
                return Attempt(combined(replies, replies[-1]), [])
            moves.append(Move(here, answer))
            finding = examine(here, answer)
            ended = self._answer_calls(session.privacy.redact(answer, here), answer, finding, due)
            if ended is not None:
                calls = [call for move in moves for call in move.answer.tool_calls]
                last = replace(replies[-1], answer=replace(answer, tool_calls=calls))
                return Attempt(combined(replies, last), moves, *ended)

    def _answer_calls(
        self, redacted: Answer, answer: Answer, finding: Finding, due: int
    ) -> tuple[Finding, bool] | None:
        """Extend the conversation, or give the finding that ends it and whether it strayed."""
        step, last = self._steps[due], due == len(self._steps) - 1
        whole = [made for made in self._unmade if made.step == due]
        untouched = len(whole) == len(step.answer.tool_calls)
        if finding.kind == "broken" or (last and untouched):
            return finding, finding.kind != "broken" and bool(answer.tool_calls) and not whole
        matches = whole if untouched and finding.kind == "agrees" else self._match(answer)
        if not matches:
            return Finding("unsure", [self._difference(answer)]), True
        self._unmade = [made for made in self._unmade if not any(made is m for m in matches)]
        if any(made.result is None for made in matches):  # the recording ends with these calls
            return (Finding("unsure", [_NO_RESULT]), True) if self._unmade else (_AGREES, False)
        if untouched and sorted(map(id, matches)) == sorted(map(id, whole)):
            self._messages += [_said(step.answer), *self._steps[due + 1].results]
        else:
            calls = [made.call for made in matches]
            self._messages.append(_said(replace(redacted, tool_calls=calls)))
            self._messages += [made.result for made in matches if made.result]
        return None

    def _match(self, answer: Answer) -> list[_Recorded]:
        """The recorded call for each of the answer's calls, or nothing if one has none."""
        left, matches = list(self._unmade), []
        for call in answer.tool_calls:
            place = next((n for n, made in enumerate(left) if same_call(made.call, call)), None)
            if place is None:
                return []
            matches.append(left.pop(place))
        return matches

    def _difference(self, answer: Answer) -> str:
        if not answer.tool_calls:
            return f"answers without calling {self._unmade[0].call['function']['name']}"
        new = (c for c in answer.tool_calls if not any(same_call(m.call, c) for m in self._unmade))
        function = next(new, answer.tool_calls[0])["function"]
        return f"calls {function['name']}({function['arguments'][:200]}), which {_NO_RESULT}"


_AGREES = Finding("agrees", [])
_NO_RESULT = "has no recorded result"


def _at(case: Case, step: Step, messages: list[Message]) -> Case:
    request = Request(messages, case.request.tools, case.request.params)
    return replace(case, request=request, recorded=step.answer, checks=step.checks, later_steps=())


def _said(answer: Answer) -> Message:
    return {"role": "assistant", "content": answer.output or None, "tool_calls": answer.tool_calls}
