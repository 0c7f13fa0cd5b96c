"""Reading a streamed reply as it arrives."""

from __future__ import annotations

import contextlib
import json
import time
from collections.abc import Iterator
from typing import Any

import msgspec

from swapgate_core.chat.values import as_object
from swapgate_evaluator.case import Answer
from swapgate_evaluator.replay.apis import Api, Completion
from swapgate_evaluator.replay.apis.base import Json

MALFORMED = (LookupError, TypeError, AttributeError, ValueError, OverflowError)
"""What reading raises when a request or a reply is not in the shape that its API says."""

_AWS_STATUSES = {"throttlingException": 429, "validationException": 400}
# Leaving out white space, English has under four characters a token, and little else has more.
_MOST_CHARACTERS_A_TOKEN = 5
_LEAST_TOKENS_A_WORD = 0.9  # a few tokenizers join common words


class Stream:
    """Collects the events of one reply, and ends it if the server writes on past `cap`."""

    def __init__(self, api: Api, cap: int | None) -> None:
        self.events: list[Json] = []
        self.first_token_at: float | None = None
        self.overran = False
        self._api = api
        self._cap = cap or float("inf")
        self._characters = self._words = 0
        self._in_word = False
        self._answer: list[str] = []
        self._reasoned = False
        self.text_bytes = 0
        """Of all that was written, reasoning included."""

    def add(self, event: Json) -> None:
        self.events.append(event)
        with contextlib.suppress(*MALFORMED):
            answer, reasoning = self._api.delta(event)
            if text := answer + reasoning:
                self.first_token_at = self.first_token_at or time.monotonic()
                self._answer.append(answer)
                self._reasoned |= bool(reasoning)
                self.text_bytes += len(text.encode())
                self.overran = self._least_tokens_with(text) > self._cap

    def _least_tokens_with(self, text: str) -> float:
        """A lower bound, so that a server that keeps to the cap is not cut off."""
        words = text.split()
        self._characters += sum(map(len, words)) or 1
        self._words += len(words) - (self._in_word and not text[0].isspace())
        self._in_word = not text[-1].isspace()
        return max(self._words * _LEAST_TOKENS_A_WORD, self._characters / _MOST_CHARACTERS_A_TOKEN)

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


class _ServerSentEvents:
    """Every API here puts one JSON object on each `data` line."""

    def __init__(self) -> None:
        self._unended = bytearray()

    def feed(self, chunk: bytes) -> Iterator[Json]:
        ended, newline, rest = chunk.rpartition(b"\n")
        if newline:
            lines, self._unended = (bytes(self._unended) + ended).splitlines(), bytearray()
            for line in lines:
                if line.startswith(b"data:") and isinstance(event := decode(line[5:]), dict):
                    yield event
        self._unended += rest


class _AwsEvents:
    def __init__(self) -> None:
        from botocore.eventstream import EventStreamBuffer

        self._frames = EventStreamBuffer()

    def feed(self, chunk: bytes) -> Iterator[Json]:
        from botocore.eventstream import ParserError

        self._frames.add_data(chunk)
        try:
            for message in self._frames:
                fields = as_object(decode(message.payload))
                if kind := message.headers.get(":event-type"):
                    yield {kind: fields}
                else:
                    code = _AWS_STATUSES.get(message.headers.get(":exception-type"), 500)
                    yield {"error": {"message": fields.get("message"), "code": code}}
        except ParserError as error:
            yield {"error": {"message": f"The stream is damaged: {error}"}}


EVENT_READERS: dict[str, type[_ServerSentEvents | _AwsEvents]] = {
    "text/event-stream": _ServerSentEvents,
    "application/vnd.amazon.eventstream": _AwsEvents,
}
"""By content type."""


def decode(body: bytes) -> Any:
    """None if it is not JSON. A character that the server cut in half is replaced."""
    with contextlib.suppress(ValueError, RecursionError):
        return msgspec.json.decode(body)
    with contextlib.suppress(ValueError, RecursionError):
        lenient = json.loads(body.decode(errors="replace"))
        return json.loads(json.dumps(lenient, ensure_ascii=False).encode(errors="replace"))
    return None
