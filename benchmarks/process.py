"""A child process, with its time and memory measured."""

from __future__ import annotations

import contextlib
import os
import re
import resource
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

import psutil

Row = dict[str, str | float]
Found = TypeVar("Found")

PATIENCE_SECONDS = 300
_FIRST_SAMPLE_SECONDS, _SAMPLE_SECONDS = 0.01, 0.1


class BenchmarkError(Exception):
    """The work that was to be timed did not happen."""


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise BenchmarkError(f"{what}: expected {wanted}, found {found}")


class Usage(NamedTuple):
    seconds: float
    cpu: float
    peak_mb: int
    output: str = ""

    def row(self, job: str) -> Row:
        return {"Job": job, "Seconds": self.seconds, "CPU s": self.cpu, "Peak MB": self.peak_mb}


class Process:
    """Its environment starts empty, so that no key, proxy or setting of the user's reaches it."""

    def __init__(self, command: Sequence[object], folder: Path, env: Mapping[str, str]) -> None:
        self._command = [str(word) for word in command]
        self._log = Path(tempfile.mkdtemp(prefix=".log-", dir=folder), "output")
        self._started = time.perf_counter()
        try:
            with self._log.open("wb") as log:
                self._child = subprocess.Popen(
                    self._command,
                    cwd=folder,
                    env={"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8", **env},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )
        except OSError as error:
            raise BenchmarkError(str(error)) from error
        self._root = psutil.Process(self._child.pid)
        self._peak, self._ended = 0, threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        for member in self._family():
            with contextlib.suppress(psutil.Error):
                member.kill()
        self._child.wait()

    def finish(self, *, stop: bool = False, codes: Sequence[int] = (0,)) -> Usage:
        """Wait for an exit with one of `codes`, after SIGTERM if `stop`, and return all usage."""
        if stop:
            self._child.terminate()
        # Popen.wait(timeout) polls, which would round short runs up.
        deadline = threading.Timer(PATIENCE_SECONDS, self._child.kill)
        deadline.daemon = True
        deadline.start()
        before = _reaped_cpu()
        code = self._child.wait()
        seconds = time.perf_counter() - self._started
        deadline.cancel()
        if code not in codes:
            raise self._failure(f"exited {code}")
        return Usage(seconds, _reaped_cpu() - before, self._peak_mb(), self._output())

    def during(self, work: Callable[[], object]) -> Usage:
        """What this process uses while `work` runs here."""
        self._peak = self._resident()
        cpu, started = self._cpu(), time.perf_counter()
        work()
        return Usage(time.perf_counter() - started, self._cpu() - cpu, self._peak_mb())

    def until(self, condition: Callable[[], Found | None]) -> Found:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := condition()):
            if self._child.poll() is not None or time.monotonic() > deadline:
                raise self._failure("ended or stalled")
            time.sleep(0.02)
        return found

    def announced(self, pattern: str) -> re.Match[str]:
        return self.until(lambda: re.search(pattern, self._output()))

    def _output(self) -> str:
        return self._log.read_text(errors="replace")

    def _failure(self, what: str) -> BenchmarkError:
        return BenchmarkError(f"{' '.join(self._command)} {what}:\n{self._output()[-2000:]}")

    def _family(self) -> list[psutil.Process]:
        with contextlib.suppress(psutil.Error):
            return [self._root, *self._root.children(recursive=True)]
        return []

    def _total(self, figure: Callable[[psutil.Process], float]) -> float:
        total = 0.0
        for member in self._family():
            with contextlib.suppress(psutil.Error):
                total += figure(member)
        return total

    def _cpu(self) -> float:
        return self._total(lambda member: sum(member.cpu_times()[:4]))

    def _resident(self) -> int:
        return int(self._total(lambda member: member.memory_info().rss))

    def _peak_mb(self) -> int:
        return round(self._peak / 1e6)

    def _watch(self) -> None:
        """Sample often enough to see a short run, and seldom enough not to slow a long one."""
        pause = _FIRST_SAMPLE_SECONDS
        while not self._ended.wait(pause):
            pause = min(1.2 * pause, _SAMPLE_SECONDS)
            resident = self._resident()
            self._peak = max(self._peak, resident)


def _reaped_cpu() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime
