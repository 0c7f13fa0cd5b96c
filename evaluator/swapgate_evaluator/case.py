"""What every stage after drafting works on, whichever kind of file it was read from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from swapgate_core.chat import Message, Tool, ToolCall


@dataclass(frozen=True)
class Request:
    messages: list[Message]
    tools: list[Tool] = field(default_factory=list)
    params: dict[str, Any] = field(default_factory=dict)  # under their OpenAI chat names


@dataclass(frozen=True)
class Answer:
    output: str = ""
    tool_calls: list[ToolCall] = field(default_factory=list)
    finish_reason: str | None = None


@dataclass(frozen=True)
class Step:
    """A later step of a recorded agent turn."""

    results: list[Message]  # the tool messages that answered the calls of the step before
    answer: Answer  # what production said next
    checks: Sequence[Check] = ()  # those of its cluster that apply to this answer


class Fault(NamedTuple):
    reason: str
    broken: bool
    """True if the application could not use the answer; False if it only differs."""


class Check(Protocol):
    """A claim about an answer. The `checks` package holds the kinds."""

    @property
    def check(self) -> str:
        """Its name in a suite."""

    def applies(self, case: Case) -> bool: ...

    def fault(self, answer: Answer, case: Case) -> Fault | None: ...

    def describe(self) -> str: ...

    def model_dump_json(self, *, exclude: Any = None, exclude_defaults: bool = False) -> str: ...


@dataclass(frozen=True, kw_only=True)
class Case:
    id: str
    template: str
    cluster: str
    request: Request
    recorded: Answer | None = None  # what production answered
    checks: Sequence[Check] = ()
    rubric: str | None = None  # in words, for an LLM judge
    must_pass: bool = False
    key_terms: Sequence[str] = ()  # what sets the recorded answer apart from others
    denied: Sequence[ToolCall] = ()  # calls that production's policy refused
    later_steps: Sequence[Step] = ()  # the rest of the agent turn that `recorded` began
    conversation: str | None = None  # shared by cases that are gated together
    events: Sequence[str] = ()  # the ids of the stored calls that it was made from
    input_tokens: int | None = None  # of the recorded request
    judge: str | None = None  # its cluster's own, in place of the run's


@dataclass(frozen=True)
class Template:
    name: str
    share: float  # of all recorded calls
    monthly_calls: float | None = None  # at the rate of the recorded traffic


@dataclass(frozen=True, kw_only=True)
class Suite:
    """A suite that is fit to run: approved as it stands, or written by a person."""

    name: str
    hash: str
    origin: Literal["drafted", "catalog"]
    approved_by: str | None
    coverage: float | None  # the share of recorded calls that its clusters stand for
    templates: Mapping[str, Template]
    cases: Sequence[Case]
    left_out: Mapping[str, int] = field(default_factory=dict)  # calls with no case, by reason
    erased: int = 0  # cases that were approved, and have been erased since
    file: str | None = None  # as a command would name it
    only: Sequence[str] = ()  # the templates that it was cut down to, if it was
