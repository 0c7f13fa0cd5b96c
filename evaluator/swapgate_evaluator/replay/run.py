"""Opening a session for a run."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_evaluator.case import Suite
from swapgate_evaluator.replay.checkpoint import VERSION, Checkpoint, Header, open_checkpoint
from swapgate_evaluator.replay.models import Model
from swapgate_evaluator.replay.session import Session, digest, fingerprint, require_usable

_IDLE_S = 0.003


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    resume: bool = False
    interrupt: asyncio.Event | None = None  # once set, the run stops and still gets its receipt
    notify: Callable[[str], None] = lambda text: None  # told what a resume found


@contextlib.asynccontextmanager
async def open_session(
    config: Config,
    suite: Suite,
    models: Sequence[Model],
    judge_model: Model | None = None,
    options: RunOptions | None = None,
    *,
    identity: str = "",
) -> AsyncIterator[Session]:
    """Refuse a run that lacks a key or a price, then open its checkpoint.

    The checkpoint is found by the suite's name, the models' labels and `identity`, which names
    anything else under test, such as an agent. The judge is no part of that, so a resumed run
    can judge the same answers another way.
    """
    options = options or RunOptions()
    for model in filter(None, [*models, judge_model]):
        require_usable(model, config)
    name = digest(identity, suite.name, [model.label for model in models])
    path = config.data.create().checkpoints / f"{name}.jsonl"
    if any(model.stored_only for model in models) and not path.exists():
        raise UsageError("This suite has no stored answers from these models", "Replay it first.")
    header = Header(VERSION, suite.hash, [digest(fingerprint(model)) for model in models])
    with open_checkpoint(path, header, resume=options.resume) as checkpoint:
        if options.resume:
            options.notify(_resuming(checkpoint, header))
        session = Session(config, suite, checkpoint)
        chores = [session.privacy.load, lambda: [model.price for model in models]]
        helpers = [
            asyncio.create_task(_stop_on(options.interrupt or asyncio.Event(), session)),
            asyncio.create_task(_when_idle(chores)),
        ]
        try:
            yield session
        finally:
            for helper in helpers:
                helper.cancel()
            await session.close()


async def _stop_on(interrupt: asyncio.Event, session: Session) -> None:
    await interrupt.wait()
    session.stop("The run was interrupted. Add --resume to finish it.")


async def _when_idle(chores: Sequence[Callable[[], object]]) -> None:
    """Load what the first answers will need while they are being waited for."""
    clock = asyncio.get_running_loop().time
    for chore in chores:
        late = True
        while late:
            due = clock() + _IDLE_S
            await asyncio.sleep(_IDLE_S)
            late = clock() > due + _IDLE_S
        chore()


def _resuming(checkpoint: Checkpoint, now: Header) -> str:
    if (then := checkpoint.header) is None:
        return "This suite has no checkpoint for these models, so the run starts afresh."
    text = f"Resuming from {len(checkpoint.finished)} calls that cost ${checkpoint.spent_usd:.4f}."
    if then.suite != now.suite:
        text += " The suite has changed: only answers to unchanged requests are kept."
    if then.models != now.models:
        text += " A model's settings have changed: its answers are not kept."
    return text
