"""Waking each follower when its folder changes."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from pathlib import Path

import aiofiles.os
import watchfiles

from swapgate_core.datadir import DataDir
from swapgate_core.errors import SwapgateError
from swapgate_daemon.receive.metrics import MeteredPipeline
from swapgate_daemon.receive.tail.follower import Follower
from swapgate_daemon.receive.tail.pattern import Pattern

POLL_SECONDS = 1.0  # network and container mounts often send no events
_IDLE_SHARE = 0.002  # of a core: polling slows down as the folder grows
_DRAIN_SECONDS = 2.0
log = logging.getLogger(__name__)


@contextlib.asynccontextmanager
async def tailing(
    patterns: Sequence[Pattern], pipeline: MeteredPipeline, data: DataDir
) -> AsyncIterator[None]:
    """Follow until the block ends, then take a last look."""
    stop = asyncio.Event()
    followers = [Follower(pattern, pipeline, data.root) for pattern in patterns]
    tasks = [asyncio.create_task(_follow(follower, stop)) for follower in followers]
    try:
        yield
    finally:
        stop.set()
        await asyncio.gather(*tasks)


async def _follow(follower: Follower, stop: asyncio.Event) -> None:
    last_error = ""

    async def catch_up(enough: Callable[[], bool]) -> None:
        nonlocal last_error
        try:
            while await follower.catch_up(enough) and not enough():
                pass
        except Exception as error:  # the files still hold it all, for the next try
            cause = str(error) if isinstance(error, SwapgateError) else type(error).__name__
            if cause != last_error:
                log.error("Cannot store from %s: %s", follower.pattern.root, cause)
            last_error = cause
        else:
            last_error = ""

    async with contextlib.aclosing(follower):
        due = 0.0
        async for changed in _changes(follower.pattern, stop):
            if changed or time.monotonic() >= due:
                await catch_up(stop.is_set)
                due = time.monotonic() + follower.idle_cost / _IDLE_SHARE
        deadline = time.monotonic() + _DRAIN_SECONDS
        await catch_up(lambda: time.monotonic() > deadline)


async def _changes(pattern: Pattern, stop: asyncio.Event) -> AsyncIterator[bool]:
    """Yield True when a matching file changed, and False when it is merely time to look."""
    while not stop.is_set():
        yield False
        if await aiofiles.os.path.isdir(pattern.root):
            # Without a watch, as when the system has none left to give, polling goes on.
            with contextlib.suppress(OSError, RuntimeError):
                missed = True  # whatever changed before the watch began
                async for changes in _watch(pattern, stop):
                    yield missed or any(pattern.matches(Path(path).name) for _, path in changes)
                    missed = False
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), POLL_SECONDS)


def _watch(
    pattern: Pattern, stop: asyncio.Event
) -> AsyncGenerator[set[tuple[watchfiles.Change, str]], None]:
    return watchfiles.awatch(
        pattern.root,
        watch_filter=None,
        debounce=200,
        step=50,
        stop_event=stop,
        rust_timeout=int(POLL_SECONDS * 1000),
        yield_on_timeout=True,
        recursive=pattern.recursive,
    )
