"""From a request's body to its acknowledgement, the same for every transport.

Requests wait on the event loop, where waiting is free. Those that wait at the same time are
redacted and committed as one batch, since both steps have a fixed cost.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections import deque
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import msgspec

from swapgate_core.errors import SwapgateError
from swapgate_daemon.commit.grouping import attempts
from swapgate_daemon.decode.batch import Batch
from swapgate_daemon.receive.admission import Admission, Body, Claim
from swapgate_daemon.receive.decoding import Bodies, Decode, Replies, decode_together
from swapgate_daemon.receive.metrics import MeteredPipeline
from swapgate_daemon.receive.replies import classify
from swapgate_daemon.receive.workers import Workers
from swapgate_daemon.redact import Outcome

_GROUP_BYTES = 2**20
_GROUPS_AT_ONCE = 4
_SLICE_EVENTS = 2048
# Less than this waits for the commit that is under way: of one request, or of all that wait.
_LARGE_REQUEST_BYTES, _OWN_GROUP_BYTES = 2**17, 2**18
_LINGER_STEPS, _LINGER_STEP_SECONDS = 12, 0.002


class _Request(msgspec.Struct):
    source: str
    body: bytes
    decode: Decode
    reply: asyncio.Future[Outcome | SwapgateError]

    def answer(self, reply: Outcome | Exception) -> None:
        if not self.reply.done():  # else its sender has left
            self.reply.set_result(reply if isinstance(reply, Outcome) else classify(reply))


def _fail(requests: Sequence[_Request], error: Exception) -> None:
    for request in requests:
        request.answer(error)


class Intake:
    def __init__(
        self, pipeline: MeteredPipeline, thread: ThreadPoolExecutor, workers: Workers
    ) -> None:
        self.pipeline = pipeline
        self._thread, self._workers = thread, workers
        self._in_thread = 0  # groups that it has, or that wait for it
        self._admission = Admission()
        self._waiting: deque[tuple[_Request, int]] = deque()
        self._waiting_bytes = 0
        self._tasks: set[asyncio.Task[None]] = set()
        pipeline.metrics.held_bytes.set_function(lambda: self._admission.held)

    async def accept(self, source: str, body: Body, decode: Decode) -> Outcome:
        """Return once the request is on disk. Its resent records are counted as stored."""
        claim = Claim(self._admission)
        request = _Request(source, b"", decode, asyncio.get_running_loop().create_future())
        try:
            request.body = await claim.read(body)
            self._enqueue(request)
            reply = await request.reply
        finally:
            request.body = b""  # no longer counted, so no longer held
            claim.release()
        if isinstance(reply, SwapgateError):
            raise reply
        return reply

    def _enqueue(self, request: _Request) -> None:
        self._waiting.append((request, len(request.body)))
        self._waiting_bytes += len(request.body)
        is_large = len(request.body) >= _LARGE_REQUEST_BYTES
        worthwhile = is_large or self._waiting_bytes >= _OWN_GROUP_BYTES or not self._tasks
        if worthwhile and len(self._tasks) < _GROUPS_AT_ONCE + self._workers.capacity:
            self._tasks.add(asyncio.create_task(self._work(self._next_group())))

    async def drain(self) -> None:
        await asyncio.gather(*self._tasks)

    async def _work(self, group: list[_Request]) -> None:
        try:
            while group:
                await self._store(group)
                await self._linger()
                group = self._next_group() if self._waiting else []
        finally:
            self._tasks -= {asyncio.current_task()}

    async def _linger(self) -> None:
        """Let a crowd of small requests grow for as long as more keep coming.

        Otherwise commits run back to back, and their fixed cost takes the time to receive in.
        """
        for _ in range(_LINGER_STEPS):
            if not 0 < (before := self._waiting_bytes) < _OWN_GROUP_BYTES:
                return
            await asyncio.sleep(_LINGER_STEP_SECONDS)
            if self._waiting_bytes == before:
                return

    def _next_group(self) -> list[_Request]:
        """The oldest request, and those of its source that follow, up to a size."""
        source, group, total = self._waiting[0][0].source, [], 0
        others: list[tuple[_Request, int]] = []
        while self._waiting and total < _GROUP_BYTES:
            request, size = self._waiting.popleft()
            if request.source == source:
                group.append(request)
                total += size
            else:
                others.append((request, size))
        self._waiting.extendleft(reversed(others))
        self._waiting_bytes -= total
        return group

    async def _store(self, group: list[_Request]) -> None:
        for attempt in attempts(group, _fail):
            with attempt as requests:
                bodies = [(request.decode, request.body) for request in requests]
                replies, commit = await self._submit(group[0].source, bodies)
                await asyncio.wrap_future(commit)
                for request, reply in zip(requests, replies, strict=True):
                    request.answer(reply)

    async def _submit(self, source: str, bodies: Bodies) -> tuple[Replies, Future[Outcome]]:
        busy = self._in_thread or self._workers.running
        if busy and (prepared := await self._workers.prepare(source, bodies)):
            replies, batch = prepared
            return replies, self.pipeline.submit_redacted(batch)
        self._in_thread += 1
        try:
            return await asyncio.wrap_future(self._thread.submit(self._submit_here, source, bodies))
        finally:
            self._in_thread -= 1

    def _submit_here(self, source: str, bodies: Bodies) -> tuple[Replies, Future[Outcome]]:
        replies, merged = decode_together(source, bodies)
        # Redacting and writing copy their input several times, so a huge request goes in slices.
        # If it fails halfway, the ids that were stored are dropped from its resend.
        while len(merged.events) > _SLICE_EVENTS:
            self.pipeline.submit(Batch(merged.source, merged.events[:_SLICE_EVENTS])).result()
            del merged.events[:_SLICE_EVENTS]
        return replies, self.pipeline.submit(merged)


@contextlib.asynccontextmanager
async def open_intake(pipeline: MeteredPipeline) -> AsyncIterator[Intake]:
    with (
        ThreadPoolExecutor(1, "decode") as thread,
        contextlib.closing(Workers(pipeline.redactor)) as workers,
    ):
        intake = Intake(pipeline, thread, workers)
        try:
            yield intake
        finally:
            await intake.drain()
