"""The product as a user drives it: real processes in a scratch folder."""

import contextlib
import json
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import duckdb

SWAPGATE = [sys.executable, "-m", "swapgate"]
REPOSITORY = Path(__file__).parents[2]
TELEMETRY = REPOSITORY / "tests" / "data" / "telemetry"


class Collector(NamedTuple):
    process: subprocess.Popen
    grpc: str
    http: str


@dataclass
class Project:
    root: Path

    @property
    def data(self):
        return self.root / ".swapgate"

    def run(self, *args, code=0, stdin=""):
        """Run a command and assert its exit code, unless `code` is None."""
        done = subprocess.run(
            [*SWAPGATE, *map(str, args)],
            cwd=self.root,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert code in (None, done.returncode), f"{done.returncode}\n{done.stdout}{done.stderr}"
        assert "--verbose" in args or "Traceback" not in done.stderr, done.stderr
        return done

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def capture(self, records, *flags, source="litellm"):
        lines = "".join(json.dumps(record) + "\n" for record in records)
        return self.run("capture", "--from", source, "-", *flags, stdin=lines)

    def query(self, sql):
        """Read the store as any other DuckDB client would."""
        with duckdb.connect(self.data / "traces.duckdb", read_only=True) as database:
            cursor = database.execute(sql)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def approved_suite(self, name="suite.yaml"):
        self.run("build-evals", "--out", name, "--cases", "all")
        self.run("approve", name, "--by", "tester")
        return self.root / name

    def compare(self, url, *flags, code=0):
        """Gate the model `new` against `old`, both served at `url`, and return the receipt."""
        models = ["--baseline", f"old@{url}", "--candidate", f"new@{url}"]
        options = ["--suite", "suite.yaml", "--budget", "none", "--out", "receipt.json"]
        self.run("compare", *models, *options, *flags, code=code)
        return json.loads((self.root / "receipt.json").read_bytes())

    @contextlib.contextmanager
    def collector(self, *flags):
        command = [*SWAPGATE, "collect", "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0"]
        with subprocess.Popen(
            [*command, *map(str, flags)], cwd=self.root, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                listening = re.search(r"grpc=(\S+) http=(\S+)", process.stdout.readline())
                assert listening, "the collector did not start"
                yield Collector(process, *listening.groups())
            finally:
                process.terminate()


def eventually(condition, seconds=60):
    """Wait for `condition()` to be true, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value
