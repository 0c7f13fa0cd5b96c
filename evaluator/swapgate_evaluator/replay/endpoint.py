"""What a run knows about one model's server."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable

from swapgate_evaluator.replay.adapt import Adapter
from swapgate_evaluator.replay.failures import Failure
from swapgate_evaluator.replay.halt import Halt, HaltedError
from swapgate_evaluator.replay.models import Model
from swapgate_evaluator.replay.pace import Pace
from swapgate_evaluator.replay.quote import FIRST_CAP
from swapgate_evaluator.replay.transport import Transport

_DEAD_AFTER_CALLS = 5
_FIRST_BILL_WAIT_S = 10.0


class Endpoint:
    def __init__(
        self, model: Model, concurrency: int, halt: Halt, clean: Callable[[str], str]
    ) -> None:
        self.model = model
        self.adapter = Adapter(model)
        self.transport = Transport(model)
        self.pace = Pace(concurrency, halt)
        self.served: set[str] = set()
        self.dearest_usd = 0.0
        """The largest bill that broke its worst case, as when a server ignores the cap."""
        self.cheapest_usd: float | None = None
        """The smallest bill so far. No call is squeezed into less by lowering its cap."""
        self.first_cap = FIRST_CAP
        self.answered_at: float | None = None
        self._halt = halt
        self._clean = clean
        self._lost_calls = 0
        self._first_call: asyncio.Event | None = None

    @contextlib.asynccontextmanager
    async def after_first_bill(self) -> AsyncIterator[None]:
        """Let one call go alone, to see how the server bills before many are in flight."""
        if self._first_call is None:
            self._first_call = asyncio.Event()
            try:
                yield
            finally:
                self._first_call.set()
            return
        if not self._first_call.is_set():
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._first_call.wait(), _FIRST_BILL_WAIT_S)
            self._first_call.set()
        yield

    def answered(self) -> None:
        self.answered_at, self._lost_calls = time.monotonic(), 0
        self.pace.succeeded()

    def lost(self, began_at: float, failure: Failure) -> None:
        """Count a call that was given up. One that others overtook shows no dead server."""
        if began_at > (self.answered_at or 0):
            self._lost_calls += 1
            if self._lost_calls >= _DEAD_AFTER_CALLS:
                raise self.give_up(failure)

    def give_up(self, failure: Failure) -> HaltedError:
        model = self.model
        key = f"Check {model.key_env}" if model.key else "Set api_key_env under [models] for it"
        problem, remedy = {
            "key": ("refused the key" if model.key else "wants a key", key),
            "forbidden": ("is not open to this caller", key),
            "quota": ("is out of quota or credit", "Add some"),
            "address": ("is not served there", f"Check the model's name and {model.base_url}"),
            "unreachable": ("cannot be reached", f"Check that {model.base_url} is up"),
            "limited": ("stays rate-limited", "Wait or check its quota"),
            "timeout": ("keeps timing out", "Lower --concurrency or raise replay.timeout_s"),
        }.get(failure.kind, ("keeps failing", f"Check the server at {model.base_url}"))
        cause = self._clean(failure.message)
        return self._halt.stop(f"{model.label} {problem} ({cause}). {remedy}, then add --resume.")
