"""The public Python functions. Each does what its command does, and returns instead of printing.

Without `config`, each reads the settings as the command would.
"""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import msgspec

from swapgate.retention import expire_copies
from swapgate_core.config import Config as Config
from swapgate_core.config import load
from swapgate_core.errors import UsageError
from swapgate_core.files import write_atomic
from swapgate_core.history import UnfinishedRunError as UnfinishedRunError
from swapgate_core.progress import Progress, silent
from swapgate_core.times import parse_duration
from swapgate_evaluator.copy_list import remember
from swapgate_evaluator.latest import StaleReceiptError as StaleReceiptError
from swapgate_evaluator.latest import Wanted, find_latest
from swapgate_evaluator.outputs import clear_outputs
from swapgate_evaluator.receipt.keys import Key, trusted_keys
from swapgate_evaluator.receipt.model import Receipt as Receipt

if TYPE_CHECKING:
    from swapgate_daemon.receive.capture import Captured
    from swapgate_evaluator.cluster.usage import Overview
    from swapgate_evaluator.compare import Scope
    from swapgate_evaluator.evaluate import Evaluation
    from swapgate_evaluator.receipt.issue import Issued
    from swapgate_evaluator.replay import RunOptions
    from swapgate_evaluator.suite.model import Approval, SuiteFile

File = str | os.PathLike[str]
Age = str | timedelta
Budget = float | Literal["none"]
_Done = TypeVar("_Done")


def load_config(path: File | None = None, **settings: Any) -> Config:
    """Read the config file and variables, then lay `settings`, nested like the file, on top."""
    return load.load_config(_optional(path), **settings)


def capture(
    source: str,
    *paths: File,
    config: Config | None = None,
    progress: Progress = silent,
) -> Captured:
    """Redact and store log files or folders. Importing one twice changes nothing."""
    from swapgate_daemon.receive.capture import capture as run

    config = _settings(config)
    captured = run(config, source, [Path(path) for path in paths], progress)
    expire_copies(config)
    captured.check(source)
    return captured


def query(
    sql: str, parameters: Sequence[object] = (), *, config: Config | None = None
) -> list[dict[str, Any]]:
    """Run DuckDB SQL over the store. Each `?` takes one of `parameters`. JSON comes decoded."""
    import duckdb

    from swapgate_core.store.reader import connect

    with connect(_settings(config)) as database:
        try:
            rows = database.execute(sql, parameters).fetchall()
        except duckdb.Error as error:
            raise UsageError(str(error)) from error
        columns = [(name, str(kind) == "JSON") for name, kind, *_ in database.description]
    return [
        {
            name: msgspec.json.decode(value) if is_json and value else value
            for (name, is_json), value in zip(columns, row, strict=True)
        }
        for row in rows
    ]


def clusters(
    *,
    since: Age | None = None,
    where: str | None = None,
    topics: int | None = None,
    config: Config | None = None,
    progress: Progress = silent,
) -> Overview:
    """Traffic by prompt, with shares of calls and spend."""
    from swapgate_evaluator.cluster.usage import traffic_overview

    if topics is not None and topics < 1:
        raise UsageError("topics must be 1 or more.")
    age = _age(since) if since else None
    return traffic_overview(
        _settings(config), since=age, where=where, topics=topics, progress=progress
    )


def build_suite(
    out: File,
    *,
    cases: int | Literal["all"] | None = None,
    since: Age | None = None,
    where: str | None = None,
    config: Config | None = None,
    progress: Progress = silent,
) -> SuiteFile:
    """Draft a pending suite, named after its file."""
    from swapgate_evaluator import draft

    config, age = _settings(config, draft={"cases": cases}), _age(since) if since else None
    return draft.build_suite(config, Path(out), since=age, where=where, progress=progress)


def approve(suite: File, *, by: str) -> Approval:
    """Approve a suite as it stands. Any later edit needs a new approval."""
    from swapgate_evaluator.suite import approval

    return approval.approve(Path(suite), by)


def compare(
    suite: File,
    *,
    baseline: str,
    candidate: str | None = None,
    prompts: Mapping[File, File] | None = None,
    templates: Sequence[str] = (),
    budget_usd: Budget | None = None,
    resume: bool = False,
    out: File | None = None,
    config: Config | None = None,
    progress: Progress = silent,
) -> Receipt:
    """Replay a suite on two models, gate, and sign. A failed gate is a verdict, not an error.

    `prompts` maps each old prompt's file to the file that the candidate is sent in its place.
    """
    from swapgate_evaluator.compare import compare as run

    settings, scope = _settings(config, budget_usd=budget_usd), _scope(templates, prompts)
    job = partial(run, settings, Path(suite), baseline, candidate, scope, progress=progress)
    return _run(settings, job, suite, resume, out)


def plan(
    suite: File,
    *,
    baseline: str,
    candidates: Sequence[str],
    prompts: Mapping[File, File] | None = None,
    templates: Sequence[str] = (),
    repair: bool = False,
    routes: File | None = None,
    budget_usd: Budget | None = None,
    resume: bool = False,
    out: File | None = None,
    config: Config | None = None,
    progress: Progress = silent,
) -> Receipt:
    """Find the cheapest model that passes for each template. See the receipt's `routes`."""
    from swapgate_evaluator.plan import plan as run
    from swapgate_evaluator.plan.routes_file import check_routes_path, write_routes

    if isinstance(candidates, str):
        raise UsageError("candidates is one string", "Give a list of models.")
    if routes is not None:
        check_routes_path(Path(routes))
    clear_outputs([_optional(routes)], [Path(suite), _optional(out)])
    settings, scope = _settings(config, budget_usd=budget_usd), _scope(templates, prompts)
    job = partial(run, settings, Path(suite), baseline, candidates, scope, repair=repair)
    receipt = _run(settings, partial(job, progress=progress), suite, resume, out)
    if routes is not None:
        write_routes(settings, receipt, Path(routes))
    return receipt


