"""Scripted models behind an OpenAI-compatible endpoint. No real model is involved."""

from __future__ import annotations

import json
import zlib
from typing import Any

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from swapgate.demo.apps import APPS, Style
from swapgate_evaluator.case import Answer

PRICES = {"production": (2.5, 10.0), "cheaper": (0.4, 1.6), "cheapest": (0.1, 0.4)}
"""Made-up dollars a million input and output tokens."""

_APPS = {app.system: app for app in APPS}
_UNKNOWN = Answer("I am a script, and know only the demo's applications.")


def _answer(model: str, system: str, question: str) -> Answer:
    style: Style = "recorded" if model == "production" else "reworded"
    if model == "cheapest" and zlib.crc32(question.encode()) % 3 > 0:
        style = "sloppy"
    return _APPS[system].answer(question, style)


def _grade(material: dict[str, Any]) -> Answer:
    """The scripted judge knows the right answers, in both of their wordings."""
    system, question = (material["conversation"][place].get("text") for place in (0, -1))
    if system not in _APPS:
        return _UNKNOWN
    styles: tuple[Style, ...] = ("recorded", "reworded")
    right = (_APPS[system].answer(question, style) for style in styles)
    said = material["answer"]["text"], material["answer"].get("tool_calls", [])
    if said in [(each.output, [call["function"] for call in each.tool_calls]) for each in right]:
        return Answer("PASS: it does what was asked")
    return Answer("FAIL: it does not follow the instructions")


async def _complete(request: Request) -> JSONResponse:
    body = await request.json()
    system, question = (str(body["messages"][place]["content"]) for place in (0, -1))
    if system in _APPS:
        answer = _answer(body["model"], system, question)
    elif question.startswith('{"conversation"'):
        answer = _grade(json.loads(question))
    else:
        answer = _UNKNOWN
    message = {"role": "assistant", "content": answer.output, "tool_calls": answer.tool_calls}
    choice = {"message": message, "finish_reason": "tool_calls" if answer.tool_calls else "stop"}
    usage = {"prompt_tokens": len(system + question) // 4, "completion_tokens": 40}
    return JSONResponse({"model": body["model"], "choices": [choice], "usage": usage})


def scripted_models() -> Starlette:
    return Starlette(routes=[Route("/v1/chat/completions", _complete, methods=["POST"])])
