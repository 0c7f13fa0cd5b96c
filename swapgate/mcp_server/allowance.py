"""What agents may still spend. It is kept on disk, so a new server or a kill does not reset it."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import msgspec

from swapgate_core.config import Config
from swapgate_core.errors import ForbiddenError
from swapgate_core.files import exclusive
from swapgate_core.versioned import Versioned, read_versioned, write_versioned

VERSION = 1
_WINDOW = timedelta(hours=24)


class Charge(msgspec.Struct):
    at: datetime
    usd: float  # the run's whole budget, until its real spend is known


class _Charges(Versioned):
    charges: list[Charge]


class Allowance:
    """Amounts are in dollars, and infinite where the config says "none"."""

    def __init__(self, config: Config) -> None:
        self._data = config.data
        self._path = config.data_dir / "mcp" / "spend.json"
        daily = config.mcp.daily_budget_usd
        self.per_run = _dollars(config.budget_usd)
        self._daily = self.per_run if daily is None else _dollars(daily)

    def next_run(self) -> float:
        """The most that a run may spend now."""
        left = self._daily - sum(charge.usd for charge in self._recent())
        return min(self.per_run, max(round(left, 10), 0))

    @contextlib.contextmanager
    def reserve(self, asked: float | None) -> Iterator[Charge]:
        """Charge a run's budget before it starts. The caller lowers `usd` to what it spent.

        One run holds a reservation at a time, over all processes.
        """
        self._data.create()
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(exclusive(self._path.with_suffix(".lock")))
            except BlockingIOError:
                raise ForbiddenError(
                    "Another comparison is running", "Wait for it to end."
                ) from None
            earlier, charge = self._recent(), Charge(datetime.now(UTC), self._grant(asked))
            self._save(earlier, charge)
            stack.callback(self._save, earlier, charge)
            yield charge

    def _grant(self, asked: float | None) -> float:
        most = self.next_run()
        remedy = "Only a person can raise budget_usd or mcp.daily_budget_usd in the config."
        if most == 0 < self.per_run:
            raise ForbiddenError(f"The ${self._daily:g} for these 24 hours is spent", remedy)
        if asked is not None and not asked <= most:
            raise ForbiddenError(f"The budget can be at most ${most:g} now", remedy)
        return most if asked is None else asked

    def _recent(self) -> list[Charge]:
        kept = read_versioned(self._path, _Charges, VERSION, "A person must restore or delete it.")
        start = datetime.now(UTC) - _WINDOW
        return [charge for charge in kept.charges if charge.at > start] if kept else []

    def _save(self, earlier: list[Charge], charge: Charge) -> None:
        own = [charge] if 0 < charge.usd < math.inf else []
        write_versioned(self._path, _Charges(VERSION, earlier + own))


def _dollars(setting: float | str) -> float:
    return math.inf if setting == "none" else float(setting)
