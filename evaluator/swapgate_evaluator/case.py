"""What every stage after drafting works on, whichever kind of file it was read from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from swapgate_core.chat import Message, Tool, ToolCall

if TYPE_CHECKING:
    from swapgate_evaluator.checks.base import Check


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


@dataclass(frozen=True)
class Template:
    name: str
    share: float  # of all recorded calls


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
