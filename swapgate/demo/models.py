"""Scripted models behind an OpenAI-compatible endpoint. No real model is involved."""

from __future__ import annotations

import zlib

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from swapgate.demo.apps import APPS

PRICES = {
    "scripted-production": (2.5, 10.0),
    "scripted-cheaper": (0.4, 1.6),
    "scripted-sloppy": (0.1, 0.4),
}
"""Made-up dollars a million input and output tokens."""


async def _complete(request: Request) -> JSONResponse:
    body = await request.json()
    system, question = (message["content"] for message in body["messages"])
    app = next(app for app in APPS if app.system == system)
    slips = body["model"] == "scripted-sloppy" and zlib.crc32(question.encode()) % 3 > 0
    answer = app.answer(question, slips)
    message = {"role": "assistant", "content": answer.output, "tool_calls": answer.tool_calls}
    choice = {"message": message, "finish_reason": "tool_calls" if answer.tool_calls else "stop"}
    usage = {"prompt_tokens": len(system + question) // 4, "completion_tokens": 40}
    return JSONResponse({"model": body["model"], "choices": [choice], "usage": usage})


def scripted_models() -> Starlette:
    return Starlette(routes=[Route("/v1/chat/completions", _complete, methods=["POST"])])
