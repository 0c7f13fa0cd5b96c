"""Receipts over HTTP, read-only. They are served as signed, so no key is needed here."""

from __future__ import annotations

from collections.abc import Callable

import msgspec
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from swapgate_core.datadir import DataDir
from swapgate_core.errors import InputError, SwapgateError
from swapgate_core.history import (
    LIVE_RUNS_HEADER,
    RECEIPTS_ROUTE,
    Kind,
    latest_receipt,
    past_runs,
    read_receipt,
)


def routes(data: DataDir) -> list[Route]:
    """The routes under `/v1/receipts`. Whoever mounts them checks the token."""

    def runs(request: Request) -> Response:
        listed = [
            {**msgspec.to_builtins(past.run), "live": past.live, "receipt": past.receipt}
            for past in past_runs(data, *_selection(request))
        ]
        return Response(msgspec.json.encode({"runs": listed}))

    def latest(request: Request) -> Response:
        found = latest_receipt(data, *_selection(request))
        return Response(found.content, headers={LIVE_RUNS_HEADER: str(found.live_runs)})

    def by_id(request: Request) -> Response:
        return Response(read_receipt(data, request.path_params["id"]))

    return [_route("", runs), _route("/latest", latest), _route("/{id}", by_id)]


def _route(path: str, answer: Callable[[Request], Response]) -> Route:
    def endpoint(request: Request) -> Response:
        try:
            response = answer(request)
        except SwapgateError as error:
            response = JSONResponse({"error": str(error)}, error.http_status)
        # A cached pass would hide a newer failure.
        response.headers.update({"Content-Type": "application/json", "Cache-Control": "no-store"})
        return response

    return Route(RECEIPTS_ROUTE + path, endpoint, methods=["GET"])


class _Selection(msgspec.Struct, forbid_unknown_fields=True):
    suite: str
    candidate: str | None = None
    kind: Kind = "compare"


def _selection(request: Request) -> tuple[str, str | None, Kind]:
    try:
        asked = msgspec.convert(dict(request.query_params), _Selection)
    except msgspec.ValidationError as error:
        raise InputError(
            f"Bad query: {error}", "Give suite, and optionally candidate and kind."
        ) from error
    return asked.suite, asked.candidate, asked.kind
