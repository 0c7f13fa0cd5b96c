"""From a request's body to its acknowledgement, the same for every transport.

Requests wait on the event loop, where waiting is free. Those that wait at the same time are
redacted and committed as one batch, since both steps have a fixed cost.
"""

from __future__ import annotations

import asyncio
import contextlib
import functools
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from swapgate_core.errors import StoreError
from swapgate_daemon.batch import Batch
from swapgate_daemon.metered import MeteredPipeline
from swapgate_daemon.pipeline import Outcome
from swapgate_daemon.receivers.admission import Admission, Charge

Decode = Callable[[bytes, Batch], None]

_GROUP_BYTES = 2**20
_GROUPS_AT_ONCE = 4
_DECODING_THREADS = 1


@dataclass
class _Request:
    source: str
    body: bytes
    decode: Decode
    reply: asyncio.Future[Outcome]
    outcome: Outcome = field(default_factory=Outcome)
    error: Exception | None = None

    def answer(self) -> None:
        if self.reply.done():  # the sender left
            return
        if self.error:
            self.reply.set_exception(self.error)
        else:
            self.reply.set_result(self.outcome)


class Intake:
    def __init__(self, pipeline: MeteredPipeline, threads: ThreadPoolExecutor) -> None:
        self.pipeline = pipeline
        self._threads = threads
        self._admission = Admission()
        self._waiting: deque[_Request] = deque()
        self._workers: set[asyncio.Task[None]] = set()
        pipeline.metrics.held_bytes.set_function(lambda: self._admission.held)

    async def accept(
        self, source: str, read: Callable[[Charge], Awaitable[bytes]], decode: Decode
    ) -> Outcome:
        """Return once the request is on disk. Its resent records are counted as stored."""
        async with self._admission.admit(read) as body:
            request = _Request(source, body, decode, asyncio.get_running_loop().create_future())
            self._waiting.append(request)
            if len(self._workers) < _GROUPS_AT_ONCE:
                self._workers.add(asyncio.create_task(self._work()))
            try:
                return await request.reply
            finally:
                request.body, request.error = b"", None  # no longer counted, so no longer held

    async def drain(self) -> None:
        await asyncio.gather(*self._workers)

    async def _work(self) -> None:
        try:
            while self._waiting:
                await self._store(self._next_group())
        finally:
            self._workers -= {asyncio.current_task()}

    def _next_group(self) -> list[_Request]:
        group = [self._waiting.popleft()]
        size = len(group[0].body)
        while self._waiting and size < _GROUP_BYTES and self._waiting[0].source == group[0].source:
            group.append(self._waiting.popleft())
            size += len(group[-1].body)
        return group

    async def _store(self, group: list[_Request]) -> None:
        try:
            submit = functools.partial(self._submit, group)
            commit = await asyncio.get_running_loop().run_in_executor(self._threads, submit)
            await asyncio.wrap_future(commit)
        except Exception as error:
            if len(group) > 1 and not isinstance(error, StoreError):
                for request in group:  # one request is at fault, and must not cost the others
                    await self._store([request])
                return
            for request in group:
                request.error = request.error or error
        for request in group:
            request.answer()

    def _submit(self, group: list[_Request]) -> Future[Outcome]:
        merged = Batch(group[0].source)
        for request in group:
            batch = Batch(request.source)
            try:
                request.decode(request.body, batch)
            except Exception as error:
                request.error = error
                continue
            request.outcome = Outcome(
                stored=len(batch.events),
                fragments=len(batch.fragments),
                rejected=len(batch.rejects),
                skipped=batch.skipped,
            )
            merged.events += batch.events
            merged.fragments += batch.fragments
            merged.rejects += batch.rejects
            merged.skipped.update(batch.skipped)
        return self.pipeline.submit(merged)


@contextlib.asynccontextmanager
async def open_intake(pipeline: MeteredPipeline) -> AsyncIterator[Intake]:
    with ThreadPoolExecutor(_DECODING_THREADS, "decode") as threads:
        intake = Intake(pipeline, threads)
        try:
            yield intake
        finally:
            await intake.drain()
