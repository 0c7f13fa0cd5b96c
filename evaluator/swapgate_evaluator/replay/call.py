"""One call, from its first attempt to its last."""

from __future__ import annotations

import random
import time
from dataclasses import replace

from swapgate_core.config.replay import ReplayConfig
from swapgate_evaluator.case import Answer, Request
from swapgate_evaluator.replay import caps
from swapgate_evaluator.replay.apis import Completion
from swapgate_evaluator.replay.budget import Budget, Hold, TooExpensiveError
from swapgate_evaluator.replay.endpoint import Endpoint
from swapgate_evaluator.replay.exchange import Exchange, cannot_carry
from swapgate_evaluator.replay.failures import Failure
from swapgate_evaluator.replay.halt import Halt, HaltedError
from swapgate_evaluator.replay.quote import Quote
from swapgate_evaluator.replay.reply import Reply, Status, not_made
from swapgate_evaluator.replay.stream import MALFORMED
from swapgate_evaluator.results import OWN_CAP

_RATE_LIMIT_TRIES = 12
_CLOSED_AFTER_TRIES = 7  # rate limits with no hint, from a server that has never answered
_LONGEST_WAIT_S = 300.0
_LONGEST_BACKOFF_S = 8.0


class ModelCall:
    """`limit_usd` and `timeout_s` are a task's own limits. `recorded` is production's answer."""

    def __init__(
        self,
        request: Request,
        endpoint: Endpoint,
        budget: Budget,
        halt: Halt,
        settings: ReplayConfig,
        limit_usd: float | None,
        timeout_s: float | None,
        recorded: Answer | None = None,
    ) -> None:
        self._request = request
        self._recorded = recorded
        self._endpoint = endpoint
        self._budget = budget
        self._halt = halt
        self._retries = settings.retries
        self._own_timeout = timeout_s is not None
        self._timeout_s = timeout_s or settings.timeout_s
        self._limit_usd = float("inf") if limit_usd is None else limit_usd
        capped = budget.cap_usd is not None or limit_usd is not None
        self._bounded = capped and (price := endpoint.model.price) is not None and not price.free
        self._cap = caps.OutputCap(
            endpoint.limits, settings.max_output_tokens, as_recorded=endpoint.model.baseline
        )
        self._cost_usd: float | None = None
        self._began_at = time.monotonic()
        self._faults = self._rate_limits = 0
        self._waited_s = 0.0

    async def run(self) -> Reply:
        reply = None
        try:
            while reply is None:
                reply = await self._attempt()
        except HaltedError:
            reply = not_made(self._halt.reason)
        except TooExpensiveError as error:
            reply = not_made(str(error))
        return reply if self._cost_usd is None else replace(reply, cost_usd=self._cost_usd)

    async def _attempt(self) -> Reply | None:
        """The call's outcome, or None if another attempt is due."""
        endpoint, adapter, bills = self._endpoint, self._endpoint.adapter, self._endpoint.bills
        async with endpoint.pace.slot():
            revision, overrun_usd, cheapest_usd = (
                adapter.revision,
                bills.overrun_usd,
                bills.cheapest_usd,
            )
            try:
                request, own_cap = adapter.prepare(self._request)
            except MALFORMED as error:
                return Reply(error=cannot_carry(error).message)
            wanted = self._cap.wanted(
                request, own_cap, needed=self._bounded or adapter.api.needs_cap
            )
            price = endpoint.model.price_for(request.params) if self._bounded else None
            quote = Quote(price, request, wanted, caps.LEAST_CAP + caps.thinking_budget(request))
            allowed_usd = self._limit_usd - (self._cost_usd or 0)
            if max(quote.least_usd, overrun_usd) > allowed_usd:
                return self._over_limit()
            worst_usd = min(max(quote.worst_usd, overrun_usd), allowed_usd)
            # No cap is lowered to fit less than an earlier bill, since the server may ignore it.
            least_usd = max(quote.least_usd, overrun_usd, min(cheapest_usd or 0, worst_usd))
            skippable = bills.is_outlier(quote)
            async with self._budget.hold(
                worst_usd, least_usd, risk_usd=lambda: bills.risk_usd(quote), skippable=skippable
            ) as hold:
                first_bill = cheapest_usd is None and bills.cheapest_usd is not None
                if first_bill or (adapter.revision, bills.overrun_usd) != (
                    revision,
                    overrun_usd,
                ):
                    hold.cost_usd = 0  # the quote went stale while this call waited for money
                    return None
                exchange = Exchange(endpoint, request, quote.cap_within(hold.usd), self._bounded)
                outcome = await self._paid(exchange, quote, hold)
        if isinstance(outcome, Failure):
            adapted = self._adapt(outcome, exchange, own_cap, adapter.revision != revision)
            return None if adapted else await self._after(outcome, exchange.sent_at)
        endpoint.answered()
        completion = adapter.restore(outcome, self._request, request, self._recorded)
        if (cap := exchange.cap) is None:
            return _reply(completion, exchange)
        if final := self._fairly_capped(completion, cap, own_cap, wanted):
            return _reply(final, exchange)
        if cap == wanted:
            return None if self._cap.grow(cap, own_cap) else _cut_off_by_us(cap, own_cap)
        if hold.usd >= allowed_usd:
            return self._over_limit()
        raise self._budget.exhausted(quote.worst_usd, skippable=skippable)

    async def _paid(self, exchange: Exchange, quote: Quote, hold: Hold) -> Completion | Failure:
        """Run the exchange and settle its hold. With no bill, the whole hold counts as spent."""
        endpoint = self._endpoint
        try:
            outcome = await exchange.run(self._halt, self._timeout_s, wall_clock=self._own_timeout)
            if isinstance(outcome, Failure) and outcome.free:
                hold.cost_usd = 0
            elif exchange.billed and (price := endpoint.model.price_for(exchange.request.params)):
                hold.cost_usd = price.bill(exchange.billed)
                self._cost_usd = self._cost_usd or 0.0
                if self._bounded:
                    endpoint.bills.add(
                        hold.cost_usd,
                        quote,
                        hold.usd,
                        at_cap=exchange.billed.output_tokens == exchange.cap,
                        streams=exchange.streamed and endpoint.adapter.can_stream,
                    )
            return outcome
        finally:
            if cost := hold.usd if hold.cost_usd is None else hold.cost_usd:
                self._cost_usd = (self._cost_usd or 0) + cost

    def _adapt(self, failure: Failure, sent: Exchange, own_cap: int | None, outdated: bool) -> bool:
        """Whether to try again at once, with a request that the failure has changed."""
        if not failure.detail or failure.kind not in ("refused", "forbidden", "address", "fault"):
            return False
        stream_refused = sent.asked_for_stream and not sent.streamed
        return (
            (outdated and failure.kind != "fault")
            or self._cap.shrink(failure.detail, sent.cap, own_cap)
            or self._endpoint.adapter.learn(
                failure.detail, self._request, sent.request, streamed=stream_refused
            )
        )

    def _fairly_capped(
        self, completion: Completion, cap: int, own_cap: int | None, wanted: int | None
    ) -> Completion | None:
        """The answer as the application would get it. None if it needs more room."""
        cut_off = caps.cut_off(completion, cap)
        if cap == own_cap and not (cut_off and caps.has_reasoned(completion)):
            return completion
        if own_cap and caps.answer_tokens(completion) > own_cap:  # the room was only for reasoning
            return completion._replace(answer=replace(completion.answer, finish_reason="length"))
        if cut_off:
            return None
        notes = self._endpoint.adapter.notes
        if own_cap is None or cap != wanted:
            notes.add(OWN_CAP)
        elif cap < own_cap:
            notes.add("lowered the output cap to what the model accepts")
        elif completion.usage is None or completion.usage.output_tokens > own_cap:
            notes.add("raised the output cap, which reasoning had spent; the application must too")
        return completion

    async def _after(self, failure: Failure, sent_at: float) -> Reply | None:
        """Stop the run, give the call up, or wait until it can be tried again."""
        endpoint, kind = self._endpoint, failure.kind
        never_answered = endpoint.answered_at is None
        if kind in ("key", "quota") or (kind in ("forbidden", "address") and never_answered):
            raise endpoint.give_up(failure)
        if kind == "refused":
            return Reply(error=failure.message)
        self._rate_limits += kind == "limited"
        self._faults += kind != "limited"
        if never_answered and failure.wait_s is None and self._rate_limits >= _CLOSED_AFTER_TRIES:
            raise endpoint.give_up(failure)
        tries = self._rate_limits if kind == "limited" else self._faults
        backoff_s = min(2 ** (tries - 3), _LONGEST_BACKOFF_S) * random.uniform(0.75, 1.25)
        wait_s = backoff_s if failure.wait_s is None else failure.wait_s
        self._waited_s += wait_s
        retries = (
            min(self._retries, 1) if kind == "unreachable" and never_answered else self._retries
        )
        if (
            kind not in ("timeout", "forbidden", "address")
            and self._faults <= retries
            and self._rate_limits < _RATE_LIMIT_TRIES
            and self._waited_s <= _LONGEST_WAIT_S
        ):
            if kind == "limited":
                endpoint.pace.limited(sent_at, failure.wait_s or 0)
            await self._halt.sleep(wait_s)
            return None
        if kind == "unreachable" or wait_s > _LONGEST_WAIT_S:
            raise endpoint.give_up(failure)
        if kind == "timeout" and self._own_timeout:  # an outcome of the task, not a server's fault
            return Reply(status="timeout", error=failure.message)
        endpoint.lost(self._began_at, failure)
        status: Status = "timeout" if kind == "timeout" else "error"
        return Reply(status=status, error=failure.message, transient=True)

    def _over_limit(self) -> Reply:
        if self._faults and self._cost_usd:  # the server's doing, so no failure of the task
            error = f"Failed attempts used up its limit of ${self._limit_usd:g}"
            return Reply(error=error, transient=True)
        error = f"The answer does not fit in its limit of ${self._limit_usd:g}"
        return Reply(status="over-budget", error=error, transient=not self._cost_usd)


def _reply(completion: Completion, exchange: Exchange) -> Reply:
    usage = completion.usage
    return Reply(
        answer=completion.answer,
        served_model=str(completion.served_model or "") or None,
        input_tokens=usage.input_tokens if usage else None,
        output_tokens=usage.output_tokens if usage else None,
        latency_ms=exchange.latency_ms,
        first_token_ms=exchange.first_token_ms,
    )


def _cut_off_by_us(cap: int, own_cap: int | None) -> Reply:
    if own_cap and cap < own_cap:
        return Reply(status="withheld", error=f"Cut off at {cap} tokens, all that the model allows")
    what = "Reasoning did not end within" if own_cap else "Cut off at"
    error = f"{what} our cap of {cap} tokens (replay.max_output_tokens)"
    return Reply(status="withheld", error=error)