def evaluate(
    suite: File,
    *,
    model: str,
    compare: bool = False,
    save_baseline: bool = False,
    budget_usd: Budget | None = None,
    resume: bool = False,
    out: File | None = None,
    config: Config | None = None,
    progress: Progress = silent,
) -> Receipt:
    """Score one model. A run that regressed or is incomplete is not saved as the baseline."""
    from swapgate_evaluator.evaluate import evaluate as run

    settings = _settings(config, budget_usd=budget_usd)
    job = partial(run, settings, Path(suite), model, compare=compare, save_baseline=save_baseline)
    return _run(settings, partial(job, progress=progress), suite, resume, out)


def watch(
    suite: File,
    *,
    since: Age = "1d",
    where: str | None = None,
    budget_usd: Budget | None = None,
    out: File | None = None,
    config: Config | None = None,
    progress: Progress = silent,
) -> Receipt:
    """Hold live traffic against a suite's recordings, and sign what was found."""
    from swapgate_evaluator.watch import watch as run

    settings = _settings(config, budget_usd=budget_usd)
    job = partial(run, settings, Path(suite), _age(since), where=where, progress=progress)
    return _run(settings, job, suite, False, out)


def verify(
    receipt: File | bytes,
    *,
    public_key: File | None = None,
    key: File | None = None,
    config: Config | None = None,
) -> Receipt:
    """Return a valid receipt, whatever its verdict, or raise InvalidReceiptError."""
    from swapgate_evaluator.receipt.verify import verify as check

    content = receipt if isinstance(receipt, bytes) else Path(receipt).read_bytes()
    return check(content, _keys(_settings(config), key, public_key))


def latest(
    suite: str,
    *,
    url: str | None = None,
    token: str | None = None,
    candidate: str | None = None,
    kind: Literal["compare", "eval", "plan", "watch"] | None = None,
    max_age: Age = "36h",
    baseline: str | None = None,
    suite_file: File | None = None,
    prompts: Sequence[File] = (),
    fail_under: float | None = None,
    max_regression: float | None = None,
    public_key: File | None = None,
    key: File | None = None,
    out: File | None = None,
    config: Config | None = None,
) -> Receipt:
    """A suite's newest receipt, verified. Raises if it is missing, stale, or the run crashed."""
    clear_outputs([_optional(out)], map(_optional, (key, public_key)))
    config = _settings(config)
    gate = {"fail_under": fail_under, "max_regression": max_regression}
    pins = baseline, _optional(suite_file), [Path(prompt) for prompt in prompts], gate
    wanted = Wanted(suite, _age(max_age), candidate, kind, *pins)
    found = find_latest(config, wanted, _keys(config, key, public_key), url, token)
    _copy(config, found.content, out)
    return found.receipt


def _scope(templates: Sequence[str], prompts: Mapping[File, File] | None) -> Scope:
    from swapgate_evaluator.compare import Scope

    files = [(Path(old), Path(new)) for old, new in (prompts or {}).items()]
    return Scope([templates] if isinstance(templates, str) else templates, files)


def _run(
    config: Config,
    job: Callable[..., Awaitable[Issued | Evaluation]],
    suite: File,
    resume: bool,
    out: File | None,
) -> Receipt:
    clear_outputs([_optional(out)], [Path(suite)])
    done = _wait(lambda options: job(options=options), resume)
    _copy(config, done.path.read_bytes(), out)
    return done.receipt


def _wait(job: Callable[[RunOptions], Awaitable[_Done]], resume: bool) -> _Done:
    """Run `job` on a thread of its own, since a notebook's thread already has an event loop."""
    import asyncio

    from anyio.from_thread import start_blocking_portal

    from swapgate_evaluator.replay import RunOptions

    interrupt = asyncio.Event()
    with start_blocking_portal() as portal:
        running = portal.start_task_soon(job, RunOptions(resume=resume, interrupt=interrupt))
        try:
            return running.result()
        except KeyboardInterrupt:  # stop spending, and keep the answers in flight
            portal.call(interrupt.set)
            running.exception()
            raise


def _settings(config: Config | None, **settings: Any) -> Config:
    config = config or load_config()
    # Named outright, or the default would be found again from the working folder of the moment.
    return load.override(config, {"data_dir": config.data_dir, **settings}, "the arguments")


def _keys(config: Config, key: File | None, public_key: File | None) -> list[Key]:
    return trusted_keys(config.data, _optional(key), _optional(public_key))


def _age(age: Age) -> timedelta:
    return parse_duration(age) if isinstance(age, str) else age


def _optional(path: File | None) -> Path | None:
    return None if path is None else Path(path)


def _copy(config: Config, content: bytes, out: File | None) -> None:
    if out is not None:
        write_atomic(Path(out), content)
        remember(config, Path(out))
