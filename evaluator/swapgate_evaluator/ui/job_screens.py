"""Starting a draft or a run, and watching it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from swapgate_core import history
from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_evaluator.receipt.model import EXIT_CODES
from swapgate_evaluator.ui.jobs import Jobs
from swapgate_evaluator.ui.screen import Screen, draw, link
from swapgate_evaluator.ui.suite_files import SuiteFiles

_DRY, _RESUME = "--dry-run", "--resume"
_KINDS = {"build-evals": "draft", "watch": "watch"}
_VERDICTS = {int(code): verdict for verdict, code in EXIT_CODES.items()}


class JobScreens:
    def __init__(self, config: Config, jobs: Jobs, suites: SuiteFiles) -> None:
        self._config, self._jobs, self._suites = config, jobs, suites

    def new_run(self, **given: str) -> Screen:
        return self._form("new-run", "Start a run", self._suites.find(), given)

    def new_watch(self, **given: str) -> Screen:
        drafted = [file for file, drafted in self._suites.find().items() if drafted]
        return self._form("new-watch", "Watch production", drafted, given)

    def _form(self, name: str, title: str, suites: Iterable[str], given: dict[str, str]) -> Screen:
        ledger = history.read_ledger(self._config.data)
        baselines = [link.baseline for link in reversed(ledger.receipts) if link.baseline]
        candidates = [run.candidate for run in reversed(ledger.runs) if run.kind == "compare"]
        models = list(dict.fromkeys([*self._config.models, *baselines, *candidates]))
        given = {"baseline": baselines[0]} | given if baselines else given
        values = {"suites": suites, "models": models, "config": self._config}
        return draw(name, title, "runs", given=given, **values)

    def job(self, id: int) -> Screen:
        job = self._jobs.get(id)
        ended = job.exit_code  # read first, so that the output is whole if it has ended
        kind = _KINDS.get(job.arguments[0], "dry run" if _DRY in job.arguments else "run")
        options: dict[str, str] = {}
        for name, _, value in (argument[2:].partition("=") for argument in job.arguments[1:]):
            options[name] = f"{options[name]} {value}" if name in options else value
        options["old"], _, options["new"] = options.pop("prompt", "").partition("=")
        options["repair"] = "on" if "repair" in options else ""
        values = {"id": id, "job": job, "exit_code": ended, "kind": kind, "options": options}
        values["verdict"] = _VERDICTS.get(ended) if job.receipt_id and ended is not None else None
        return draw("job", kind.capitalize(), "suites" if kind == "draft" else "runs", **values)

    def start_draft(self, out: str, cases: str = "", since: str = "") -> dict[str, str]:
        if not (out := out.strip()) or "/" in out or out.startswith("."):
            raise UsageError("That is no name for a suite", "An example is support.yaml.")
        out += "" if out.endswith((".yaml", ".yml")) else ".yaml"
        return self._start("build-evals", *_options({"out": out, "cases": cases, "since": since}))

    def start_watch(self, suite: str, **given: str) -> dict[str, str]:
        self._suites.check(suite)
        options = {name: given.get(name, "") for name in ("since", "judge-model", "budget")}
        return self._start("watch", *_options({"suite": suite, **options}))

    def start_dry_run(
        self,
        suite: str,
        candidate: str,
        old: str = "",
        new: str = "",
        repair: bool = False,
        **given: str,
    ) -> dict[str, str]:
        """With several candidates, or with `repair`, it is a plan."""
        self._suites.check(suite)
        candidates, prompt = candidate.replace(",", " ").split(), _prompt(old.strip(), new.strip())
        if not candidates and (repair or not prompt):
            raise UsageError("A run needs a candidate", "Name the model that you want to move to.")
        options = {name: given.get(name, "") for name in ("baseline", "judge-model", "budget")}
        return self._start(
            "plan" if candidates[1:] or repair else "compare",
            *_options({"suite": suite, **options, "prompt": prompt}),
            *(f"--candidate={name}" for name in candidates),
            *["--repair"] * repair,
            _DRY,
        )

    def start_run(self, job: int, resume: bool = False) -> dict[str, str]:
        """Only what a dry run has estimated can be started."""
        earlier = self._jobs.get(job)
        arguments = [argument for argument in earlier.arguments if argument not in (_DRY, _RESUME)]
        return self._start(*arguments, *[_RESUME] * resume)

    def stop_job(self, job: int) -> dict[str, str]:
        self._jobs.get(job).stop()
        return {"go": link("job", id=job)}

    def _start(self, *arguments: str) -> dict[str, str]:
        return {"go": link("job", id=self._jobs.start(list(arguments)))}


def _prompt(old: str, new: str) -> str:
    """A prompt is sent to a model, so a page may name no file that is hidden or lies elsewhere."""
    if not (old or new):
        return ""
    if not (old and new):
        raise UsageError("A prompt change needs both files", "Name today's prompt and the new one.")
    for name in (old, new):
        if "=" in name or not Path(name).is_file() or _is_out_of_sight(name):
            raise UsageError(
                f"There is no prompt file {name} in this folder",
                "`swapgate compare --prompt` takes any file.",
            )
    return f"{old}={new}"


def _is_out_of_sight(file: str) -> bool:
    """Hidden, or outside the working folder, from where its path starts with two dots."""
    path = Path(os.path.relpath(os.path.realpath(file)))
    return any(part.startswith(".") for part in path.parts)


def _options(given: dict[str, str]) -> list[str]:
    """Joined to their names, so that no value can be read as another option."""
    return [f"--{name}={value.strip()}" for name, value in given.items() if value.strip()]
