"""Reading a server's complaint: what kind it is, and when to try again."""

from __future__ import annotations

import contextlib
import email.utils
import math
import re
import time
from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal, NamedTuple

from swapgate_core.chat.values import as_text
from swapgate_evaluator.replay.transport import Response

Kind = Literal[
    "key",  # these five concern the endpoint as a whole
    "forbidden",
    "quota",
    "address",
    "unreachable",
    "limited",  # worth another try
    "fault",
    "timeout",  # not tried again in this run
    "refused",  # this request, as it stands
]

_QUOTA = re.compile(
    r"insufficient_quota|credit.balance.(exhausted|is too low)|(usage|spend)_limit_exceeded"
    r"|billing_hard_limit"
)
_BAD_KEY = re.compile(
    r"invalid.api.key|api.key.(not.valid|invalid)|incorrect api key", re.IGNORECASE
)
_NO_MODEL = re.compile(r"model_not_found|(invalid|unknown) model|not a valid model", re.IGNORECASE)
_MODERATED = re.compile(r"moderation|flagged|content.(filter|policy)", re.IGNORECASE)
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_LONGEST_TEXT = 20_000


class Failure(NamedTuple):
    kind: Kind
    message: str
    detail: str = ""  # the whole error, in which adaptations look for their cue
    wait_s: float | None = None  # as the server asked


def failure_in(response: Response, reply: Any) -> Failure | None:
    """What went wrong, if anything did. `reply` is the decoded body, or None."""
    error = _error_in(reply)
    status = response.status
    if status < 300:
        if not error:
            return None
        code = error.get("code") if isinstance(error, dict) else None
        status = int(str(code)) if re.fullmatch(r"[45]\d\d", str(code)) else status
    if isinstance(error, dict):
        error = {name: value for name, value in error.items() if value is not None}
    detail = as_text(error or response.body[:_LONGEST_TEXT].decode(errors="replace"))
    detail = detail[:_LONGEST_TEXT]
    said = error.get("message") if isinstance(error, dict) else None
    wait_s = _hinted_wait(response.headers, status)
    kind = _kind(status, detail, wait_s)
    if kind in ("fault", "limited", "refused"):
        advice = response.headers.get("x-should-retry")
        kind = "refused" if advice == "false" else kind
        kind = "fault" if advice == "true" and kind == "refused" else kind
    # A complaint about a key often quotes part of it.
    message = (
        f"HTTP {status}" if kind == "key" else f"HTTP {status}: {said or detail}"[:_LONGEST_TEXT]
    )
    return Failure(kind, message.removesuffix(": "), detail, wait_s)


def _error_in(reply: Any) -> Any:
    if isinstance(reply, list) and reply:
        reply = reply[0]
    if not isinstance(reply, dict):
        return None
    match reply.get("choices"):
        case [{"error": error}, *_] if error:
            return error
        case [{"finish_reason": "error"}, *_]:
            return "generation failed"
    return reply.get("error") or None


def _kind(status: int, detail: str, wait_s: float | None) -> Kind:
    if status == 401 or _BAD_KEY.search(detail):
        return "key"
    if _QUOTA.search(detail) or (status == 402 and wait_s is None):
        return "quota"
    if status == 403 and not _MODERATED.search(detail):
        return "forbidden"
    if 300 <= status < 400 or status in (404, 405, 407) or _NO_MODEL.search(detail):
        return "address"
    if status in (402, 429, 529):
        return "limited"
    if status < 300 and "invalid_request" in detail:
        return "refused"
    return "fault" if status in (408, 409) or not 400 <= status < 500 else "refused"


def _hinted_wait(headers: Mapping[str, str], status: int) -> float | None:
    for name, unit in (("retry-after-ms", "ms"), ("retry-after", "s")):
        if (wait := _seconds(headers.get(name, ""), unit)) is not None:
            return wait
    if status != 429:
        return None
    resets = {
        name: wait
        for name, value in headers.items()
        if "ratelimit" in name and "reset" in name and (wait := _seconds(value, "s")) is not None
    }
    spent = [
        w for name, w in resets.items() if headers.get(name.replace("reset", "remaining")) == "0"
    ]
    return max(spent) if spent else min(resets.values(), default=None)


def _seconds(text: str, unit: str) -> float | None:
    """Read a number, a duration such as `1m30s`, or a point in time."""
    if re.fullmatch(r"(\d+(\.\d+)?(ms|s|m|h))+", text):
        return sum(float(n) * _SECONDS[u] for n, u in re.findall(r"([\d.]+)([a-z]+)", text))
    with contextlib.suppress(ValueError):
        number = float(text) * _SECONDS[unit]
        if number > 1e9:  # since 1970, in seconds or milliseconds
            number = (number / 1000 if number > 1e12 else number) - time.time()
        return max(number, 0) if math.isfinite(number) else None
    for parse in (datetime.fromisoformat, email.utils.parsedate_to_datetime):
        with contextlib.suppress(ValueError, OverflowError):
            return max(parse(text).timestamp() - time.time(), 0)
    return None
