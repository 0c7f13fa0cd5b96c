"""The format of a drafted suite."""

from __future__ import annotations

import dataclasses
from typing import Annotated, Any, Final, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, NonNegativeInt, model_validator

from swapgate_core.chat import Message, Tool, ToolCall
from swapgate_core.config.base import Share
from swapgate_evaluator.case import Answer, Case, Request, Step
from swapgate_evaluator.checks import AnyCheck, Check

FORMAT_VERSION: Final = 2


def _message(message: Message) -> Message:
    if not isinstance(message.get("role"), str):
        raise ValueError("a message needs a role")
    content = message.get("content")
    parts = isinstance(content, list) and all(map(_is_part, content))
    if not (parts or content is None or isinstance(content, str)):
        raise ValueError("content must be text or a list of parts; put it in quotes")
    if not all("id" in call for call in _calls(message.get("tool_calls") or [])):
        raise ValueError("a tool call in a message needs an `id`")
    return message


def _is_part(part: object) -> bool:
    match part:
        case {"type": "text", "text": str()}:
            return True
        case {"type": str(kind)}:
            return kind != "text"
    return False


def _calls(calls: list[ToolCall]) -> list[ToolCall]:
    if not (isinstance(calls, list) and all(map(_is_call, calls))):
        raise ValueError("a tool call needs a `function` with `name`, and `arguments` in quotes")
    return calls


def _is_call(call: object) -> bool:
    match call:
        case {"function": {"name": str(), "arguments": str()}, **rest}:
            return isinstance(rest.get("id"), str | None)
    return False


def _tool(tool: Tool) -> Tool:
    match tool:
        case {"function": {"name": str()}}:
            return tool
    raise ValueError("a tool needs a `function` with a `name`")


def _answer(answer: Answer) -> Answer:
    _calls(answer.tool_calls)
    return answer


Messages = list[Annotated[Message, AfterValidator(_message)]]
Tools = list[Annotated[Tool, AfterValidator(_tool)]]
Name = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Approval(Entry):
    by: Name
    at: str
    hash: str = Field(description="Of everything else that the file says.")


class Traffic(Entry):
    """The recorded calls that the suite was drawn from."""

    calls: NonNegativeInt
    days: float | None = Field(None, gt=0, description="Over which they were recorded.")
    left_out: dict[str, NonNegativeInt] = Field(
        default_factory=dict, description="The calls that no cluster stands for, by reason."
    )


class SelfTest(Entry):
    """What a cluster's checks do together on its cases."""

    recorded_pass: Share = Field(description="The share of recorded answers that pass.")
    faults_caught: Share = Field(description="The share of seeded faults that fail.")
    by_fault: dict[str, Share] = Field(default_factory=dict)
    weak: bool = Field(False, description="The checks catch little: add some, or use an LLM judge.")
    needs_judge: bool = Field(
        False, description="Its answers are open: checks see only their form."
    )


class Shared(Entry):
    """What the requests of a cluster's cases have in common."""

    messages: Messages = Field(default_factory=list, description="Sent before each case's own.")
    opening: str = Field("", description="Put before the text of each case's first message.")
    closing: str = Field("", description="Put after the text of each case's last message.")
    tools: Tools = Field(default_factory=list)
    params: dict[str, Any] = Field(default_factory=dict)


class StepEntry(Entry):
    """A later step of an agent's turn."""

    results: Messages = Field(description="The tool messages that answered the step before.")
    answer: Annotated[Answer, AfterValidator(_answer)] = Field(description="What production said.")


class CaseEntry(Entry):
    id: Name
    must_pass: bool = Field(False, description="The gate fails if this case alone regresses.")
    messages: Messages
    tools: Tools | None = Field(None, description="In place of the shared tools.")
    params: dict[str, Any] | None = Field(None, description="In place of the shared parameters.")
    recorded: Annotated[Answer, AfterValidator(_answer)] | None = Field(
        None, description="What production answered."
    )
    later_steps: list[StepEntry] = Field(default_factory=list)
    denied: Annotated[list[ToolCall], AfterValidator(_calls)] = Field(
        default_factory=list, description="Calls that production's policy refused."
    )
    key_terms: str = Field("", description="For the `coverage` check, separated by spaces.")
    checks: list[AnyCheck] = Field(default_factory=list, description="On top of the cluster's.")
    rubric: str | None = Field(None, description="In place of the cluster's.")
    conversation: Name | None = Field(None, description="Cases that share one are gated together.")
    input_tokens: NonNegativeInt | None = Field(None, description="Of the recorded request.")
    events: list[Name] = Field(
        default_factory=list, description="The ids of the stored calls that it was made from."
    )
    salt: Name | None = Field(
        None, description="Erased with the case, so that its hash cannot confirm a guess."
    )

    @property
    def sources(self) -> list[str]:
        return self.events or [self.id]  # format 1 named a case after its event


