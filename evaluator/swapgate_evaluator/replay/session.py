"""All the model calls of one run."""

from __future__ import annotations

import asyncio
import hashlib
import math
import time
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from typing import TypeVar

import msgspec

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_evaluator.case import Case, Request, Suite
from swapgate_evaluator.replay.budget import Budget
from swapgate_evaluator.replay.call import ModelCall
from swapgate_evaluator.replay.checkpoint import Checkpoint, Finished
from swapgate_evaluator.replay.endpoint import Endpoint
from swapgate_evaluator.replay.halt import Halt, HaltedError
from swapgate_evaluator.replay.models import Model
from swapgate_evaluator.replay.privacy import Privacy
from swapgate_evaluator.replay.reply import Reply, not_made
from swapgate_evaluator.replay.standins import StandIns
from swapgate_evaluator.replay.text import edit_answer
from swapgate_evaluator.results import ModelInfo

Item = TypeVar("Item")


class Session:
    """Calls to any number of models, under one budget and with one checkpoint.

    The answers that it returns are for scoring in memory. Pass them through `privacy.redact`
    before they are written or sent anywhere.
    """

    def __init__(self, config: Config, suite: Suite, checkpoint: Checkpoint) -> None:
        self.suite = suite
        self.privacy = Privacy(config)
        self._config = config
        self.checkpoint = checkpoint
        self._halt = Halt()
        self._budget = Budget(budget_of(config), checkpoint, self._halt)
        self._endpoints: dict[Model, Endpoint] = {}
        self._slots = asyncio.Semaphore(config.replay.concurrency)  # `each` may be nested
        self._unpriced = False
        self.oldest_answer_at: float | None = None
        """When the oldest answer taken from the checkpoint was given, in seconds since 1970."""
        self._terms = digest(config.replay.max_output_tokens)

    @property
    def stopped(self) -> str | None:
        """Why no more calls are made."""
        return self._halt.reason

    @property
    def budget_usd(self) -> float | None:
        return self._budget.cap_usd

    @property
    def spend_usd(self) -> float | None:
        """The run's spend, before any resume too. None if some answer's price is unknown."""
        return None if self._unpriced else round(self._budget.spent_usd, 10)

    @property
    def prices(self) -> str | None:
        """Where the prices came from."""
        sources = {price.source for model in self._endpoints if (price := model.price)}
        return ", ".join(sorted(sources)) or None

    def info(self, model: Model) -> ModelInfo:
        endpoint = self._endpoints.get(model)
        return ModelInfo(
            model=model.label,
            provider=model.provider,
            served=sorted(endpoint.served) if endpoint else [],
            adaptations=sorted(endpoint.adapter.notes) if endpoint else [],
        )

    def stop(self, reason: str) -> None:
        self._halt.stop(reason)

    async def each(self, work: Callable[[Item], Awaitable[None]], items: Iterable[Item]) -> None:
        """Work through the items in order, as many at a time as the concurrency allows.

        A stop skips none of them: their calls come back at once as not made.
        """
        waiting = iter(items)

        async def worker() -> None:
            for item in waiting:
                await work(item)

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(self._config.replay.concurrency):
                    workers.create_task(worker())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from errors.exceptions[0].__cause__

    async def ask(
        self,
        key: str,
        model: Model,
        request: Request,
        *,
        limit_usd: float | None = None,
        timeout_s: float | None = None,
        case: Case | None = None,
    ) -> Reply:
        """Make one call, unless the checkpoint has it. A failure is returned, not raised.

        `key` names it within the run. `case` is the one that the call is for: it says which
        pseudonyms the answer may hold, and lets erasure find the answer in the checkpoint.
        """
        endpoint = self._endpoint(model)
        call = digest(key, fingerprint(model), request, limit_usd)
        if stored := self._stored(call):
            endpoint.adapter.notes.update(stored.adaptations)
        elif model.stored_only:
            return not_made("There is no stored answer")
        elif self.stopped:
            return not_made(self.stopped)
        else:
            stand_ins = StandIns(request, case)
            pending = ModelCall(
                stand_ins.request,
                endpoint,
                self._budget,
                self._halt,
                self._config.replay,
                limit_usd,
                timeout_s,
                case.recorded if case else None,
            )
            async with self._slots:
                reply = await pending.run()
            if reply.answer:
                reply = replace(reply, answer=edit_answer(reply.answer, stand_ins.restore))
            stored = self._store(call, reply, sorted(endpoint.adapter.notes), case)
        if stored.reply.served_model:
            endpoint.served.add(stored.reply.served_model)
        return self._for_scoring(stored, request, case)

    async def pay(
        self,
        key: str,
        worst_usd: float,
        work: Callable[[], Awaitable[Reply]],
        *,
        case: Case | None = None,
    ) -> Reply:
        """Budget and checkpoint work that something else does, such as an agent system.

        `work()` starts once `worst_usd` is reserved, and must not itself call `ask` or `pay`.
        A reply with no cost is charged `worst_usd`. Its checkpoint is found by `key` alone, so
        put whatever the outcome depends on into that.
        """
        call, request = digest(key), case.request if case else None
        if stored := self._stored(call):
            return self._for_scoring(stored, request, case)
        try:
            async with self._budget.hold(worst_usd) as hold, self._halt.within(None):
                reply = await work()
                hold.cost_usd = reply.cost_usd
        except HaltedError:
            return not_made(self.stopped)
        if reply.cost_usd is None and worst_usd:
            reply = replace(reply, cost_usd=worst_usd)
        return self._for_scoring(self._store(call, reply, [], case), request, case)

    async def close(self) -> None:
        for endpoint in self._endpoints.values():
            await endpoint.transport.close()

    def _store(
        self, call: str, reply: Reply, adaptations: list[str], case: Case | None
    ) -> Finished:
        """Checkpoint a reply, redacted. If that changes the answer, an encrypted copy goes with it.

        A resumed run then scores the very same text, and so reaches the same verdict.
        """
        if reply.status != "not-made":
            reply = self.privacy.without_keys(reply)
        terms = self._terms if reply.status == "withheld" else ""
        events = list(case.events) if case else []
        line = Finished(call, reply, adaptations, terms, time.time(), events)
        if reply.answer and (redacted := self.privacy.redact(reply.answer)) != reply.answer:
            line.reply = replace(reply, answer=redacted)
            line.encrypted = self.privacy.encrypt(reply.answer)
        self.checkpoint.record(line)
        return line

    def _stored(self, call: str) -> Finished | None:
        """The checkpoint's reply, unless the call is to be made again.

        That is so if the answer was cut off under another token limit, or cannot be decrypted.
        """
        stored = self.checkpoint.finished.get(call)
        if stored is None or stored.reply.transient or stored.terms not in ("", self._terms):
            return None
        if stored.encrypted and not self.privacy.decrypt(stored.encrypted):
            return None
        at = min(stored.at or math.inf, self.checkpoint.modified_at)
        self.oldest_answer_at = min(at, self.oldest_answer_at or at)
        return stored

    def _for_scoring(self, stored: Finished, request: Request | None, case: Case | None) -> Reply:
        """New and resumed replies both come this way, so they cannot be scored differently."""
        reply = stored.reply
        self._unpriced |= reply.answer is not None and reply.cost_usd is None
        if not stored.encrypted:
            return reply
        reply = replace(reply, answer=self.privacy.decrypt(stored.encrypted))
        return self.privacy.comparable(reply, request, case)

    def _endpoint(self, model: Model) -> Endpoint:
        if (endpoint := self._endpoints.get(model)) is None:
            require_usable(model, self._config)
            self.privacy.guard(model)
            endpoint = self._endpoints[model] = Endpoint(
                model, self._config.replay.concurrency, self._halt, self.privacy.message
            )
        return endpoint


def budget_of(config: Config) -> float | None:
    return None if config.budget_usd == "none" else config.budget_usd


def require_usable(model: Model, config: Config) -> None:
    if model.stored_only:
        return
    model.require_credentials()
    if budget_of(config) is not None and model.price is None:
        title = model.label if model.label in config.models else model.name
        raise UsageError(
            f"The price of {model.name} is unknown, so the budget cannot be kept",
            f'Set input_price and output_price under [models."{title}"] in swapgate.toml (dollars '
            "a million tokens; 0 for a free model), or pass --budget none.",
        )


def fingerprint(model: Model) -> tuple[object, ...]:
    """What its answers depend on. Keys and prices are free to change."""
    headers = [model.public_headers] if model.public_headers else []
    return model.name, model.base_url, model.api, model.params, *headers


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:32]
