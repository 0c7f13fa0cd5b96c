"""Starting a draft or a run, and watching it."""

from __future__ import annotations

from swapgate_core import history
from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_evaluator.ui.jobs import Jobs
from swapgate_evaluator.ui.screen import Screen, draw, link
from swapgate_evaluator.ui.suite_files import SuiteFiles

_DRY, _RESUME = "--dry-run", "--resume"


class JobScreens:
    def __init__(self, config: Config, jobs: Jobs, suites: SuiteFiles) -> None:
        self._config, self._jobs, self._suites = config, jobs, suites

    def new_run(self, **given: str) -> Screen:
        ledger = history.read_ledger(self._config.data)
        baselines = [link.baseline for link in reversed(ledger.receipts) if link.baseline]
        candidates = [run.candidate for run in reversed(ledger.runs) if run.kind == "compare"]
        models = list(dict.fromkeys([*self._config.models, *baselines, *candidates]))
        given = {"baseline": baselines[0]} | given if baselines else given
        values = {"suites": self._suites.find(), "models": models, "config": self._config}
        return draw("new-run", "Start a run", "runs", given=given, **values)

    def job(self, id: int) -> Screen:
        job = self._jobs.get(id)
        ended = job.exit_code  # read first, so that the output is whole if it has ended
        kind = "dry run" if _DRY in job.arguments else "run"
        kind = "draft" if job.arguments[0] == "build-evals" else kind
        options: dict[str, str] = {}
        for name, _, value in (argument[2:].partition("=") for argument in job.arguments[1:]):
            options[name] = f"{options[name]} {value}" if name in options else value
        values = {"id": id, "job": job, "exit_code": ended, "kind": kind, "options": options}
        return draw("job", kind.capitalize(), "suites" if kind == "draft" else "runs", **values)

    def start_draft(self, out: str, cases: str = "", since: str = "") -> dict[str, str]:
        if not (out := out.strip()) or "/" in out or out.startswith("."):
            raise UsageError("That is no name for a suite", "An example is support.yaml.")
        out += "" if out.endswith((".yaml", ".yml")) else ".yaml"
        return self._start("build-evals", *_options({"out": out, "cases": cases, "since": since}))

    def start_dry_run(self, suite: str, candidate: str, **given: str) -> dict[str, str]:
        """With several candidates it is a plan."""
        self._suites.check(suite)
        if not (candidates := candidate.replace(",", " ").split()):
            raise UsageError("A run needs a candidate", "Name the model that you want to move to.")
        options = {name: given.get(name, "") for name in ("baseline", "judge-model", "budget")}
        return self._start(
            "plan" if candidates[1:] else "compare",
            *_options({"suite": suite, **options}),
            *(f"--candidate={name}" for name in candidates),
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


def _options(given: dict[str, str]) -> list[str]:
    """Joined to their names, so that no value can be read as another option."""
    return [f"--{name}={value.strip()}" for name, value in given.items() if value.strip()]
