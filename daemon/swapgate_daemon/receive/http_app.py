"""The collector's HTTP routes, behind one gate."""

from __future__ import annotations

import asyncio
import functools

from google.protobuf import json_format
from google.protobuf.message import Message
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route, Router
from starlette.types import Receive, Scope, Send

from swapgate_core.datadir import DataDir
from swapgate_core.errors import (
    InputError,
    NotFoundError,
    StoreError,
    SwapgateError,
    UnauthenticatedError,
)
from swapgate_core.history import RECEIPTS_ROUTE
from swapgate_core.web import check_host, check_origin
from swapgate_daemon.receive import receipt_routes, replies
from swapgate_daemon.receive.access import Access
from swapgate_daemon.receive.decoding import Export, read_payloads, recognised
from swapgate_daemon.receive.http_body import body_of, media_type
from swapgate_daemon.receive.intake import Intake

_PROTOBUF, _JSON = "application/x-protobuf", "application/json"
_JSON_LINES = (_JSON, "application/x-ndjson", "application/jsonl")
_HEALTH = ("/healthz", "/readyz")
_NOTHING_READ = {
    "litellm": (
        "The body holds no LiteLLM logging payload that can be read",
        "`swapgate status` shows why.",
    ),
    "feedback": (
        "The body holds no feedback that can be read",
        "Send score or label, with response_id, or trace_id and span_id.",
    ),
}


class HttpApp:
    def __init__(self, intake: Intake, access: Access, data: DataDir) -> None:
        self._intake, self._access, self._metrics = intake, access, intake.pipeline.metrics
        routes = [
            Route("/v1/traces", functools.partial(self._export, "traces"), methods=["POST"]),
            Route("/v1/logs", functools.partial(self._export, "logs"), methods=["POST"]),
            Route("/v1/litellm", functools.partial(self._records, "litellm"), methods=["POST"]),
            Route("/v1/feedback", functools.partial(self._records, "feedback"), methods=["POST"]),
            Route("/healthz", PlainTextResponse("ok\n"), methods=["GET"]),
            Route("/readyz", self._ready),
            Route("/metrics", self._expose),
            *receipt_routes.routes(data),
        ]
        self._router = Router(routes, redirect_slashes=False, default=_no_route)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        try:
            self._guard(request)
            return await self._router(scope, receive, send)
        except asyncio.CancelledError:  # the server would answer 500, which no sender retries
            refusal = SwapgateError("The collector is stopping", "Retry shortly.")
        except Exception as error:
            refusal = replies.classify(error)
        if request.method == "POST":
            self._metrics.requests.labels("http", refusal.http_status).inc()
        return await _refuse(request, refusal)(scope, receive, send)

    def _guard(self, request: Request) -> None:
        headers, path = request.headers, request.scope["path"]
        check_origin(headers)
        if not self._access.has_token:  # a page cannot know the token, whatever name it uses
            check_host(headers)
        if path.startswith(RECEIPTS_ROUTE):
            self._access.check_reader(headers.get("authorization"))
        elif path not in _HEALTH:
            self._access.check_sender(headers.get("authorization"))

    async def _export(self, signal: replies.Signal, request: Request) -> Response:
        decode = Export(signal, "json" if media_type(request) == _JSON else "protobuf", "HTTP")
        outcome = await self._intake.accept("otel", body_of(request, (_PROTOBUF, _JSON)), decode)
        self._metrics.requests.labels("http", 200).inc()
        return _respond(request, replies.export_reply(signal, outcome.rejected))

    async def _records(self, source: str, request: Request) -> Response:
        outcome = await self._intake.accept(source, body_of(request, _JSON_LINES), read_payloads)
        if (outcome.rejected or outcome.skipped) and not recognised(outcome):
            raise InputError(*_NOTHING_READ[source])
        self._metrics.requests.labels("http", 200).inc()
        accepted = outcome.stored + outcome.feedback
        return JSONResponse(
            {"accepted": accepted, "rejected": outcome.rejected, "skipped": outcome.skipped}
        )

    async def _ready(self, request: Request) -> Response:
        if not self._intake.pipeline.ready:
            raise StoreError("The store cannot be written", "Check the disk's free space.")
        return PlainTextResponse("ready\n")

    async def _expose(self, request: Request) -> Response:
        return Response(generate_latest(self._metrics.registry), media_type=CONTENT_TYPE_LATEST)


async def _no_route(scope: Scope, receive: Receive, send: Send) -> None:
    raise NotFoundError(
        "There is no such route", "Post to /v1/traces, /v1/logs, /v1/litellm or /v1/feedback."
    )


def _respond(request: Request, message: Message, status: int = 200) -> Response:
    """OTLP replies in the request's content type."""
    if media_type(request) == _PROTOBUF:
        return Response(message.SerializeToString(), status, media_type=_PROTOBUF)
    return JSONResponse(json_format.MessageToDict(message), status)


def _refuse(request: Request, error: SwapgateError) -> Response:
    response = _respond(request, replies.status_of(error), error.http_status)
    if replies.retryable(error):
        response.headers["retry-after"] = str(replies.RETRY_SECONDS)
    elif isinstance(error, UnauthenticatedError):
        response.headers["www-authenticate"] = "Bearer"
    return response
