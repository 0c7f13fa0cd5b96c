import asyncio
import signal
import subprocess
import sys
import threading

import pytest

import swapgate
from tests.support.nightly import CASES

FUNCTIONS = (
    "approve build_suite capture clusters compare evaluate latest load_config plan query verify"
    " watch"
)
ERRORS = (
    "Input InvalidReceipt NotFound StaleReceipt Store Suite Swapgate Unauthenticated "
    "UnfinishedRun Usage"
)


def test_the_exported_names():
    errors = {f"{name}Error" for name in ERRORS.split()}
    assert set(swapgate.__all__) == {"Config", "Receipt", *FUNCTIONS.split(), *errors}
    assert all(callable(getattr(swapgate, name)) for name in dir(swapgate))
    assert all(issubclass(getattr(swapgate, name), swapgate.SwapgateError) for name in errors)
    assert not hasattr(swapgate, "Path")


def test_importing_loads_nothing_heavy():
    code = "import sys, swapgate; print({'pydantic', 'duckdb', 'asyncio'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_whole_line_inside_a_running_event_loop(site):
    async def cell():
        assert site.traffic().stored == CASES
        [row] = swapgate.query("select messages from traces where response_id = ?", ["call-3"])
        assert row["messages"][-1] == {"role": "user", "content": "Ticket 3"}
        assert [template.calls for template in swapgate.clusters(since="1d").templates] == [CASES]
        swapgate.build_suite("s.yaml", cases=10)
        with pytest.raises(swapgate.SuiteError, match="pending"):
            swapgate.compare("s.yaml", baseline="old", candidate="bad")
        swapgate.approve("s.yaml", by="tester")
        receipt = swapgate.compare("s.yaml", baseline="old", candidate="bad", out="r.json")
        assert (receipt.verdict, len(receipt.cases)) == ("fail", 10)
        assert swapgate.verify("r.json") == swapgate.latest("s") == receipt
        assert swapgate.evaluate("s.yaml", model="old", save_baseline=True).verdict == "pass"
        assert swapgate.evaluate("s.yaml", model="bad", compare=True).verdict == "fail"

    asyncio.run(cell())


def test_an_interrupt_stops_the_spending_and_keeps_the_answers(site):
    def interrupt(step, done, total):
        if done == 3:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    models = {"baseline": "old", "candidate": "new"}
    with pytest.raises(KeyboardInterrupt):
        swapgate.compare(site.approved().suite, **models, progress=interrupt)
    assert len(site.calls) < 2 * CASES
    assert swapgate.compare(site.suite, **models, resume=True).verdict == "pass"
    assert len(site.calls) == 2 * CASES


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: swapgate.capture("csv", "calls.jsonl"), "UsageError"),
        (lambda: swapgate.capture("otel", "calls.jsonl"), "InputError"),
        (lambda: swapgate.query("select nothing from traces"), "UsageError"),
        (lambda: swapgate.build_suite("s.yaml", cases=0), "UsageError"),
        (lambda: swapgate.clusters(since="lately"), "UsageError"),
    ],
)
def test_bad_arguments_raise_a_public_error(site, call, error):
    site.traffic()
    with pytest.raises(getattr(swapgate, error)):
        call()
