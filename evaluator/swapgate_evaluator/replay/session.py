"""All the model calls of one run."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Self, TypeVar

import httpx2

from swapgate_core.chat import text_of, to_messages
from swapgate_core.config import Config
from swapgate_evaluator.case import Answer, Request
from swapgate_evaluator.replay.models import Model

Item = TypeVar("Item")


@dataclass(frozen=True, kw_only=True)
class Reply:
    """An answer, or why there is none."""

    answer: Answer | None = None
    error: str | None = None
    made: bool = True  # False if the run stopped before this call was sent
    served_model: str | None = None
    cost_usd: float | None = None
    latency_ms: float | None = None


class Session:
    def __init__(self, config: Config) -> None:
        self._settings = config.replay
        self._client = httpx2.AsyncClient(timeout=None)
        self.stopped: str | None = None
        """Why no more calls are made."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.aclose()

    async def each(self, work: Callable[[Item], Awaitable[None]], items: Iterable[Item]) -> None:
        """Work through the items in order, as many at a time as the concurrency allows."""
        waiting = iter(items)

        async def worker() -> None:
            for item in waiting:
                await work(item)

        await asyncio.gather(*(worker() for _ in range(self._settings.concurrency)))

    async def ask(self, key: str, model: Model, request: Request) -> Reply:
        """Make one call. `key` names it within the run. A failure is returned, not raised."""
        if self.stopped:
            return Reply(error=self.stopped, made=False)
        body = {**request.params, "model": model.name, "messages": request.messages}
        body = {name: value for name, value in body.items() if not name.startswith("stream")}
        if request.tools:
            body["tools"] = request.tools
        headers = {"Authorization": f"Bearer {model.key}"} if model.key else {}
        started = time.perf_counter()
        try:
            async with asyncio.timeout(self._settings.timeout_s):
                url = f"{model.base_url}/chat/completions"
                response = await self._client.post(url, json=body, headers=headers)
            completion = response.raise_for_status().json()
            choice = completion["choices"][0]
            (message,) = to_messages([choice["message"]])
        except httpx2.ConnectError:
            self.stopped = f"Cannot reach {model.base_url}"
            return Reply(error=self.stopped)
        except (httpx2.HTTPError, TimeoutError, ValueError, LookupError, TypeError) as error:
            return Reply(error=repr(error))
        return Reply(
            answer=Answer(text_of(message), message.get("tool_calls", []), choice["finish_reason"]),
            served_model=completion.get("model"),
            latency_ms=round((time.perf_counter() - started) * 1000, 1),
        )
