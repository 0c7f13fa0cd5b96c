"""A scratch project, and the ways to run swapgate in it."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import wire
from benchmarks.process import Process, Usage, expect
from benchmarks.traffic import Call, questions

REPOSITORY = Path(__file__).parents[1]
PYTHON_ENV = {"PYTHONPATH": os.pathsep.join([str(REPOSITORY), os.environ.get("PYTHONPATH", "")])}
SWAPGATE = (sys.executable, "-m", "swapgate")
SUITE, RECEIPT = "suite.yaml", "receipt.json"
COMPARE = f"compare --suite {SUITE} --baseline old --candidate new --out {RECEIPT}"
CONCURRENCY = 64


class Collector(NamedTuple):
    process: Process
    grpc: str
    http: str


@dataclasses.dataclass(frozen=True)
class Lab:
    folder: Path
    scale: float
    peers: Path | None

    def scaled(self, count: int, least: int = 10) -> int:
        return max(least, round(count * self.scale))

    def fresh(self) -> Lab:
        """An empty project inside this one."""
        folder = self.folder / f"project-{len(list(self.folder.iterdir()))}"
        folder.mkdir()
        return dataclasses.replace(self, folder=folder)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text, encoding="utf-8")

    def write_log(self, name: str, calls: Iterable[Call]) -> Path:
        path = self.folder / name
        with path.open("wb") as file:
            file.writelines(wire.litellm_line(call) for call in calls)
        return path

    def start(self, *command: object) -> Process:
        return Process(command, self.folder, PYTHON_ENV)

    def run(self, *command: object) -> Usage:
        with self.start(*command) as process:
            return process.finish()

    def swapgate(self, words: str, *more: object) -> Usage:
        return self.run(*SWAPGATE, *words.split(), *more)

    def count(self, condition: str = "true") -> int:
        query = f"select count(*) as n from traces where {condition}"
        return int(json.loads(self.swapgate("sql --format json", query).output)[0]["n"])

    def expect_stored(self, count: int) -> None:
        whole = "incomplete is null and output is not null and messages not like '%@example.%'"
        expect("whole, redacted events", self.count(whole), count)

    def expect_passed(self, cases: int) -> None:
        receipt = json.loads((self.folder / RECEIPT).read_bytes())
        expect("cases in the receipt", len(receipt["cases"]), cases)
        expect("pass rate", receipt["candidate"]["pass_rate"], 1)

    def stored_bytes(self, name: str = ".swapgate") -> int:
        return sum(p.stat().st_size for p in (self.folder / name).rglob("*") if p.is_file())

    def draft_all(self, cases: int) -> Usage:
        """Draft a suite that the model of `models` passes."""
        self.swapgate("capture --from litellm", self.write_log("cases.jsonl", questions(cases)))
        return self.swapgate(f"build-evals --out {SUITE} --cases all")

    def approve(self) -> Usage:
        return self.swapgate(f"approve {SUITE} --by benchmark")

    @contextlib.contextmanager
    def collector(self, *flags: str) -> Iterator[Collector]:
        ports = ("--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0")
        with self.start(*SWAPGATE, "collect", *ports, *flags) as process:
            listening = process.announced(r"grpc=(\S+) http=(\S+)\n")
            yield Collector(process, listening[1], listening[2])
            process.finish(stop=True)

    @contextlib.contextmanager
    def models(
        self, delay_ms: int = 0, settings: str = "", more: Iterable[str] = ()
    ) -> Iterator[str]:
        """Serve and configure priced models, and yield their base URL.

        They are `old`, `new`, and `more` at rising prices below theirs.
        """
        with self.start(sys.executable, "-m", "benchmarks.model", delay_ms) as process:
            url = process.announced(r"(http\S+)\n")[1]
            prices = {"old": 0.01, "new": 0.01} | {name: n / 1000 for n, name in enumerate(more, 1)}
            tables = "".join(
                f'[models.{name}]\nbase_url = "{url}"\ninput_price = {usd}\noutput_price = {usd}\n'
                for name, usd in prices.items()
            )
            self.write(
                "swapgate.toml", f"{tables}[replay]\nconcurrency = {CONCURRENCY}\n{settings}"
            )
            yield url
