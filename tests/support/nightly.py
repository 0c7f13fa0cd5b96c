"""A project with traffic, two priced models on a loopback server, and a job."""

import asyncio
import contextlib
import json
import threading
import time

import swapgate
from swapgate_evaluator.schedule import run_once
from tests.support.models import model_server
from tests.support.traffic import START, logged_call

LABELS = ("billing", "shipping")
CASES = 20
CALL_USD = 0.00011
"""100 tokens in and 10 out, at a dollar a million."""

JOB = {
    "name": "nightly",
    "cron": "0 3 1 1 *",
    "suite": "suites/support.yaml",
    "baseline": "old",
    "candidate": "new",
}


class Site:
    """The model `bad` mislabels every ticket. Calls past `hold_after` wait for `release`."""

    def __init__(self, project):
        self.project, self.url = project, None
        self.calls, self.hold_after, self.release = [], None, threading.Event()
        self.suite = project.root / JOB["suite"]
        self._logged, self._counting = 0, threading.Lock()

    def answer(self, request):
        with self._counting:
            self.calls.append(request)
            held = self.hold_after is not None and len(self.calls) > self.hold_after
        if held:
            self.release.wait(60)
        if request["messages"][-1]["content"].startswith("{"):
            return "I do not grade answers."
        if request["model"] == "bad":
            return "a private wrong answer"
        return LABELS[int(request["messages"][-1]["content"].split()[-1]) % 2]

    def configure(self, *jobs, top=""):
        """Each of `jobs` is laid over JOB."""
        lines = [top, "[replay]\nconcurrency = 2"]
        for name in ("old", "new", "bad", "keyed"):
            lines += [f"[models.{name}]", f'base_url = "{self.url}"']
            lines += ["input_price = 1", "output_price = 1"]
        lines.append('api_key_env = "NIGHTLY_TEST_KEY"')
        for job in jobs or [{}]:
            given = {name: value for name, value in (JOB | job).items() if value is not None}
            lines += ["[[jobs]]", *(f"{k} = {json.dumps(v)}" for k, v in given.items())]
        self.project.write("swapgate.toml", "\n".join(lines))

    def traffic(self, count=CASES, system="Label the ticket as billing or shipping.", **changes):
        numbers, shift = range(self._logged, self._logged + count), time.time() - 3600 - START
        self._logged += count
        calls = (
            logged_call(n, f"Ticket {n}", LABELS[n % 2], system=system, max_tokens=20)
            | {"startTime": START + shift, "endTime": START + shift + 1}
            | changes
            for n in numbers
        )
        log = self.project.write("calls.jsonl", "\n".join(map(json.dumps, calls)))
        return swapgate.capture("litellm", log)

    def approved(self):
        self.traffic()
        swapgate.build_suite(self.suite)
        swapgate.approve(self.suite, by="tester")
        return self

    def once(self, force=False):
        """The reports of `schedule --once`, run in this process."""
        config = swapgate.load_config()
        return asyncio.run(run_once(config, config.jobs, asyncio.Event(), force=force))

    def night(self):
        [report] = self.once(force=True)
        return report


@contextlib.contextmanager
def open_site(project):
    site = Site(project)
    with model_server(site.answer) as site.url:
        site.configure()
        try:
            yield site
        finally:
            site.release.set()
