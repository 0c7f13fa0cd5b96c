"""Drafts and runs that the application starts: the commands themselves, as child processes."""

from __future__ import annotations

import collections
import itertools
import json
import os
import re
import shlex
import signal
import subprocess
import threading
from collections.abc import Sequence

from swapgate_core.config import Config
from swapgate_core.errors import NotFoundError, UsageError
from swapgate_core.progress import LINE_START, LINES_VARIABLE

_KEPT_LINES = 400
_TABLE_ROW = re.compile(r"\S {2,}\S|──")
_RECEIPT = re.compile(r"Receipt: .*?(\d{8}T\d{6}Z-[0-9a-f]+)\.json")


class Job:
    def __init__(self, command: Sequence[str], arguments: list[str], config: Config) -> None:
        self.arguments = arguments
        self.progress: tuple[str, int, int | None] = ("Starting", 0, None)
        self.stopping = False
        self.receipt_id: str | None = None
        self._lines = collections.deque[str](maxlen=_KEPT_LINES)
        self._process = subprocess.Popen(
            [*command, *arguments],
            env=os.environ | {"SWAPGATE_DATA_DIR": str(config.data.root), LINES_VARIABLE: "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,  # so that Ctrl-C reaches it once, through `stop`
        )
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    @property
    def exit_code(self) -> int | None:
        return None if self._reader.is_alive() else self._process.returncode

    @property
    def output(self) -> list[tuple[bool, str]]:
        """In blocks, each with whether it is a table, whose lines must not be wrapped."""
        blocks = itertools.groupby(self._lines.copy(), lambda line: bool(_TABLE_ROW.search(line)))
        return [(is_table, "".join(lines)) for is_table, lines in blocks]

    @property
    def typed(self) -> str:
        return shlex.join(["swapgate", *self.arguments])

    def stop(self) -> None:
        """As Ctrl-C would: a run keeps its answers and signs what it has."""
        if not self.stopping:
            self.stopping = True
            self._process.send_signal(signal.SIGINT)

    def wait(self) -> None:
        self._reader.join()

    def _read(self) -> None:
        with self._process as process:
            for line in process.stdout or ():
                if line.startswith(LINE_START):
                    self.progress = tuple(json.loads(line.removeprefix(LINE_START)))
                    continue
                self._lines.append(line)
                if found := _RECEIPT.match(line):
                    self.receipt_id = found[1]


class Jobs:
    def __init__(self, config: Config, command: Sequence[str]) -> None:
        self.all: dict[int, Job] = {}
        self._config, self._command = config, command
        self._starting = threading.Lock()

    def start(self, arguments: list[str]) -> int:
        if any("\0" in argument for argument in arguments):
            raise UsageError("A name cannot hold a null character")
        with self._starting:
            for number, job in self.running().items():
                if job.arguments == arguments:  # a second click must not spend a second budget
                    return number
            self.all[len(self.all) + 1] = Job(self._command, arguments, self._config)
            return len(self.all)

    def get(self, number: int) -> Job:
        if number not in self.all:
            raise NotFoundError("There is no such job", "Jobs last as long as `swapgate ui` does.")
        return self.all[number]

    def running(self) -> dict[int, Job]:
        return {number: job for number, job in self.all.copy().items() if job.exit_code is None}

    def close(self) -> None:
        for job in self.running().values():
            job.stop()
        for job in self.all.values():
            job.wait()
