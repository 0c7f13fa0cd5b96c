"""The collector's HTTP routes, behind one gate."""

from __future__ import annotations

import asyncio
import functools
from collections.abc import Awaitable, Callable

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
from swapgate_daemon.receive.http_body import Headers, body_of, media_type
from swapgate_daemon.receive.intake import Intake

_PROTOBUF, _JSON = "application/x-protobuf", "application/json"
_JSON_LINES = (_JSON, "application/x-ndjson", "application/jsonl")
_HEALTH = ("/healthz", "/readyz")
_STORED_JSON, _STORED_PROTOBUF = JSONResponse({}), Response(media_type=_PROTOBUF)
_POST_ONLY = PlainTextResponse("Method Not Allowed", 405, {"allow": "POST"})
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
        # Traffic bypasses the router, which would cost more than decoding a small request.
        self._posts: dict[str, Callable[[Headers, Receive], Awaitable[Response]]] = {
            "/v1/traces": functools.partial(self._export, "traces"),
            "/v1/logs": functools.partial(self._export, "logs"),
            "/v1/litellm": functools.partial(self._records, "litellm"),
            "/v1/feedback": functools.partial(self._records, "feedback"),
        }
        routes = [
            *(Route(path, _POST_ONLY) for path in self._posts),
            Route("/healthz", PlainTextResponse("ok\n"), methods=["GET"]),
            Route("/readyz", self._ready),
            Route("/metrics", self._expose),
            *receipt_routes.routes(data),
        ]
        self._router = Router(routes, redirect_slashes=False, default=_no_route)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = {k.decode("latin-1"): v.decode("latin-1") for k, v in reversed(scope["headers"])}
        path, is_post = scope["path"], scope["method"] == "POST"
        try:
            self._guard(path, headers)
            if not (is_post and path in self._posts):
                return await self._router(scope, receive, send)
            response = await self._posts[path](headers, receive)
            self._metrics.accepted_by_http.inc()
            return await response(scope, receive, send)
        except asyncio.CancelledError:  # the server would answer 500, which no sender retries
            refusal = SwapgateError("The collector is stopping", "Retry shortly.")
        except Exception as error:
            refusal = replies.classify(error)
        if is_post:
            self._metrics.requests.labels("http", refusal.http_status).inc()
        return await _refuse(headers, refusal)(scope, receive, send)

    def _guard(self, path: str, headers: Headers) -> None:
        check_origin(headers)
        if not self._access.has_token:  # a page cannot know the token, whatever name it uses
            check_host(headers)
        if path.startswith(RECEIPTS_ROUTE):
            self._access.check_reader(headers.get("authorization"))
        elif path not in _HEALTH:
            self._access.check_sender(headers.get("authorization"))

    async def _export(self, signal: replies.Signal, headers: Headers, receive: Receive) -> Response:
        is_json = media_type(headers) == _JSON
        decode = Export(signal, "json" if is_json else "protobuf", "HTTP")
        body = body_of(headers, receive, (_PROTOBUF, _JSON))
        if rejected := (await self._intake.accept("otel", body, decode)).rejected:
            return _respond(headers, replies.export_reply(signal, rejected))
        return _STORED_JSON if is_json else _STORED_PROTOBUF

    async def _records(self, source: str, headers: Headers, receive: Receive) -> Response:
        body = body_of(headers, receive, _JSON_LINES)
        outcome = await self._intake.accept(source, body, read_payloads)
        if (outcome.rejected or outcome.skipped) and not recognised(outcome):
            raise InputError(*_NOTHING_READ[source])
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


def _respond(headers: Headers, message: Message, status: int = 200) -> Response:
    """OTLP replies in the request's content type."""
    if media_type(headers) == _PROTOBUF:
        return Response(message.SerializeToString(), status, media_type=_PROTOBUF)
    return JSONResponse(json_format.MessageToDict(message), status)


def _refuse(headers: Headers, error: SwapgateError) -> Response:
    response = _respond(headers, replies.status_of(error), error.http_status)
    if replies.retryable(error):
        response.headers["retry-after"] = str(replies.RETRY_SECONDS)
    elif isinstance(error, UnauthenticatedError):
        response.headers["www-authenticate"] = "Bearer"
    return response
