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
    "cut-off",  # reasoning spent the output cap
]

_QUOTA = (
    r"(?i)insufficient_quota|credit.balance.(exhausted|is too low)|billing_hard_limit"
    r"|(usage|spend)_limit_(exceeded|reached)|reached your specified [\w ]{0,20}usage limits"
    r"|budget_exceeded|budget has been exceeded|exceededbudget|key limit exceeded"
    r"|reached its monthly spending limit|exceeded its monthly spending cap"
)
_BAD_KEY = (
    r"(?i)invalid.api.key|api.key.(not.valid|invalid|expired)|incorrect api key"
    r"|security token .{0,40}(invalid|expired)|signature we calculated"
)
_NO_MODEL = (
    r"(?i)model_not_found|(invalid|unknown) model|not a valid model|model identifier is invalid"
    r"|on-demand throughput isn"
)
_MODERATED = r"(?i)moderation|flagged|content.(filter|policy)"
_CAP_SPENT = "max_tokens or model output limit was reached"
_STATUS_OF_TYPE = {"overloaded_error": 529, "rate_limit_error": 429, "rate_limit_exceeded": 429}
# A gateway that gave up waiting, or lost the model's reply, is still billed for it.
_MAYBE_BILLED = (408, 499, 502, 504, 520, 524, 598)
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_LONGEST_TEXT = 20_000


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes | None  # None if it was a stream


class UnreachableError(Exception):
    """Nothing was sent, so nothing is owed."""


class BrokenError(Exception):
    """The request may have been served, but its reply did not arrive."""


class Failure(NamedTuple):
    kind: Kind
    message: str
    detail: str = ""  # the whole error, in which adaptations look for their cue
    wait_s: float | None = None  # as the server asked
    free: bool = False  # it is certain that nothing was billed


def failure_in(response: Response, reply: Any) -> Failure | None:
    """What went wrong, if anything did. `reply` is the decoded body, or None."""
    error = _error_in(reply)
    status = response.status
    if status < 300:
        if not error:
            return None
        status = _status_in(error) or status
    if isinstance(error, dict):
        error = {name: value for name, value in error.items() if value is not None}
    detail = as_text(error or (response.body or b"")[:_LONGEST_TEXT].decode(errors="replace"))
    detail = detail[:_LONGEST_TEXT]
    said = error.get("message") if isinstance(error, dict) else None
    said = said or (reply.get("message") if isinstance(reply, dict) else None)
    wait_s = _hinted_wait(response.headers, status, detail)
    kind = _kind(status, detail, wait_s)
    if kind in ("fault", "limited", "refused"):
        advice = response.headers.get("x-should-retry")
        kind = "refused" if advice == "false" else kind
        kind = "fault" if advice == "true" and kind == "refused" else kind
    # A complaint about a key often quotes part of it.
    message = (
        f"HTTP {status}" if kind == "key" else f"HTTP {status}: {said or detail}"[:_LONGEST_TEXT]
    )
    billed = (
        response.status < 300
        or kind == "cut-off"
        or status in _MAYBE_BILLED
        or (status >= 500 and re.search(r"(?i)time.?out|timed out|deadline", detail))
    )
    return Failure(kind, message.removesuffix(": "), detail, wait_s, free=not billed)


def _status_in(error: Any) -> int | None:
    """What an error inside a 200 would have had as its status."""
    if not isinstance(error, dict):
        return None
    code = str(error.get("code"))
    if re.fullmatch(r"[45]\d\d", code):
        return int(code)
    return _STATUS_OF_TYPE.get(code) or _STATUS_OF_TYPE.get(str(error.get("type")))


def _error_in(reply: Any) -> Any:
    if isinstance(reply, list) and reply:
        reply = reply[0]
    if not isinstance(reply, dict):
        return None
    match reply.get("choices"):
        case [{"error": error}, *_] if error:
            return error
    return reply.get("error") or None


def _kind(status: int, detail: str, wait_s: float | None) -> Kind:
    if status == 401 or re.search(_BAD_KEY, detail):
        return "key"
    if re.search(_QUOTA, detail) or (status == 402 and wait_s is None):
        return "quota"
    if status == 403 and not re.search(_MODERATED, detail):
        return "forbidden"
    if 300 <= status < 400 or status in (404, 405, 407) or re.search(_NO_MODEL, detail):
        return "address"
    if status in (402, 429, 529):
        return "limited"
    if _CAP_SPENT in detail:
        return "cut-off"
    if status < 300 and "invalid_request" in detail:
        return "refused"
    return "fault" if status in (408, 409, 424, 499) or not 400 <= status < 500 else "refused"


def _hinted_wait(headers: Mapping[str, str], status: int, detail: str) -> float | None:
    for name, unit in (("retry-after-ms", "ms"), ("retry-after", "s")):
        if (wait := _seconds(headers.get(name, ""), unit)) is not None:
            return wait
    if delay := re.search(r"retryDelay\W+([\d.]+s)", detail):  # Google's RetryInfo
        return _seconds(delay[1], "s")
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
