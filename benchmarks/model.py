"""A loopback chat model that costs almost no CPU. Its argument is the delay in milliseconds."""

from __future__ import annotations

import asyncio
import sys
import threading

import msgspec
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from benchmarks.traffic import answer_to
from swapgate_core.web import serve_http


def serve(delay: float) -> None:
    async def complete(request: Request) -> Response:
        body = msgspec.json.decode(await request.body())
        await asyncio.sleep(delay)
        message = {"role": "assistant", "content": answer_to(body["messages"][-1]["content"])}
        reply = {
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
        }
        return Response(msgspec.json.encode(reply), media_type="application/json")

    app = Starlette(routes=[Route("/v1/chat/completions", complete, methods=["POST"])])
    with serve_http(app, "127.0.0.1:0") as port:
        print(f"http://127.0.0.1:{port}/v1", flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    serve(int(sys.argv[1]) / 1000)
