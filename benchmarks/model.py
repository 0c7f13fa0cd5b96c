"""A loopback chat model that costs almost no CPU. Its argument is the delay in milliseconds."""

from __future__ import annotations

import asyncio
import sys
import threading
import zlib

import msgspec
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from benchmarks.traffic import answer_to
from swapgate_core.web import serve_http

TIERS = {f"tier{n}": share for n, share in enumerate((0.5, 0.3, 0.2, 0.12, 0.01, 0, 0, 0))}
"""Candidates from the cheapest up, with the share of requests that each refuses."""

_REFUSAL = "I am sorry, but I cannot help with that."


def refuses(model: str, question: str) -> bool:
    return model in TIERS and zlib.crc32(f"{model}{question}".encode()) < TIERS[model] * 2**32


def serve(delay: float) -> None:
    async def complete(request: Request) -> Response:
        body = msgspec.json.decode(await request.body())
        await asyncio.sleep(delay)
        question = body["messages"][-1]["content"]
        text = _REFUSAL if refuses(body["model"], question) else answer_to(question)
        message = {"role": "assistant", "content": text}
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
