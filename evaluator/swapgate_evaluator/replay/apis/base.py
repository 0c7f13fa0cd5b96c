"""What an API adapter is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from swapgate_core.chat import to_reply
from swapgate_core.errors import InputError
from swapgate_evaluator.case import Answer, Request
from swapgate_evaluator.replay.prices import Usage

Json = dict[str, Any]


class Host(NamedTuple):
    base_url: str
    key_env: str | None


class Completion(NamedTuple):
    answer: Answer  # with its finish reason under the OpenAI chat name
    usage: Usage | None


class Api(ABC):
    path: ClassVar[str]
    hosts: ClassVar[Mapping[str, Host]] = {}
    needs_cap: ClassVar[bool] = False
    params: ClassVar[frozenset[str] | None] = None
    """The chat parameters that it can express, or None for any."""

    def headers(self, key: str | None) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    def carries(self, name: str, value: object) -> bool:
        return self.params is None or name in self.params

    @abstractmethod
    def body(self, model: str, request: Request, cap: int | None) -> Json:
        """The request on the wire. `cap` limits the output tokens."""

    @abstractmethod
    def read(self, reply: Json) -> Completion:
        """Raises LookupError, TypeError, AttributeError or ValueError if it is no completion."""


def answer_in(reply: Json) -> Answer:
    try:
        read = to_reply(reply)
    except InputError as error:
        raise ValueError(error.problem) from error
    return Answer(read.output or "", read.tool_calls or [], read.finish_reason)


def openai_usage(usage: Json | None, asked: str, answered: str) -> Usage | None:
    """Both of OpenAI's APIs count alike, under different names."""
    if not usage or not usage.get(asked) or usage.get(answered) is None:
        return None
    details = usage.get(f"{asked}_details") or {}
    # Some servers count thinking only in the total.
    output = max(usage[answered], (usage.get("total_tokens") or 0) - usage[asked], 0)
    cached = (details.get(name) or 0 for name in ("cached_tokens", "cache_write_tokens"))
    return Usage(int(usage[asked]), int(output), *map(int, cached))


def without_none(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
