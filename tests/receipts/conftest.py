import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from swapgate_core.config import load_config
from tests.support.project import REPOSITORY


@pytest.fixture
def config(project):
    return load_config()


@pytest.fixture(scope="session")
def node():
    """Call a function of `bridge.mjs`, which puts questions to the TypeScript package."""
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    if not shutil.which("node"):
        give_up("Node 20 is not installed, so the TypeScript verifier is not tested")
    if not (REPOSITORY / "sdk" / "dist" / "index.js").exists():
        give_up("The TypeScript verifier is not built: run `npm ci` in sdk/")
    command, pipe = ["node", Path(__file__).with_name("bridge.mjs")], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as process:

        def call(*question):
            process.stdin.write(json.dumps(question).encode() + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        yield call
