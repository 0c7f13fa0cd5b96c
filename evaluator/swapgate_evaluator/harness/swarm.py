"""Handing a task to the team's own agent system, as a command or over HTTP."""

from __future__ import annotations

import asyncio
import os
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any

import httpx2
import msgspec

from swapgate_core.chat import tool_call
from swapgate_core.config.harness import SwarmConfig
from swapgate_core.errors import InputError, TooLargeError
from swapgate_core.escape import one_line
from swapgate_core.web import is_loopback
from swapgate_evaluator.case import Answer
from swapgate_evaluator.catalog import Task
from swapgate_evaluator.checks.reading.words import last_message
from swapgate_evaluator.harness.process import run_command
from swapgate_evaluator.replay import Model, Reply, Session
from swapgate_evaluator.replay.reply import not_made
from swapgate_evaluator.replay.session import digest, fingerprint

VERSION = 1
MAX_REPLY_BYTES = 16 * 2**20
INHERITED = ("PATH", "HOME", "USER", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "VIRTUAL_ENV")
"""What a command needs in order to start. Anything else might be a key."""

_SHORTEST_SECRET = 8


class _Outcome(msgspec.Struct):
    output: str
    cost_usd: Annotated[float, msgspec.Meta(ge=0)] | None = None
    tools_used: list[str] = []


class _NotStartedError(InputError):
    """The swarm never got the task, so nothing is owed."""


async def run_swarm(
    settings: SwarmConfig, session: Session, key: str, model: Model, task: Task
) -> Reply:
    if not (settings.command or settings.url):
        return not_made("no swarm is set up: give command or url under [eval.swarm] in the config")
    budget_usd = settings.budget_usd if task.budget_usd is None else task.budget_usd
    timeout_s = task.timeout_s or settings.timeout_s
    swarm = _Swarm(settings, budget_usd, timeout_s)
    order = swarm.order(task, model)
    asked = task.request, task.template, budget_usd, timeout_s
    key = f"{key}/{digest(settings.command, settings.url, fingerprint(model), asked)}"

    async def work() -> Reply:
        return not_made("There is no stored answer") if model.stored_only else await swarm.do(order)

    return await session.pay(key, 0 if model.stored_only else budget_usd, work, case=task)


class _Swarm:
    def __init__(self, settings: SwarmConfig, budget_usd: float, timeout_s: float) -> None:
        self._settings, self._budget_usd, self._timeout_s = settings, budget_usd, timeout_s
        self._given = _variables([*settings.pass_env, *filter(None, [settings.api_key_env])])

    def order(self, task: Task, model: Model) -> bytes:
        """What the swarm is told: neither how it will be scored, nor any key."""
        price = model.price
        order: dict[str, Any] = {
            "version": VERSION,
            "id": task.id,
            "layer": task.template,
            "description": last_message(task.request),
            "budget_usd": self._budget_usd,
            "timeout_s": self._timeout_s,
            "model": model.name,
            "base_url": model.base_url,
            "usd_per_million_tokens": price and {"input": price.input, "output": price.output},
        }
        return msgspec.json.encode(order) + b"\n"

    async def do(self, order: bytes) -> Reply:
        """A reply without a cost is charged the whole budget."""
        started = time.monotonic()
        try:
            async with asyncio.timeout(self._timeout_s):
                printed = await (self._post if self._settings.url else self._run)(order)
            reply = self._reply(self._outcome(printed))
        except TimeoutError:
            reply = Reply(status="timeout", error=f"no answer within {self._timeout_s:g} s")
        except InputError as error:
            cost_usd = 0 if isinstance(error, _NotStartedError) else None
            reply = Reply(error=f"the swarm failed: {error}", transient=True, cost_usd=cost_usd)
        return replace(reply, latency_ms=round((time.monotonic() - started) * 1000, 1))

    def _reply(self, outcome: _Outcome) -> Reply:
        if outcome.cost_usd is not None and round(outcome.cost_usd - self._budget_usd, 9) > 0:
            error = f"spent ${outcome.cost_usd:g} of a ${self._budget_usd:g} budget"
            return Reply(status="over-budget", error=error, cost_usd=outcome.cost_usd)
        calls = [tool_call(None, name, None) for name in outcome.tools_used]
        answer = Answer(self._without_secrets(outcome.output), calls)
        return Reply(answer=answer, cost_usd=outcome.cost_usd)

    def _outcome(self, printed: bytes) -> _Outcome:
        """The object that ends the text. Agent frameworks print their progress before it."""
        text = printed.decode("utf-8-sig", errors="replace")
        try:
            return msgspec.json.decode(text[text.rfind("\n{") + 1 :], type=_Outcome)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"its reply is not JSON with output and cost_usd ({error}): {self._tail(printed)}"
            ) from error

    async def _run(self, order: bytes) -> bytes:
        command, env = self._settings.command or [], _variables(INHERITED) | self._given
        try:
            code, stdout, stderr = await run_command(
                command, order, cwd=self._settings.cwd, env=env, most=MAX_REPLY_BYTES
            )
        except OSError as error:
            raise _NotStartedError(f"it cannot be started: {error}") from error
        if code:
            raise InputError(f"it exited with code {code}: {self._tail(stderr)}")
        return stdout

    async def _post(self, order: bytes) -> bytes:
        headers, body = {"content-type": "application/json"}, bytearray()
        if variable := self._settings.api_key_env:
            if not (token := self._given.get(variable, "").strip()):
                raise _NotStartedError(f"its token {variable} is not set")
            headers["authorization"] = f"Bearer {token}"
        try:
            url = httpx2.URL(self._settings.url or "")
            async with (
                httpx2.AsyncClient(timeout=None, trust_env=not is_loopback(url.host)) as client,
                client.stream("POST", url, content=order, headers=headers) as response,
            ):
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise TooLargeError(f"it sent more than {MAX_REPLY_BYTES >> 20} MiB")
        except (httpx2.ConnectError, httpx2.InvalidURL, UnicodeEncodeError) as error:
            raise _NotStartedError(f"it cannot be reached: {error}") from error
        except httpx2.HTTPError as error:
            raise InputError(f"the connection broke ({type(error).__name__})") from error
        if not response.is_success:
            kind = InputError if response.is_server_error else _NotStartedError
            raise kind(f"it answered HTTP {response.status_code}: {self._tail(bytes(body))}")
        return bytes(body)

    def _tail(self, printed: bytes) -> str:
        text = self._without_secrets(printed.decode(errors="replace"))
        return one_line(text.rstrip()[-300:], 300)

    def _without_secrets(self, text: str) -> str:
        for name, value in self._given.items():
            if len(value.strip()) >= _SHORTEST_SECRET:
                text = text.replace(value.strip(), f"[{name}]")
        return text


def _variables(names: Iterable[str]) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}