class ClusterEntry(Entry):
    id: Name
    name: Name
    template: Name = Field(description="The id of the prompt that it is a topic of.")
    template_name: str | None = None
    share: Share = Field(description="Of all recorded calls.")
    must_pass: bool = Field(False, description="Marks every case.")
    recorded_by: list[str] = Field(
        default_factory=list, description="The models that wrote its recorded answers."
    )
    judge: Name | None = Field(None, description="Judges its cases, in place of the run's judge.")
    rubric: str | None = Field(None, description="In words, for an LLM judge.")
    checks: list[AnyCheck]
    self_test: SelfTest | None = None
    shared: Shared = Field(default_factory=Shared)
    cases: list[CaseEntry]

    @model_validator(mode="after")
    def _requests_are_whole(self) -> Self:
        for case in self.cases:
            if not case.messages and not self.shared.messages:
                raise ValueError(f"case {case.id} has no messages")
            for text, end in ((self.shared.opening, 0), (self.shared.closing, -1)):
                if text and not (
                    case.messages and isinstance(case.messages[end].get("content"), str)
                ):
                    raise ValueError(f"case {case.id} has no text to join the shared text to")
        return self

    def request(self, entry: CaseEntry) -> Request:
        """The whole request of one of its cases."""
        shared, own = self.shared, list(entry.messages)
        if shared.opening:
            own[0] = own[0] | {"content": shared.opening + own[0]["content"]}
        if shared.closing:
            own[-1] = own[-1] | {"content": own[-1]["content"] + shared.closing}
        return Request(
            shared.messages + own,
            shared.tools if entry.tools is None else entry.tools,
            shared.params if entry.params is None else entry.params,
        )

    def case(self, entry: CaseEntry) -> Case:
        """One of its cases as it is run, with the checks that apply to each step."""
        own: list[Check] = []
        steps: list[Step] = []
        so_far = case = Case(
            id=entry.id,
            template=self.template,
            cluster=self.id,
            request=self.request(entry),
            recorded=entry.recorded,
            checks=own,
            rubric=entry.rubric or self.rubric,
            must_pass=entry.must_pass or self.must_pass,
            key_terms=entry.key_terms.split(),
            denied=entry.denied,
            later_steps=steps,
            conversation=entry.conversation,
            events=entry.sources,
            input_tokens=entry.input_tokens,
            judge=self.judge,
        )
        checks = [*self.checks, *entry.checks]
        own += [check for check in checks if check.applies(case)]
        for step in entry.later_steps:
            so_far = _continued(so_far, step)
            steps.append(Step(step.results, step.answer, [c for c in checks if c.applies(so_far)]))
        return case


def _continued(case: Case, step: StepEntry) -> Case:
    answer = case.recorded or Answer()
    said = {"role": "assistant", "content": answer.output or None, "tool_calls": answer.tool_calls}
    messages = [*case.request.messages, said, *step.results]
    request = dataclasses.replace(case.request, messages=messages)
    return dataclasses.replace(case, request=request, recorded=step.answer)


class SuiteFile(Entry):
    version: Literal[1, 2]
    name: Name
    approval: Approval | None = None
    traffic: Traffic | None = None
    clusters: list[ClusterEntry]
    erased: dict[str, str] = Field(
        default_factory=dict, description="The hash that each erased case had, by its id."
    )

    @property
    def coverage(self) -> float:
        """The share of recorded calls that the clusters which still have cases stand for."""
        return min(round(sum(cluster.share for cluster in self.clusters if cluster.cases), 5), 1)

    @property
    def recorded_by(self) -> list[str]:
        """The models that wrote the recorded answers."""
        return sorted({model for cluster in self.clusters for model in cluster.recorded_by})
