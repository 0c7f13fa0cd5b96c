"""One call, from its first attempt to its last."""

from __future__ import annotations

import contextlib
import json
import random
import time
from dataclasses import replace
from typing import Any

import msgspec

from swapgate_core.config.replay import ReplayConfig
from swapgate_evaluator.case import Request
from swapgate_evaluator.replay.adapt import asks_for_fewer_tokens
from swapgate_evaluator.replay.apis import Api
from swapgate_evaluator.replay.budget import Budget, Hold
from swapgate_evaluator.replay.endpoint import Endpoint
from swapgate_evaluator.replay.failures import Failure, failure_in
from swapgate_evaluator.replay.halt import Halt, HaltedError
from swapgate_evaluator.replay.prices import Usage
from swapgate_evaluator.replay.quote import LEAST_CAP, Quote, most_input_tokens
from swapgate_evaluator.replay.reply import Reply, Status, not_made
from swapgate_evaluator.replay.transport import BrokenError, UnreachableError

_RATE_LIMIT_TRIES = 12
_CLOSED_AFTER_TRIES = 7  # rate limits with no hint, from a server that has never answered
_LONGEST_WAIT_S = 300.0
_LONGEST_BACKOFF_S = 8.0
_MALFORMED = (LookupError, TypeError, AttributeError, ValueError, OverflowError)


