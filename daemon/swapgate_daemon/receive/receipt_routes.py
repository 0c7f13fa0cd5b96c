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
    Selection,
    latest_receipt,
    past_runs,
    read_receipt,
)


def routes(data: DataDir) -> list[Route]:
    """The routes under `/v1/receipts`. Whoever mounts them checks the token."""

    def runs(request: Request) -> Response:
        asked = _selection(request)
        listed = [
            {**msgspec.to_builtins(past.run), "live": past.live, "receipt": past.receipt}
            for past in past_runs(data, asked.suite, asked.candidate, asked.kind or "compare")
        ]
        return Response(msgspec.json.encode({"runs": listed}))

    def latest(request: Request) -> Response:
        found = latest_receipt(data, _selection(request))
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


def _selection(request: Request) -> Selection:
    query = {**request.query_params, "prompts": request.query_params.getlist("prompts")}
    try:
        return msgspec.convert(query, Selection, strict=False)
    except msgspec.ValidationError as error:
        remedy = f"Give suite, and optionally {', '.join(Selection.__struct_fields__[1:])}."
        raise InputError(f"Bad query: {error}", remedy) from error
