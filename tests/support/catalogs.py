"""Running catalogs in this process, against loopback models that answer from a function."""

import asyncio
import json
import sys
from pathlib import Path

import pytest
import yaml

from swapgate_core.config import load_config
from swapgate_evaluator.evaluate import evaluate
from swapgate_evaluator.replay import RunOptions
from tests.support.models import model_server

CALL_USD = 0.00011
"""What one call to `model_server` costs at a dollar a million tokens."""


def task(name="t", **fields):
    return {"id": name, "description": f"Do {name}.", **fields}


def write_catalog(tasks, name="tasks.yaml"):
    Path(name).write_text(yaml.safe_dump({"tasks": tasks}, sort_keys=False))
    return Path(name)


def tool_use(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"content": None, "tool_calls": [{"id": "c", "type": "function", "function": function}]}


def swarm_script(source, **settings):
    """`[eval]` settings for a swarm in Python, which finds its task in `task`."""
    preamble = "import json, os, subprocess, sys, time\ntask = json.load(sys.stdin)\n"
    Path("swarm.py").write_text(preamble + source)
    return {"swarm": {"command": [sys.executable, "-S", "swarm.py"], **settings}}


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Bench:
    """Two models, `agent` and `judge`. Set each to its reply, or to a function of the request."""

    def __init__(self):
        self.agent, self.judge = "An answer.", "PASS"
        self.url, self.price = None, 1
        self.requests = {"agent": [], "judge": []}
        self.notices = []

    def answer(self, body):
        self.requests[body["model"]].append(body)
        reply = getattr(self, body["model"])
        return reply(body) if callable(reply) else reply

    def config(self, **settings):
        model = {"base_url": self.url, "input_price": self.price, "output_price": self.price}
        return load_config(models={"agent": model, "judge": model}, **settings)

    def evaluate(self, suite, *, compare=False, save=False, burn=False, resume=False, **settings):
        """`suite` is a path, or a list of tasks."""
        return asyncio.run(
            evaluate(
                self.config(**settings),
                suite if isinstance(suite, Path) else write_catalog(suite),
                "agent",
                compare=compare,
                save_baseline=save,
                burn=burn,
                options=RunOptions(resume=resume, notify=self.notices.append),
            )
        )

    def result(self, one_task, **settings):
        return self.evaluate([one_task], **settings).receipt.cases[0].candidate


@pytest.fixture
def bench():
    made = Bench()
    with model_server(made.answer) as made.url:
        yield made
