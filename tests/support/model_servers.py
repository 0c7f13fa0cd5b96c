"""A real LiteLLM proxy and a real llama.cpp server, on loopback only."""

import contextlib
import json
import os

import httpx2
import pytest

from tests.support.project import eventually
from tests.support.services import free_ports, require, running

OFFLINE = (
    "LITELLM_LOCAL_MODEL_COST_MAP=True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS=True",
    "LITELLM_LOCAL_BLOG_POSTS=True",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS=True",
    "LITELLM_LOCAL_POLICY_TEMPLATES=True",
    "LITELLM_TELEMETRY=False",
    "AWS_EC2_METADATA_DISABLED=true",
    "NO_GCE_CHECK=true",
)


def require_variable(name, what):
    """Its value. Without it the test is skipped, except in CI, which sets it."""
    if not (value := os.environ.get(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"set {name} to {what}")
    return value


@contextlib.contextmanager
def litellm_proxy(config, folder):
    """Yield the base URL. `config` is the proxy's configuration: a file's path, or its content."""
    program = require_variable("LITELLM", "the path of the litellm program")
    if isinstance(config, dict):
        content, config = config, folder / "litellm.yaml"
        config.write_text(json.dumps(content))
    command = ["env", "-u", "PYTHONPATH", *OFFLINE, program, "--config", config]
    with _serving([*command, "--telemetry", "False"], "health/liveliness", folder) as url:
        yield url


@contextlib.contextmanager
def llama_server(folder):
    """Yield the base URL of a small chat model, which answers under any name."""
    weights = require_variable("LLAMA_MODEL", "a GGUF file, as make_gguf.py writes one")
    command = [require("llama-server"), "--model", weights, "--offline", "--threads", 1]
    command += ["--temp", 0]  # for requests that give none, which would be answered at random
    with _serving([*command, "--ctx-size", 2048, "--parallel", 2], "health", folder) as url:
        yield url


@contextlib.contextmanager
def _serving(command, health_path, folder):
    (port,) = free_ports(1)
    address, log = f"http://127.0.0.1:{port}", folder / f"{port}.log"

    def is_up():
        with contextlib.suppress(httpx2.TransportError):
            return httpx2.get(f"{address}/{health_path}", trust_env=False).is_success
        return False

    with running([*command, "--host", "127.0.0.1", "--port", port], log) as server:
        eventually(lambda: server.poll() is not None or is_up(), seconds=240)
        assert server.poll() is None, log.read_text()[-4000:]
        yield f"{address}/v1"
