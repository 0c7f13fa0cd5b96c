"""A run for an agent: charged in advance, marked as a trial, and stopped if cancelled."""

from __future__ import annotations

import asyncio
import math
import shutil
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

import anyio

from swapgate.mcp_server.allowance import Allowance, Charge
from swapgate.mcp_server.project import unfit
from swapgate_core.config import Config
from swapgate_core.config.harness import EvalConfig
from swapgate_core.errors import SuiteError
from swapgate_evaluator.compare import compare
from swapgate_evaluator.plan import plan
from swapgate_evaluator.receipt.issue import Issued
from swapgate_evaluator.receipt.model import Receipt
from swapgate_evaluator.replay import RunOptions

Reporter = Callable[[float, float | None, str], Awaitable[None]]

_REPORT_EVERY_S = 0.25


async def run_trial(
    config: Config,
    suite: Path,
    baseline: str,
    candidate: str | Sequence[str],
    budget_usd: float | None,
    report: Reporter,
) -> Receipt:
    """A list of candidates makes it a plan."""
    stop = asyncio.Event()
    steps: list[tuple[int, int | None, str]] = []  # the newest, until it is reported

    def progress(step: str, done: int, total: int | None) -> None:
        steps[:] = [(done, total, step)]

    with Allowance(config).reserve(budget_usd) as charge:
        config = _confined(config, charge.usd)
        shutil.rmtree(config.data.checkpoints, ignore_errors=True)
        options = RunOptions(interrupt=stop)
        # A task of its own outlives a cancellation, and so can settle its bill and sign.
        run = asyncio.create_task(
            compare(config, suite, baseline, candidate, progress=progress, options=options)
            if isinstance(candidate, str)
            else plan(config, suite, baseline, candidate, progress=progress, options=options)
        )
        try:
            while not run.done():
                await asyncio.wait([run], timeout=_REPORT_EVERY_S)
                if steps:
                    await report(*steps.pop())
        finally:
            stop.set()
            with anyio.CancelScope(shield=True):
                await asyncio.wait([run])
            _settle(config, charge, run)
    try:
        return run.result().receipt
    except SuiteError as error:  # the file has changed since it was checked
        raise unfit(error, suite) from None


def _confined(config: Config, budget_usd: float) -> Config:
    """With no tools, swarm or oracle's command, there is nothing that a catalog could start."""
    limits = {
        "budget_usd": "none" if math.isinf(budget_usd) else budget_usd,
        "trial": True,
        "run_group": "mcp",
        "eval": EvalConfig(),
        "oracles": {name: oracle for name, oracle in config.oracles.items() if oracle.database},
    }
    return config.model_copy(update=limits)


def _settle(config: Config, charge: Charge, run: asyncio.Task[Issued]) -> None:
    """Where the spend is unknown, the whole budget stays charged."""
    if not run.cancelled() and run.exception() is None:
        if (spent := run.result().receipt.spend_usd) is not None:
            charge.usd = spent
    elif not config.data.checkpoints.exists():  # which is opened before the first call
        charge.usd = 0
