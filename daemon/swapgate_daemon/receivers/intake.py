"""From a request's body to its acknowledgement, the same for every transport.

Requests wait on the event loop, where waiting is free. Those that wait at the same time are
redacted and committed as one batch, since both steps have a fixed cost.
"""

from __future__ import annotations

import asyncio
import contextlib
import functools
from collections import deque
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from swapgate_core.errors import StoreError, SwapgateError
from swapgate_daemon.batch import Batch
from swapgate_daemon.metered import MeteredPipeline
from swapgate_daemon.pipeline import Outcome
from swapgate_daemon.receivers.admission import Admission, Body
from swapgate_daemon.receivers.replies import classify

Decode = Callable[[bytes, Batch], None]

_GROUP_BYTES = 2**20
_GROUPS_AT_ONCE = 4
_SLICE_EVENTS = 2048
_OWN_GROUP_BYTES = 2**18  # less than this waits for the commit that is under way


@dataclass
class _Request:
    source: str
    body: bytes
    decode: Decode
    done: asyncio.Event = field(default_factory=asyncio.Event)
    outcome: Outcome = field(default_factory=Outcome)
    error: SwapgateError | None = None


class Intake:
    def __init__(self, pipeline: MeteredPipeline, threads: ThreadPoolExecutor) -> None:
        self.pipeline = pipeline
        self._threads = threads
        self._admission = Admission()
        self._waiting: deque[tuple[_Request, int]] = deque()
        self._waiting_bytes = 0
        self._workers: set[asyncio.Task[None]] = set()
        pipeline.metrics.held_bytes.set_function(lambda: self._admission.held)

    async def accept(self, source: str, body: Body, decode: Decode) -> Outcome:
        """Return once the request is on disk. Its resent records are counted as stored."""
        async with self._admission.admit(body) as data:
            request = _Request(source, data, decode)
            self._enqueue(request)
            try:
                await request.done.wait()
                if request.error:
                    raise request.error
                return request.outcome
            finally:
                request.body, request.error = b"", None  # no longer counted, so no longer held

    def _enqueue(self, request: _Request) -> None:
        self._waiting.append((request, len(request.body)))
        self._waiting_bytes += len(request.body)
        worthwhile = self._waiting_bytes >= _OWN_GROUP_BYTES or not self._workers
        if worthwhile and len(self._workers) < _GROUPS_AT_ONCE:
            self._workers.add(asyncio.create_task(self._work()))

    async def drain(self) -> None:
        await asyncio.gather(*self._workers)

    async def _work(self) -> None:
        try:
            while self._waiting:
                await self._store(self._next_group())
        finally:
            self._workers -= {asyncio.current_task()}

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
                request.error = request.error or classify(error)
        for request in group:
            request.done.set()

    def _submit(self, group: list[_Request]) -> Future[Outcome]:
        merged = Batch(group[0].source)
        for request in group:
            batch = Batch(request.source)
            try:
                request.decode(request.body, batch)
            except Exception as error:
                request.error = classify(error)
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
            del batch
        # Redacting and writing copy their input several times, so a huge request goes in slices.
        # If it fails halfway, the ids that were stored are dropped from its resend.
        while len(merged.events) > _SLICE_EVENTS:
            self.pipeline.submit(Batch(merged.source, merged.events[:_SLICE_EVENTS])).result()
            del merged.events[:_SLICE_EVENTS]
        return self.pipeline.submit(merged)


@contextlib.asynccontextmanager
async def open_intake(pipeline: MeteredPipeline) -> AsyncIterator[Intake]:
    with ThreadPoolExecutor(1, "decode") as threads:
        intake = Intake(pipeline, threads)
        try:
            yield intake
        finally:
            await intake.drain()
