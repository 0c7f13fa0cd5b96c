"""Turning an answer into what the application would have got from the recorded request."""

from __future__ import annotations

import json
import re
from dataclasses import replace

from swapgate_evaluator.case import Answer

# Some chat templates open the block in the prompt, so that only its end is in the answer.
_THINKING = r"(?s)\s*<(think|thinking)>.*?(</\1>\s*|\Z)|(?:(?!<think>).)*?\n</think>\n\s*"


def without_thinking(answer: Answer) -> Answer:
    if "think" not in answer.output or not (thinking := re.match(_THINKING, answer.output)):
        return answer
    return replace(answer, output=answer.output[thinking.end() :])


def stopped_at(answer: Answer, stops: list[str]) -> Answer:
    """End the answer where a server that took these stop sequences would have."""
    places = [place for stop in stops if (place := answer.output.find(stop)) >= 0]
    return Answer(answer.output[: min(places)], [], "stop") if places else answer


def after_prefill(answer: Answer, prefill: str) -> Answer:
    """Only the continuation, from a model that wrote the prefill again before it."""
    text, end = answer.output, 0
    for character in "".join(prefill.split()):  # it may be spaced differently
        while text[end : end + 1].isspace():
            end += 1
        if text[end : end + 1] != character:
            return answer
        end += 1
    try:
        json.loads(prefill + text)
    except (ValueError, RecursionError):
        return replace(answer, output=text[end:])
    return answer  # a continuation that happens to begin like the prefill, as "[" does after "["
