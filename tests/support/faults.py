"""A loopback model server that misbehaves on request, and keeps its own books."""

import asyncio
import contextlib
import inspect
import json
from dataclasses import dataclass, field

from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from swapgate_core.web import serve_http


@dataclass
class Call:
    number: int  # from 0, in order of arrival
    attempt: int  # how often this model has been sent this prompt before
    in_flight: int  # this one included
    path: str
    query: str
    headers: dict
    body: dict

    @property
    def model(self):
        return self.body["model"]

    @property
    def prompt(self):
        return (self.body.get("messages") or self.body["input"])[-1].get("content")

    @property
    def cap(self):
        return self.body.get("max_tokens") or self.body.get("max_completion_tokens")


@dataclass
class Server:
    url: str = ""
    calls: list = field(default_factory=list)
    input_tokens: int = 0
    output_tokens: int = 0
    closing: bool = False

    @property
    def peak(self):
        return max(call.in_flight for call in self.calls)

    async def hang(self):
        while not self.closing:
            await asyncio.sleep(0.02)
        return "late"


def completion(content="ok", *, finish="stop", tokens=(10, 5), model="served", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}}
    usage = tokens and {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
    return {"model": model, "choices": [choice | {"finish_reason": finish}], "usage": usage}


def error(status, message="no", headers=None, **fields):
    return JSONResponse({"error": {"message": message, **fields}}, status, headers)


def event_stream(events):
    """Server-sent events, from a list or an async generator of JSON values."""
    if isinstance(events, list):
        lines = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
        return Response(lines, media_type="text/event-stream")
    lines = (f"data: {json.dumps(event)}\n\n" async for event in events)
    return StreamingResponse(lines, media_type="text/event-stream")


def broken_connection():
    """Promises more bytes than it sends."""
    return Response(b"{", headers={"content-length": "1000"})


@contextlib.contextmanager
def faulty_server(behave=lambda call: "ok"):
    """`behave`, which may be async, maps a `Call` to text, a JSON body or a whole Response."""
    server, attempts, busy = Server(), {}, set()

    async def handle(request):
        body = await request.json()
        said = body.get("messages") or body.get("input") or body["contents"]
        same = json.dumps([body.get("model"), said[-1]])
        attempts[same] = attempts.get(same, -1) + 1
        busy.add(number := len(server.calls))
        url, headers = request.url, dict(request.headers)
        call = Call(number, attempts[same], len(busy), url.path, url.query, headers, body)
        server.calls.append(call)
        try:
            reply = behave(call)
            reply = await reply if inspect.isawaitable(reply) else reply
        finally:
            busy.discard(number)
        if isinstance(reply, Response):
            return reply
        reply = completion(reply) if isinstance(reply, str) else reply
        usage = reply.get("usage") or {}
        server.input_tokens += usage.get("prompt_tokens", 0)
        server.output_tokens += usage.get("completion_tokens", 0)
        return JSONResponse(reply)

    app = Starlette(routes=[Route("/{path:path}", handle, methods=["POST"])])
    with serve_http(app, "127.0.0.1:0") as port:
        server.url = f"http://127.0.0.1:{port}/v1"
        try:
            yield server
        finally:
            server.closing = True
