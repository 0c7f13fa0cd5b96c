"""Telling a chat channel how a run ended. The URL is a secret, so no message quotes it."""

from __future__ import annotations

import asyncio
import html
import os

import httpx2

from swapgate_core.config.jobs import JobConfig
from swapgate_core.errors import SwapgateError, UsageError
from swapgate_evaluator.schedule.outcome import Report

_TIMEOUT_S = 10
_PAUSES_S = (0.5, 2)


async def notify(job: JobConfig, report: Report, stop: asyncio.Event) -> None:
    """A bad setting is an error even with nothing to send, so that it is found before a failure."""
    if (url := _url(job)) is None or report.events.isdisjoint(job.notify_on):
        return
    # Slack reads <...> as a link or a mention.
    body = report.fields() | {"text": html.escape(report.text, quote=False)}
    async with httpx2.AsyncClient(timeout=None) as client:
        for pause in (*_PAUSES_S, None):
            try:
                async with (
                    asyncio.timeout(_TIMEOUT_S),
                    client.stream("POST", url, json=body) as response,
                ):
                    status = response.status_code
            except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError) as error:
                fault, passing = type(error).__name__, True
            else:
                if response.is_success:
                    return
                fault, passing = f"HTTP {status}", status == 429 or status >= 500
            if pause is None or not passing or stop.is_set():
                raise SwapgateError(f"The call ended in {fault}", "Check the URL.")
            await asyncio.sleep(pause)


def _url(job: JobConfig) -> str | None:
    if job.webhook_url_env:
        url, source = os.environ.get(job.webhook_url_env, ""), job.webhook_url_env
    elif job.webhook_url:
        url, source = job.webhook_url.get_secret_value(), "webhook_url"
    else:
        return None
    if not url.strip().lower().startswith(("http://", "https://")):
        raise UsageError(f"{source} holds no HTTP address", "Set it to the webhook's URL.")
    return url.strip()
