"""The verified receipt that speaks for a suite now, from the data folder or from a collector."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from swapgate_core import history
from swapgate_core.config import Config
from swapgate_core.datadir import DataDir
from swapgate_core.errors import (
    Exit,
    InvalidReceiptError,
    NotFoundError,
    SwapgateError,
    UnauthenticatedError,
    UsageError,
)
from swapgate_core.escape import one_line
from swapgate_evaluator.receipt.keys import Key
from swapgate_evaluator.receipt.model import Kind, Receipt
from swapgate_evaluator.receipt.verify import verify

_TIMEOUT_S = 30


class StaleReceiptError(SwapgateError):
    exit_code = Exit.INCONCLUSIVE


@dataclass(frozen=True)
class Wanted:
    suite: str
    max_age: timedelta
    candidate: str | None = None
    kind: Kind = "compare"


class Current(NamedTuple):
    receipt: Receipt
    content: bytes  # as it was signed
    live_runs: int  # still going, and so passed over


def find_latest(
    config: Config, wanted: Wanted, keys: Sequence[Key], url: str | None, token: str | None = None
) -> Current:
    """Ask the collector at `url`, by default with the configured token, or else the data folder."""
    if wanted.candidate and "://" in wanted.candidate:
        from swapgate_evaluator.replay import resolve_model

        # Receipts hold the URL without its credentials, which must not be shown or sent either.
        wanted = replace(wanted, candidate=resolve_model(wanted.candidate, config).label)
    if url is None:
        return local_latest(config.data, wanted, keys)
    if token is None and (secret := config.collector.read_token):
        token = secret.get_secret_value()
    return remote_latest(url, token, wanted, keys)


def local_latest(data: DataDir, wanted: Wanted, keys: Sequence[Key]) -> Current:
    found = history.latest_receipt(data, wanted.suite, wanted.candidate, wanted.kind)
    return _accept(found, wanted, keys)


def remote_latest(url: str, token: str | None, wanted: Wanted, keys: Sequence[Key]) -> Current:
    return _accept(_fetch(url, token, wanted), wanted, keys)


def _accept(found: history.Latest, wanted: Wanted, keys: Sequence[Key]) -> Current:
    """Whoever chose the receipt is not trusted: what was asked for is checked in what is signed."""
    receipt = verify(found.content, keys)
    label = receipt.candidate.model
    same_model = wanted.candidate is None or history.names_model(wanted.candidate, label)
    if (receipt.suite.name, receipt.kind) != (wanted.suite, wanted.kind) or not same_model:
        raise InvalidReceiptError(
            f"The receipt is not the one asked for: it is of `{receipt.kind}` "
            f"on the suite {receipt.suite.name!r} for {label}."
        )
    try:
        age = datetime.now(UTC) - datetime.fromisoformat(receipt.finished_at)
    except (ValueError, TypeError) as error:
        raise InvalidReceiptError("The receipt's finished_at is not a time with a zone.") from error
    if age > wanted.max_age:
        raise StaleReceiptError(
            f"The newest receipt ({receipt.verdict}) is stale: its run ended at "
            f"{receipt.finished_at}",
            "Run the suite again, or raise --max-age.",
        )
    return Current(receipt, found.content, found.live_runs)


def _fetch(url: str, token: str | None, wanted: Wanted) -> history.Latest:
    import httpx2

    if not url.lower().startswith(("http://", "https://")):
        raise UsageError("--url is not an HTTP address", "An example is http://127.0.0.1:4318.")
    token = (token or "").strip()
    if not (token.isascii() and token.isprintable()):  # the client's own error would quote it
        raise UsageError("The read token has characters that HTTP cannot carry")
    query = {"suite": wanted.suite, "kind": wanted.kind}
    if wanted.candidate is not None:
        query["candidate"] = wanted.candidate
    try:
        response = httpx2.get(
            f"{url.rstrip('/').removesuffix(history.RECEIPTS_ROUTE)}{history.RECEIPTS_ROUTE}/latest",
            params=query,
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
    errors = {kind.http_status: kind for kind in (NotFoundError, history.UnfinishedRunError)}
    raise errors.get(response.status_code, SwapgateError)(problem, remedy)
