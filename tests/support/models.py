"""A loopback chat-completions server whose answers come from a function."""

import contextlib

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from swapgate_core.web import serve_http


@contextlib.contextmanager
def model_server(answer):
    """Yield the base URL. `answer` maps a request body to text, a message or a whole Response."""

    async def complete(request):
        body = await request.json()
        reply = await run_in_threadpool(answer, body)
        if isinstance(reply, Response):
            return reply
        message = {"role": "assistant", **({"content": reply} if isinstance(reply, str) else reply)}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        usage = {"prompt_tokens": 100, "completion_tokens": 10}
        return JSONResponse({"model": body["model"], "choices": [choice], "usage": usage})

    app = Starlette(routes=[Route("/v1/chat/completions", complete, methods=["POST"])])
    with serve_http(app, "127.0.0.1:0") as port:
        yield f"http://127.0.0.1:{port}/v1"
