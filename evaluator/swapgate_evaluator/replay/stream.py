"""Reading a streamed reply as it arrives."""

from __future__ import annotations

import contextlib
import json
import time
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Any

import httpx2
import msgspec

from swapgate_evaluator.case import Answer
from swapgate_evaluator.replay.apis import Api, Completion
from swapgate_evaluator.replay.apis.base import Json

MALFORMED = (LookupError, TypeError, AttributeError, ValueError, OverflowError)
"""What reading raises when a request or a reply is not in the shape that its API says."""

_SSE, _AWS = "text/event-stream", "application/vnd.amazon.eventstream"
_AWS_STATUSES = {"throttlingException": 429, "validationException": 400}
# Leaving out white space, English has under four characters a token, and little else has more.
_MOST_CHARACTERS_A_TOKEN = 5


class Stream:
    """Collects the events of one reply, and ends it if the server writes on past `cap`."""

    def __init__(self, api: Api, cap: int | None) -> None:
        self.events: list[Json] = []
        self.first_token_at: float | None = None
        self.overran = False
        self._api = api
        self._most = cap * _MOST_CHARACTERS_A_TOKEN if cap else float("inf")
        self._characters = 0
        self._answer: list[str] = []
        self._reasoned = False
        self.bytes = 0
        """Of the text that was written, reasoning included."""

    def add(self, event: Json) -> None:
        self.events.append(event)
        with contextlib.suppress(*MALFORMED):
            answer, reasoning = self._api.delta(event)
            if text := answer + reasoning:
                self.first_token_at = self.first_token_at or time.monotonic()
                self._answer.append(answer)
                self._reasoned |= bool(reasoning)
                self.bytes += len(text.encode())
                self._characters += len("".join(text.split())) or 1
                self.overran = self._characters > self._most

    def reply(self) -> Any:
        """What an unstreamed call would have got: an error, a completion, or None if neither."""
        for event in self.events:
            if event.get("error") or event.get("type") == "error":
                return {"error": event.get("error") or event}
        with contextlib.suppress(*MALFORMED):
            return self._api.join(self.events)
        return None

    def cut_off(self) -> Completion:
        """The answer so far, as from a server that had kept to the cap."""
        return Completion(Answer("".join(self._answer), [], "length"), None, None, self._reasoned)


def is_stream(response: httpx2.Response) -> bool:
    return response.headers.get("content-type", "").startswith((_SSE, _AWS))


async def events_in(response: httpx2.Response, most_bytes: int) -> AsyncGenerator[Json, None]:
    if response.headers["content-type"].startswith(_AWS):
        async for event in _aws_events(response):
            yield event
        return
    async for sent in httpx2.EventSource(response, most_bytes):
        if sent.data != "[DONE]" and isinstance(event := decode(sent.data.encode()), dict):
            yield event


async def _aws_events(response: httpx2.Response) -> AsyncIterator[Json]:
    from botocore.eventstream import EventStreamBuffer, ParserError

    frames = EventStreamBuffer()
    async for chunk in response.aiter_bytes():
        frames.add_data(chunk)
        try:
            messages = list(frames)
        except ParserError as error:
            raise httpx2.DecodingError(str(error)) from None
        for message in messages:
            fields = decode(message.payload) or {}
            if kind := message.headers.get(":event-type"):
                yield {kind: fields}
            else:
                code = _AWS_STATUSES.get(message.headers.get(":exception-type"), 500)
                yield {"error": {"message": fields.get("message"), "code": code}}


def decode(body: bytes) -> Any:
    """None if it is not JSON. A character that the server cut in half is replaced."""
    with contextlib.suppress(ValueError, RecursionError):
        return msgspec.json.decode(body)
    with contextlib.suppress(ValueError, RecursionError):
        lenient = json.loads(body.decode(errors="replace"))
        return json.loads(json.dumps(lenient, ensure_ascii=False).encode(errors="replace"))
    return None
