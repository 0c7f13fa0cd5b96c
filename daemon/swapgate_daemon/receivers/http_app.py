"""The collector's HTTP routes."""

from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route


def build_app() -> Starlette:
    return Starlette(routes=[Route("/readyz", lambda _: PlainTextResponse("ready"))])
