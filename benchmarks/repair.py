"""What `plan --repair` gains on a real small model."""

from __future__ import annotations

import json
import os
import random
from collections.abc import Iterator

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from benchmarks.lab import RECEIPT, SUITE, Lab
from benchmarks.process import Row
from benchmarks.traffic import Call
from swapgate_core.web import serve_http

_THINGS = ("kettle", "lamp", "headset", "backpack", "monitor", "jacket", "chair", "keyboard")
_OPINIONS = {
    "happy": ("I love this {}.", "The {} is excellent.", "A great {}, and I am very happy."),
    "angry": ("I hate this {}.", "The {} is terrible.", "An awful {}, and it broke at once."),
}


def _calls(count: int) -> Iterator[Call]:
    rng = random.Random(3)
    for number in range(count):
        feeling, thing = rng.choice([*_OPINIONS]), rng.choice(_THINGS)
        text = (
            f"Review {rng.randint(10_000, 99_999)}: {rng.choice(_OPINIONS[feeling]).format(thing)}"
        )
        yield Call(number, [("system", "How does the customer feel?"), ("user", text)], feeling)


def gain(lab: Lab) -> Iterator[Row]:
    """A scripted baseline that is always right, and the model at $SMALL_MODEL_URL as candidate.

    The prompt does not name the two labels that production gives.
    The margin is 30 points. The repaired rate is of cases that the prompt was not chosen on.
    """
    if not (url := os.environ.get("SMALL_MODEL_URL")):
        yield {"Template": "Not run: set SMALL_MODEL_URL to an OpenAI-compatible server"}
        return
    calls = list(_calls(lab.scaled(60, 60)))
    answers = {call.messages[-1][1]: call.answer for call in calls}

    async def complete(request: Request) -> JSONResponse:
        text = answers[(await request.json())["messages"][-1]["content"]]
        return JSONResponse({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]})

    lab.swapgate("capture --from litellm", lab.write_log("calls.jsonl", calls))
    lab.swapgate(f"build-evals --out {SUITE} --cases all")
    lab.approve()
    small = f'base_url = "{url}"\nparams = {{ temperature = 0, max_tokens = 8 }}'
    lab.write("swapgate.toml", f"[models.small]\n{small}\n")
    app = Starlette(routes=[Route("/v1/chat/completions", complete, methods=["POST"])])
    with serve_http(app, "127.0.0.1:0") as port:
        lab.swapgate(
            f"plan --suite {SUITE} --baseline old@http://127.0.0.1:{port}/v1 --candidate small "
            f"--repair --judge deterministic --max-regression 0.3 --budget none --concurrency 2 "
            f"--out {RECEIPT}"
        )
    receipt = json.loads((lab.folder / RECEIPT).read_bytes())
    names = {template["id"]: template["name"] for template in receipt["templates"]}
    for trial in receipt["plan"]["trials"]:
        yield {
            "Template": names[trial["template"]],
            "Prompt": "repaired" if trial["repaired"] else "as recorded",
            "Cases": trial["replayed"],
            "Pass rate": trial["pass_rate"],
            "Verdict": trial["verdict"],
        }
