"""What an API adapter is, and what several of them share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, Literal, NamedTuple

from swapgate_core.chat import Message, to_reply
from swapgate_core.errors import InputError
from swapgate_evaluator.case import Answer, Request
from swapgate_evaluator.replay.prices import Usage

Json = dict[str, Any]

# Failures of the model's own making. Unlike a server's, they are scored and not tried again.
_BAD_OUTPUT = ("malformed", "unexpected_tool_call", "too_many_tool_calls")


class Host(NamedTuple):
    base_url: str  # a cloud's has the fields that `clouds.py` fills in
    key_env: str | None
    cloud: Literal["aws", "azure", "google"] | None = None  # whose sign-in stands in for a key
    key_header: str | None = None  # if not the API's usual one
    models: str = ""  # the start of the names that it serves by this API
    params: frozenset[str] | None = None  # the only ones that it takes, if it refuses others
    rewrites: tuple[str, ...] = ()  # that it needs beyond those of its API
    newer_cap_name: bool = False  # it wants max_completion_tokens


class Completion(NamedTuple):
    answer: Answer  # with its finish reason under the OpenAI chat name
    usage: Usage | None
    served_model: str | None = None
    reasoned: bool = False  # the reply holds reasoning, whether or not `usage` counts it


class Delta(NamedTuple):
    """What one event of a stream adds."""

    answer: str = ""  # text, or a tool call's arguments
    reasoning: str = ""


class Api(ABC):
    hosts: ClassVar[Mapping[str, Host]] = {}
    needs_cap: ClassVar[bool] = False
    params: ClassVar[frozenset[str] | None] = None
    """The chat parameters that it can express, or None for any."""

    @property
    def can_stream(self) -> bool:
        return True

    def headers(self, key: str | None) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    def carries(self, name: str, value: Any, *, as_recorded: bool) -> bool:
        """`as_recorded` is set for the baseline, whose server took this parameter before."""
        return self.params is None or name in self.params

    @abstractmethod
    def path(self, model: str, *, stream: bool) -> str:
        """What follows the base URL."""

    @abstractmethod
    def rewrites(self, model: str) -> Iterable[str]:
        """The names of those in `REWRITES` that a request recorded elsewhere needs."""

    @abstractmethod
    def body(self, model: str, request: Request, cap: int | None, *, stream: bool) -> Json:
        """The request on the wire. `cap` limits the output tokens."""

    @abstractmethod
    def read(self, reply: Json) -> Completion:
        """Raises LookupError, TypeError, AttributeError or ValueError if it is no completion."""

    @abstractmethod
    def delta(self, event: Json) -> Delta: ...

    @abstractmethod
    def join(self, events: list[Json]) -> Json:
        """The reply that a stream's events add up to. Raises as `read` if they end too soon."""


def answer_in(reply: Json, finish_reason: Any = None) -> Answer:
    """`finish_reason` is the server's own word."""
    try:
        read = to_reply(reply)
    except InputError as error:
        raise ValueError(error.problem) from error
    finish = read.finish_reason
    if finish_reason and any(word in str(finish_reason).lower() for word in _BAD_OUTPUT):
        finish = "malformed"
    return Answer(read.output or "", read.tool_calls or [], finish)


def counted(**details: Any) -> dict[str, int]:
    """The `details` of a Usage."""
    return {name: int(tokens) for name, tokens in details.items() if tokens}


def openai_usage(usage: Json | None, asked: str, answered: str) -> Usage | None:
    """Both of OpenAI's APIs count alike, under different names."""
    if not usage or not usage.get(asked) or usage.get(answered) is None:
        return None
    # Some servers count reasoning only in the total.
    output = int(max(usage[answered], (usage.get("total_tokens") or 0) - usage[asked], 0))
    read, wrote = usage.get(f"{asked}_details") or {}, usage.get(f"{answered}_details") or {}
    cached = read.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or 0
    written = read.get("cache_write_tokens") or usage.get("cache_creation_input_tokens") or 0
    details = counted(
        output_reasoning_tokens=wrote.get("reasoning_tokens") or output - usage[answered],
        input_audio_tokens=read.get("audio_tokens"),
        input_image_tokens=read.get("image_tokens"),
        input_video_tokens=read.get("video_tokens"),
        output_audio_tokens=wrote.get("audio_tokens"),
        output_image_tokens=wrote.get("image_tokens"),
        output_citation_tokens=usage.get("citation_tokens"),
    )
    return Usage(int(usage[asked]), output, int(cached), int(written), details)


def parts_of(message: Message) -> list[Json]:
    """Its content as parts, without the blank texts that most APIs refuse."""
    content = message.get("content") or ""
    parts = content if isinstance(content, list) else [{"type": "text", "text": content}]
    return [part for part in parts if part.get("text", "media").strip()]


def turns(
    messages: list[Message], blocks_of: Callable[[Message], list[Json]]
) -> list[tuple[str, list[Json]]]:
    """Tool results are the user's, and one speaker's neighbouring messages make one turn."""
    roles = {"assistant": "assistant", "system": "system", "developer": "system"}
    joined: list[tuple[str, list[Json]]] = []
    results = 0  # the blocks of tool results, which must open their turn
    for message in messages:
        role, blocks = roles.get(message["role"], "user"), blocks_of(message)
        if not blocks:
            continue
        if not joined or joined[-1][0] != role:
            joined.append((role, []))
            results = 0
        turn = joined[-1][1]
        if message["role"] == "tool":
            turn[results:results] = blocks
            results += len(blocks)
        else:
            turn += blocks
    return joined


def without_none(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