class Call:
    def __init__(
        self,
        request: Request,
        endpoint: Endpoint,
        budget: Budget,
        halt: Halt,
        settings: ReplayConfig,
        limit_usd: float | None,
        timeout_s: float | None,
    ) -> None:
        self._request = request
        self._endpoint = endpoint
        self._budget = budget
        self._halt = halt
        self._retries = settings.retries
        self._own_timeout = timeout_s is not None
        self._timeout_s = timeout_s or settings.timeout_s
        self._limit_usd = float("inf") if limit_usd is None else limit_usd
        capped = budget.cap_usd is not None or limit_usd is not None
        price = endpoint.model.price if capped else None
        self._price = None if price is None or price.free else price
        """Set only if the spend has to be bounded."""
        self._longest = settings.max_output_tokens
        self._raised_cap = 0
        self._cost_usd: float | None = None
        self._began_at = self._sent_at = time.monotonic()
        self._faults = self._rate_limits = 0
        self._waited_s = 0.0

    async def run(self) -> Reply:
        reply = None
        try:
            async with (
                self._endpoint.after_first_bill() if self._price else contextlib.nullcontext()
            ):
                while reply is None:
                    reply = await self._attempt()
        except HaltedError:
            reply = not_made(self._halt.reason)
        return replace(reply, cost_usd=self._cost_usd)

    async def _attempt(self) -> Reply | None:
        """The call's outcome, or None if another attempt is due."""
        endpoint, adapter = self._endpoint, self._endpoint.adapter
        async with endpoint.pace.slot():
            lessons, api, dearest_usd = adapter.lessons, adapter.api, endpoint.dearest_usd
            request, own_cap = adapter.prepare(self._request)
            our_cap = min(max(endpoint.first_cap, self._raised_cap), self._longest)
            wanted = own_cap or (our_cap if self._price or api.needs_cap else None)
            quote = Quote(self._price, request, wanted, dearest_usd)
            allowed_usd = self._limit_usd - (self._cost_usd or 0)
            if quote.least_usd > allowed_usd:
                return self._over_limit()
            worst_usd = min(quote.worst_usd, allowed_usd)
            # A server that ignores the cap shows it only once the cap is lowered: too late.
            least_usd = max(quote.least_usd, min(endpoint.cheapest_usd or 0, worst_usd))
            untried = self._price is not None and endpoint.cheapest_usd is None
            async with self._budget.hold(worst_usd, least_usd, untried=untried) as hold:
                if (adapter.lessons, endpoint.dearest_usd) != (lessons, dearest_usd):
                    hold.cost_usd = 0  # the quote went stale while this call waited for money
                    return None
                cap = quote.cap_within(hold.usd)
                outcome = await self._exchange(api, request, cap, hold)
        if isinstance(outcome, Failure):
            if outcome.kind != "limited" and (
                (outcome.kind == "refused" and adapter.lessons != lessons)
                or adapter.learn(outcome.detail, request)
                or (cap != own_cap and self._lower_cap(outcome, cap))
            ):
                return None
            return await self._after(outcome)
        if cap == own_cap or not _cut_off(outcome, cap):
            if cap != own_cap:
                adapter.notes.add("set an output cap of our own; no answer that it cut is scored")
            return outcome
        if cap == wanted:
            return self._raise_cap(our_cap)
        if hold.usd >= allowed_usd:
            return self._over_limit()
        raise self._budget.exhausted(quote.worst_usd)

    async def _exchange(
        self, api: Api, request: Request, cap: int | None, hold: Hold
    ) -> Reply | Failure:
        """Send the request once, and settle what it cost."""
        endpoint = self._endpoint
        try:
            body = msgspec.json.encode(endpoint.adapter.body(request, cap))
        except _MALFORMED as error:
            hold.cost_usd = 0
            return Failure("refused", f"This API cannot carry the request: {error}")
        self._sent_at = time.monotonic()
        try:
            async with self._halt.within(self._timeout_s, may_queue=not self._own_timeout):
                response = await endpoint.transport.post(api, body)
            latency_ms = round((time.monotonic() - self._sent_at) * 1000, 1)
            decoded = _decode(response.body)
            failure = failure_in(response, decoded)
            if failure and response.status >= 300:
                hold.cost_usd = 0
                return failure
            answer = usage = None
            with contextlib.suppress(*_MALFORMED):
                answer, usage = api.read(decoded)
            # Without a bill, assume the worst: a token for each byte, either way.
            size = len(response.body)
            self._bill(hold, usage or Usage(most_input_tokens(request), min(size, cap or size)))
            if failure or answer is None:
                return failure or Failure("fault", "The reply is not a completion")
        except UnreachableError as error:
            hold.cost_usd = 0
            return Failure("unreachable", str(error))
        except BrokenError as error:
            return Failure("fault", str(error))
        except TimeoutError:
            return Failure("timeout", f"No answer within {self._timeout_s:g} s")
        finally:
            if cost := hold.usd if hold.cost_usd is None else hold.cost_usd:
                self._cost_usd = (self._cost_usd or 0) + cost
        endpoint.answered()
        if self._cost_usd is None and endpoint.model.price:
            self._cost_usd = 0.0
        return Reply(
            answer=endpoint.adapter.tidy(answer),
            served_model=str(decoded.get("model") or "") or None,
            input_tokens=usage.input_tokens if usage else None,
            output_tokens=usage.output_tokens if usage else None,
            latency_ms=latency_ms,
        )

    def _bill(self, hold: Hold, usage: Usage) -> None:
        endpoint = self._endpoint
        hold.cost_usd = price.cost(*usage) if (price := endpoint.model.price) else 0
        endpoint.cheapest_usd = min(endpoint.cheapest_usd or hold.cost_usd, hold.cost_usd)
        if self._price and hold.cost_usd > hold.usd:
            endpoint.dearest_usd = max(endpoint.dearest_usd, hold.cost_usd)

    async def _after(self, failure: Failure) -> Reply | None:
        """Stop the run, give the call up, or wait until it can be tried again."""
        endpoint, kind = self._endpoint, failure.kind
        untried = endpoint.answered_at is None
        if kind in ("key", "quota") or (kind in ("forbidden", "address") and untried):
            raise endpoint.give_up(failure)
        if kind == "refused":
            return Reply(error=failure.message)
        self._rate_limits += kind == "limited"
        self._faults += kind != "limited"
        if untried and failure.wait_s is None and self._rate_limits >= _CLOSED_AFTER_TRIES:
            raise endpoint.give_up(failure)
        tries = self._rate_limits if kind == "limited" else self._faults
        backoff_s = min(2 ** (tries - 3), _LONGEST_BACKOFF_S) * random.uniform(0.75, 1.25)
        wait_s = backoff_s if failure.wait_s is None else failure.wait_s
        self._waited_s += wait_s
        retries = min(self._retries, 1) if kind == "unreachable" and untried else self._retries
        if (
            kind not in ("timeout", "forbidden", "address")
            and self._faults <= retries
            and self._rate_limits < _RATE_LIMIT_TRIES
            and self._waited_s <= _LONGEST_WAIT_S
        ):
            if kind == "limited":
                endpoint.pace.limited(self._sent_at, failure.wait_s or 0)
            await self._halt.sleep(wait_s)
            return None
        if kind == "unreachable" or wait_s > _LONGEST_WAIT_S:
            raise endpoint.give_up(failure)
        if kind == "timeout" and self._own_timeout:  # an outcome of the task, not a server's fault
            return Reply(status="timeout", error=failure.message)
        endpoint.lost(self._began_at, failure)
        status: Status = "timeout" if kind == "timeout" else "error"
        return Reply(status=status, error=failure.message, transient=True)

    def _lower_cap(self, failure: Failure, cap: int | None) -> bool:
        """Our cap must not be why a request is refused."""
        if not (cap and cap > LEAST_CAP and asks_for_fewer_tokens(failure.detail)):
            return False
        self._longest = max(cap // 2, LEAST_CAP)
        self._endpoint.first_cap = min(self._endpoint.first_cap, self._longest)
        return True

    def _raise_cap(self, cap: int) -> Reply | None:
        if cap < self._longest:
            self._raised_cap = cap * 4
            return None
        error = f"Cut off at our cap of {cap} tokens (replay.max_output_tokens)"
        return Reply(status="withheld", error=error)

    def _over_limit(self) -> Reply:
        if self._faults and self._cost_usd:  # the server's doing, so no failure of the task
            error = f"Failed attempts used up its limit of ${self._limit_usd:g}"
            return Reply(error=error, transient=True)
        error = f"The answer does not fit in its limit of ${self._limit_usd:g}"
        return Reply(status="over-budget", error=error, transient=not self._cost_usd)


def _cut_off(reply: Reply, cap: int | None) -> bool:
    """Whether the cap ended the answer, rather than the model or the size of its context."""
    assert reply.answer
    if cap is None:
        return False
    if reply.answer.finish_reason == "length":
        return reply.output_tokens is None or reply.output_tokens >= 0.9 * cap
    return reply.output_tokens == cap


def _decode(body: bytes) -> Any:
    """None if it is not JSON. A character that the server cut in half is replaced."""
    with contextlib.suppress(ValueError, RecursionError):
        return msgspec.json.decode(body)
    with contextlib.suppress(ValueError, RecursionError):
        lenient = json.loads(body.decode(errors="replace"))
        return json.loads(json.dumps(lenient, ensure_ascii=False).encode(errors="replace"))
    return None
