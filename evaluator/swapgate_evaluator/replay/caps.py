"""Choosing each attempt's output cap, so that no cap but the application's own decides a case."""

from __future__ import annotations

import re
from dataclasses import dataclass

from swapgate_evaluator.case import Request
from swapgate_evaluator.replay.apis import Completion

FIRST_CAP = 4096
"""Output tokens at first for a request with no cap, or for reasoning on top of a cap."""
LEAST_CAP = 128

_GROWTH = 4
_CHARACTERS_A_TOKEN = 4
_TOO_MANY_TOKENS = (
    r"(?is)max_?\w*tokens.{0,200}(too large|at most|less than|maximum|exceed|range|<=)"
    r"|maximum tokens.{0,80}exceeds"
    r"|context.{0,200}(in the completion|output tokens|max_\w*tokens)"
)


@dataclass
class ModelLimits:
    """What earlier calls showed about one model."""

    longest: int | None = None  # the largest cap that it accepts
    first_cap: int = FIRST_CAP
    reasons: bool = False  # it has spent a recorded cap on reasoning


class OutputCap:
    """The cap of one call. `own` is the request's: recorded, or from the model's `params`."""

    def __init__(self, limits: ModelLimits, most_added: int, *, as_recorded: bool) -> None:
        self._limits = limits
        self._most_added = most_added
        self._as_recorded = as_recorded
        self._added = 0  # to the request's own cap, or to none
        self._ceiling: int | None = None

    def wanted(self, request: Request, own: int | None, *, needed: bool) -> int | None:
        """The cap to send if money allows. A request with none gets one only if `needed`."""
        limits = self._limits
        if own is None and not needed:
            return None
        if own is None or (limits.reasons and not self._as_recorded):
            self._added = max(self._added, min(limits.first_cap, self._most_added))
        cap = (own or thinking_budget(request)) + self._added
        return min(cap, self._ceiling or cap, limits.longest or cap)

    def grow(self, cap: int, own: int | None) -> bool:
        """Allow more after `cap` cut an answer off. False if there is no more to allow."""
        if self._added >= self._most_added or cap in (self._ceiling, self._limits.longest):
            return False
        self._added = min(self._added * _GROWTH or self._limits.first_cap, self._most_added)
        self._limits.reasons |= own is not None
        return True

    def shrink(self, complaint: str, cap: int | None, own: int | None) -> bool:
        """Allow less if the server refused `cap` as too large."""
        if not (cap and cap > LEAST_CAP and asks_for_fewer_tokens(complaint)):
            return False
        numbers = (int(n) for n in re.findall(r"(?<![\w.-])\d{4,7}\b", complaint))
        stated = max((n for n in numbers if n < cap), default=None)
        if stated and "context" not in complaint.lower():  # the context's room varies by request
            self._limits.longest = stated - ("exclusive" in complaint)
            return True
        self._ceiling = max(cap // 2, LEAST_CAP)
        if own is None:
            self._limits.first_cap = min(self._limits.first_cap, self._ceiling)
        return True


def asks_for_fewer_tokens(complaint: str) -> bool:
    return bool(re.search(_TOO_MANY_TOKENS, complaint))


def thinking_budget(request: Request) -> int:
    """Anthropic refuses a cap that is not above it."""
    match request.params.get("thinking"):
        case {"budget_tokens": int(tokens)}:
            return tokens
    return 0


def cut_off(completion: Completion, cap: int) -> bool:
    """Whether the cap ended the answer, rather than the model or the size of its context."""
    tokens = completion.usage.output_tokens if completion.usage else None
    if completion.answer.finish_reason == "length":
        return tokens is None or tokens >= 0.9 * cap
    return tokens == cap and completion.answer.finish_reason is None


def answer_tokens(completion: Completion) -> int:
    """The tokens of the answer alone. Where reasoning is not counted apart, an estimate."""
    answer, usage = completion.answer, completion.usage
    if usage and usage.reasoning_tokens:
        return usage.output_tokens - usage.reasoning_tokens
    arguments = sum(len(call["function"]["arguments"]) for call in answer.tool_calls)
    estimate = (len(answer.output) + arguments) // _CHARACTERS_A_TOKEN
    return min(estimate, usage.output_tokens) if usage else estimate


def has_reasoned(completion: Completion) -> bool:
    """Some servers hide reasoning, which then shows only as a cap spent on an empty answer."""
    answer, usage = completion.answer, completion.usage
    empty = not (answer.output.strip() or answer.tool_calls)
    return completion.reasoned or empty or bool(usage and usage.reasoning_tokens)
