"""Sending a request once, and working out what it cost."""

from __future__ import annotations

import asyncio
import contextlib
import time
from dataclasses import dataclass

import msgspec

from swapgate_evaluator.case import Answer, Request
from swapgate_evaluator.replay.apis import Completion
from swapgate_evaluator.replay.apis.base import Json
from swapgate_evaluator.replay.clouds import SignInError
from swapgate_evaluator.replay.endpoint import Endpoint
from swapgate_evaluator.replay.failures import (
    BrokenError,
    Failure,
    Response,
    UnreachableError,
    failure_in,
)
from swapgate_evaluator.replay.halt import Halt
from swapgate_evaluator.replay.prices import Usage
from swapgate_evaluator.replay.quote import most_input_tokens
from swapgate_evaluator.replay.stream import MALFORMED, Stream, decode

_LONGEST_STREAM_S = 3600  # bounds a server that sends nothing but keep-alive events
_BYTES_A_TOKEN = 3  # a cautious estimate, for text that was streamed but never billed


@dataclass
class Exchange:
    """One attempt. `bounded` is set if the spend has a cap, which `cap` is there to keep."""

    endpoint: Endpoint
    request: Request
    cap: int | None
    bounded: bool
    asked_for_stream: bool = False
    streamed: bool = False
    sent_at: float = 0
    latency_ms: float | None = None
    first_token_ms: float | None = None
    billed: Usage | None = None  # as the server says, or else the most that it could be

    async def run(self, halt: Halt, timeout_s: float, *, wall_clock: bool) -> Completion | Failure:
        """Unless the limit is on the `wall_clock`, each event of a stream renews it."""
        adapter, transport = self.endpoint.adapter, self.endpoint.transport
        api = adapter.api
        self.asked_for_stream = adapter.streams(self.cap, bounded=self.bounded)
        try:
            body = adapter.body(self.request, self.cap, stream=self.asked_for_stream)
            content = msgspec.json.encode(body)
        except MALFORMED as error:
            return cannot_carry(error)
        stream = Stream(api, self.cap if self.bounded else None)
        deadline: asyncio.Timeout

        def on_event(event: Json) -> bool:
            stream.add(event)
            if not wall_clock and time.monotonic() - self.sent_at < _LONGEST_STREAM_S:
                halt.extend(deadline, timeout_s)
            return not stream.overran

        self.sent_at = time.monotonic()
        try:
            async with halt.within(timeout_s, may_queue=not wall_clock) as deadline:
                response = await transport.post(
                    api, content, stream=self.asked_for_stream, on_event=on_event
                )
        except SignInError as error:
            return Failure("key", str(error), free=True)
        except UnreachableError as error:
            return Failure("unreachable", str(error), free=True)
        except BrokenError as error:
            return Failure("fault", str(error))
        except TimeoutError:
            return Failure("timeout", f"No answer within {timeout_s:g} s")
        self.streamed = response.body is None
        self.latency_ms = self._ms_until(time.monotonic())
        self.first_token_ms = stream.first_token_at and self._ms_until(stream.first_token_at)
        if stream.overran:
            self.billed = self._at_most(max(stream.text_bytes // _BYTES_A_TOKEN, self.cap or 0))
            return stream.cut_off()
        reply = stream.reply() if response.body is None else decode(response.body)
        completion = None
        if response.status < 300:
            with contextlib.suppress(*MALFORMED):
                completion = api.read(reply)
        return self._outcome(response, failure_in(response, reply), completion, stream)

    def _outcome(
        self,
        response: Response,
        failure: Failure | None,
        completion: Completion | None,
        stream: Stream,
    ) -> Completion | Failure:
        if failure and failure.kind == "cut-off":
            return Completion(Answer(finish_reason="length"), None, reasoned=True)
        if completion and completion.usage:
            self.billed = completion.usage
        elif completion or (response.status < 300 and response.body is not None):
            written = stream.text_bytes if response.body is None else len(response.body)
            self.billed = self._at_most(min(written, self.cap or written))
            if self.streamed and self.bounded and not self.endpoint.model.stream:
                self.endpoint.adapter.can_stream = False  # its plain replies may carry a bill
        if failure:
            return failure._replace(
                message=self.endpoint.transport.without_secrets(failure.message)
            )
        if completion is None:
            problem = "The stream ended early" if self.streamed else "The reply is not a completion"
            return Failure("fault", problem)
        if completion.answer.finish_reason == "error":
            return Failure("fault", "The server gave up while it was generating")
        return completion

    def _at_most(self, output_tokens: int) -> Usage:
        return Usage(most_input_tokens(self.request)[0], output_tokens)

    def _ms_until(self, moment: float) -> float:
        return round((moment - self.sent_at) * 1000, 1)


def cannot_carry(error: Exception) -> Failure:
    return Failure("refused", f"This API cannot carry the request: {error}", free=True)
