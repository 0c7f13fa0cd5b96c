"""The demo's steps: the commands that a user would type, run for real in a folder of their own."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from swapgate.cli.commands.ui import open_ui
from swapgate.cli.output import say
from swapgate.demo.models import PRICES, scripted_models
from swapgate.demo.traffic import send_traffic
from swapgate_core.config import load_config
from swapgate_core.errors import Exit, SwapgateError, UsageError
from swapgate_core.web import serve_http

_SWAPGATE = (sys.executable, "-m", "swapgate")
_NEXT = """\
  swapgate collect
  # then, where your application runs:
  export OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:4317
  export OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental
  export OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY
  # or import logs: swapgate capture --from litellm calls.jsonl
  swapgate build-evals --out suite.yaml
  swapgate review suite.yaml
  swapgate plan --suite suite.yaml --baseline openai:gpt-4o --candidate openai:gpt-4o-mini"""


def run_tour(folder: Path | None, *, ui: bool = False) -> None:
    folder = folder or Path(tempfile.mkdtemp(prefix="swapgate-demo-"))
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty", "Name a new folder.")
    # The user's own settings must not steer the demo at their store, exporters or proxy.
    for name in list(os.environ):
        if name.startswith(("SWAPGATE_", "OTEL_")) or name.lower().endswith("_proxy"):
            del os.environ[name]

    with contextlib.chdir(folder), serve_http(scripted_models(), "127.0.0.1:0") as port:
        Path("swapgate.toml").write_text(_config(port))
        _heading("1. Collect four applications' traffic over OTLP")
        with _collector() as address:
            say(f"Sent {send_traffic(address)} calls with the OpenTelemetry SDK.")
        _run("sql", "select service, count(*) as calls, min(messages[1]->>'content') as redacted"
             " from traces group by 1 order by 1")  # fmt: skip

        _heading("2. Draft a suite and approve it")
        _run("build-evals", "--out", "suite.yaml")
        _run("approve", "suite.yaml", "--by", "demo")

        _heading("3. Gate a cheaper model. The models and the judge are scripted, not real")
        swap = ("--suite", "suite.yaml", "--baseline", "production", "--candidate", "cheaper")
        say("It words its prose differently, so with no judge nobody can tell whether it is right.")
        _run("compare", *swap, "--judge-model", "none", expect=Exit.INCONCLUSIVE)
        say("\nBy default the baseline judges, once it has been tested on seeded faults.")
        _run("compare", *swap, "--rejudge", "--out", "pass.json")
        _run("verify", "pass.json")

        _heading("4. Gate the cheapest model")
        _run("compare", *swap[:-1], "cheapest", "--out", "fail.json", expect=Exit.FAIL)

        _heading("5. Plan: the cheapest safe model for each prompt")
        _run(
            "plan",
            *swap,
            "--candidate",
            "cheapest",
            "--out",
            "plan.json",
            "--routes",
            "routes.yaml",
        )
        _heading("Now with your own traffic")
        say(f"{_NEXT}\n\nThe demo's files are in {folder}")
        if ui:
            _heading("The demo's traffic, suite and runs in the browser")
            open_ui(load_config())


def _config(port: int) -> str:
    return "\n".join(
        f'[models.{name}]\nbase_url = "http://127.0.0.1:{port}/v1"\n'
        f"input_price = {input_price}\noutput_price = {output_price}\n"
        for name, (input_price, output_price) in PRICES.items()
    )


def _heading(text: str) -> None:
    say(f"\n{text}", fg="cyan", bold=True)


def _run(*arguments: str, expect: Exit = Exit.PASS) -> None:
    typed = (f'"{word}"' if "'" in word else shlex.quote(word) for word in arguments)
    say(f"$ swapgate {' '.join(typed)}", dim=True)
    if (code := subprocess.call([*_SWAPGATE, *arguments])) != expect:
        raise SwapgateError(f"The demo's `swapgate {arguments[0]}` exited {code}")


@contextlib.contextmanager
def _collector() -> Iterator[str]:
    """Yield the gRPC address of a real collector process."""
    say("$ swapgate collect", dim=True)
    command = [*_SWAPGATE, "collect", "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            if not (listening := re.search(r"grpc=(\S+)", process.stdout.readline())):
                raise SwapgateError("The demo's collector did not start")
            yield listening[1]
        finally:
            process.terminate()
