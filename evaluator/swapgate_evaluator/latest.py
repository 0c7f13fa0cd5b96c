"""The verified receipt that speaks for a suite now, from the data folder or from a collector."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import msgspec

from swapgate_core import history
from swapgate_core.config import Config
from swapgate_core.errors import (
    Exit,
    InvalidReceiptError,
    NotFoundError,
    SwapgateError,
    UnauthenticatedError,
    UsageError,
)
from swapgate_core.escape import one_line
from swapgate_evaluator.gate.routes import routes_hold
from swapgate_evaluator.prompts import prompt_hash, read_prompt
from swapgate_evaluator.receipt.keys import Key
from swapgate_evaluator.receipt.link import link_of
from swapgate_evaluator.receipt.model import Kind, Receipt, Thresholds
from swapgate_evaluator.receipt.verify import decided, verify

_TIMEOUT_S = 30
_CLOCK_SKEW = timedelta(minutes=10)


class StaleReceiptError(SwapgateError):
    exit_code = Exit.INCONCLUSIVE


@dataclass(frozen=True)
class Wanted:
    suite: str
    max_age: timedelta
    candidate: str | None = None
    kind: Kind | None = None
    baseline: str | None = None
    suite_file: Path | None = None
    prompts: Sequence[Path] = ()
    gate: Mapping[str, float | None] = field(default_factory=dict)  # over the configured thresholds


class Current(NamedTuple):
    receipt: Receipt
    content: bytes  # as it was signed
    live_runs: int  # still going, and so passed over


def find_latest(
    config: Config,
    wanted: Wanted,
    keys: Sequence[Key],
    url: str | None = None,
    token: str | None = None,
) -> Current:
    """Ask the collector at `url`, by default with the configured token, or else the data folder."""
    selection = _selection(config, wanted)
    if token is None and (secret := config.collector.read_token):
        token = secret.get_secret_value()
    if url is None:
        found = history.latest_receipt(config.data, selection)
    else:
        found = _fetch(url, token, selection)
    receipt = verify(found.content, keys)
    _check_subject(receipt, selection)
    _check_age(receipt, wanted.max_age)
    _check_thresholds(receipt, _required(config, wanted, receipt))
    return Current(receipt, found.content, found.live_runs)


def _selection(config: Config, wanted: Wanted) -> history.Selection:
    suite_hash = None
    if wanted.suite_file:
        from swapgate_evaluator.load import load_suite

        suite_hash = load_suite(config, wanted.suite_file).hash
    return history.Selection(
        suite=wanted.suite,
        candidate=_label(config, wanted.candidate),
        kind=wanted.kind,
        baseline=_label(config, wanted.baseline),
        suite_hash=suite_hash,
        prompts=frozenset(prompt_hash(read_prompt(path)) for path in wanted.prompts),
        max_age_s=wanted.max_age.total_seconds(),
    )


def _check_subject(receipt: Receipt, wanted: history.Selection) -> None:
    """Whoever chose the receipt is not trusted: what was asked for is checked in what is signed."""
    kinds = [wanted.kind] if wanted.kind else ["compare"] + ["plan"] * (wanted.candidate is None)
    if receipt.suite.name != wanted.suite or receipt.kind not in kinds:
        fault: str | None = f"is of `{receipt.kind}` on the suite {receipt.suite.name!r}"
    else:
        wanted = msgspec.structs.replace(wanted, kind=receipt.kind)
        fault = wanted.mismatch(receipt.candidate.model, link_of(receipt))
    if fault:
        raise InvalidReceiptError(f"The receipt is not the one asked for: it {fault}.")


def _check_age(receipt: Receipt, max_age: timedelta) -> None:
    now, oldest = datetime.now(UTC), receipt.oldest_answer_at or receipt.finished_at
    try:
        ahead = datetime.fromisoformat(receipt.finished_at) - now
        age = now - datetime.fromisoformat(oldest)
    except (ValueError, TypeError) as error:
        raise InvalidReceiptError("The receipt's finished_at is not a time with a zone.") from error
    if ahead > _CLOCK_SKEW:
        raise StaleReceiptError(
            f"The newest receipt ({receipt.verdict}) is dated {receipt.finished_at}, in the future",
            "Set right the clock of whichever machine is wrong, and run the suite again.",
        )
    if age > max_age:
        raise StaleReceiptError(
            f"The newest receipt ({receipt.verdict}) is stale: its answers date from {oldest}",
            "Run the suite again without --resume or --rejudge, or raise --max-age.",
        )


def _required(config: Config, wanted: Wanted, receipt: Receipt) -> Thresholds:
    """`[gate]`, under that of a scheduled job for this suite and model, under the caller's."""
    limits = config.gate.model_dump()
    for job in config.jobs:
        models = [_label(config, name) or "" for name in job.models]
        if job.suite.stem == wanted.suite and ", ".join(models) == receipt.candidate.model:
            limits |= job.gate.model_dump(exclude_unset=True)
    return Thresholds(**limits | {k: v for k, v in wanted.gate.items() if v is not None})


def _check_thresholds(receipt: Receipt, required: Thresholds) -> None:
    if receipt.verdict != "pass" or required == receipt.thresholds:
        return
    verdict, reasons = decided(receipt, required)
    if receipt.plan and not routes_hold(receipt.cases, required, receipt.plan):
        verdict, reasons = "inconclusive", ["Not every route is shown to be safe."]
    if verdict != "pass":
        raise InvalidReceiptError(
            f"The newest receipt passed only under looser thresholds. {' '.join(reasons)}",
            "If those are the ones that you mean, give --fail-under and --max-regression.",
        )


def _label(config: Config, model: str | None) -> str | None:
    """Receipts hold a URL without its credentials, which must not be shown or sent either."""
    if model is None or "://" not in model:
        return model
    from swapgate_evaluator.replay import resolve_model

    return resolve_model(model, config).label


def _fetch(url: str, token: str | None, wanted: history.Selection) -> history.Latest:
    import httpx2

    if not url.lower().startswith(("http://", "https://")):
        raise UsageError("--url is not an HTTP address", "An example is http://127.0.0.1:4318.")
    token = (token or "").strip()
    if not (token.isascii() and token.isprintable()):  # the client's own error would quote it
        raise UsageError("The read token has characters that HTTP cannot carry")
    try:
        response = httpx2.get(
            f"{url.rstrip('/').removesuffix(history.RECEIPTS_ROUTE)}{history.RECEIPTS_ROUTE}/latest",
            params=msgspec.to_builtins(wanted),
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=_TIMEOUT_S,
        )
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        remedy = "Check that --url has its HTTP port, and https if it speaks TLS."
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            remedy = "If its certificate is your own, name the issuer's PEM file in SSL_CERT_FILE."
        raise SwapgateError(f"Cannot reach the collector: {error}", remedy) from error
    if response.status_code == 200:
        live = response.headers.get(history.LIVE_RUNS_HEADER, "")
        return history.Latest(response.content, int(live) if live.isdecimal() else 0)
    problem = f"The collector answered HTTP {response.status_code}"
    try:
        problem += f": {one_line(str(response.json()['error']), 400)}"
        remedy = ""
    except (ValueError, KeyError, TypeError):
        remedy = "Check that --url is its HTTP address, and that it has a read_token set."
    if response.status_code in (401, 403):
        raise UnauthenticatedError(problem, "Set SWAPGATE_COLLECTOR_READ_TOKEN to its read token.")
    kinds = NotFoundError, UsageError, history.UnfinishedRunError
    errors = {kind.http_status: kind for kind in kinds}
    raise errors.get(response.status_code, SwapgateError)(problem, remedy)
