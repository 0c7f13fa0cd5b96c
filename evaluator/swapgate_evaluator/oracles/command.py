"""A user's command as an oracle, such as one that runs unit tests on the answer."""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import shutil
import signal
import tempfile
from typing import IO, Any

from swapgate_core.config.oracles import OracleConfig
from swapgate_core.errors import UsageError
from swapgate_core.escape import one_line
from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.reading.code import code_in
from swapgate_evaluator.oracles.base import Outcome

# The command may run what a model wrote, so API keys are not among what it inherits.
_INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TZ", "TMPDIR", "VIRTUAL_ENV")
_TAIL_BYTES = 4096


class CommandOracle:
    def __init__(self, name: str, settings: OracleConfig) -> None:
        self.name, self._settings = name, settings
        self._slots = asyncio.Semaphore(os.cpu_count() or 1)
        inherited = (*_INHERITED, *settings.pass_env)
        self._env = {key: os.environ[key] for key in inherited if key in os.environ}
        if not settings.cwd.is_dir():
            raise UsageError(f"The oracle {name} has no folder {settings.cwd}", "Correct `cwd`.")
        program = settings.command[0]
        if not shutil.which(settings.cwd / program if os.sep in program else program):
            raise UsageError(
                f"The oracle {name} cannot run {program}",
                "Give `command` as a list: an executable file, then each argument.",
            )

    async def decide(self, case: Case, answer: Answer) -> Outcome:
        async with self._slots:
            # Files, since a child that outlives the command would hold a pipe open.
            with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
                given.write(json.dumps(_input(case, answer)).encode())
                given.seek(0)
                try:
                    code = await self._run(given, printed)
                except TimeoutError:
                    return Outcome(False, f"{self.name}: ran past its time limit")
                except OSError as error:
                    return Outcome(None, f"{self.name}: could not start: {error.strerror}")
                said = _last_line(printed)
        reason = f"{self.name}: exit {code}" + (f": {said}" if said else "")
        return Outcome({0: True, 1: False}.get(code), reason)

    async def _run(self, given: IO[bytes], printed: IO[bytes]) -> int:
        process = await asyncio.create_subprocess_exec(
            *self._settings.command,
            stdin=given,
            stdout=printed,
            stderr=printed,
            cwd=self._settings.cwd,
            env=self._env,
            start_new_session=True,
        )
        try:
            return await asyncio.wait_for(process.wait(), self._settings.time_limit.total_seconds())
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()


def _input(case: Case, answer: Answer) -> dict[str, Any]:
    return {
        "case": {
            "id": case.id,
            "template": case.template,
            "cluster": case.cluster,
            "messages": case.request.messages,
            "tools": case.request.tools,
            "params": case.request.params,
            "recorded": case.recorded and _answer(case.recorded),
        },
        "answer": _answer(answer),
    }


def _answer(answer: Answer) -> dict[str, Any]:
    code = code_in(answer.output) or answer.output
    return {"text": answer.output, "code": code, "tool_calls": answer.tool_calls}


def _last_line(printed: IO[bytes]) -> str:
    printed.seek(max(printed.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
    return one_line(printed.read().decode(errors="replace").strip().rpartition("\n")[2], 200)
