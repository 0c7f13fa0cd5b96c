"""Writing once what a cluster's requests have in common."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeVar

import msgspec

from swapgate_core.chat import Message
from swapgate_evaluator.case import Case
from swapgate_evaluator.suite.model import CaseEntry, Shared

Value = TypeVar("Value")

_WORTH_SHARING = 80  # characters


def split_shared(cases: Sequence[Case]) -> tuple[Shared, list[CaseEntry]]:
    """The inverse of `ClusterEntry.case`."""
    requests = [case.request for case in cases]
    first, count = requests[0].messages, 0
    while all(
        count < len(request.messages) - 1 and request.messages[count] == first[count]
        for request in requests
    ):
        count += 1
    own = [list(request.messages[count:]) for request in requests]
    shared = Shared(
        messages=first[:count],
        opening=_cut_common_lines(own, 0),
        closing=_cut_common_lines(own, -1),
        tools=_usual([request.tools for request in requests]) or [],
        params=_usual([request.params for request in requests]) or {},
    )
    return shared, [
        CaseEntry(
            id=case.id,
            messages=messages,
            tools=_unless_shared(case.request.tools, shared.tools),
            params=_unless_shared(case.request.params, shared.params),
            recorded=case.recorded,
            denied=list(case.denied),
            rubric=case.rubric,
            input_tokens=case.input_tokens,
            events=list(case.events),
        )
        for case, messages in zip(cases, own, strict=True)
    ]


def _cut_common_lines(conversations: list[list[Message]], end: int) -> str:
    """Take off the whole lines that all of them start (`end` is 0) or finish (-1) with."""
    texts: list[Any] = [messages[end].get("content") for messages in conversations]
    if len(texts) < 2 or not all(isinstance(text, str) for text in texts):
        return ""
    step = -1 if end else 1
    common: str = os.path.commonprefix([text[::step] for text in texts])  # noqa: RUF071
    size = common.rfind("\n") + 1
    if size < _WORTH_SHARING:
        return ""
    for messages, text in zip(conversations, texts, strict=True):
        messages[end] = messages[end] | {"content": text[::step][size:][::step]}
    return common[:size][::step]


def _usual(values: list[Value]) -> Value | None:
    """The value that at least half of the cases have."""
    encoded = [msgspec.json.encode(value) for value in values]
    commonest, count = Counter(encoded).most_common(1)[0]
    return values[encoded.index(commonest)] if 2 * count >= len(values) else None


def _unless_shared(value: Value, shared: Value) -> Value | None:
    """Compared as JSON, in which key order counts and 1 is not true."""
    return None if msgspec.json.encode(value) == msgspec.json.encode(shared) else value
