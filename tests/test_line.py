"""The whole line, from traffic to a verified receipt."""

import json
import socket
import stat

import pytest

from tests.support.models import model_server
from tests.support.project import TELEMETRY
from tests.support.traffic import logged_call

LABELS = ("billing", "shipping")


@pytest.fixture
def tickets(project):
    project.capture(
        logged_call(n, f"Ticket {n}", LABELS[n % 2], system="Label the ticket.", temperature=0.2)
        for n in range(20)
    )
    return project


def labeller(wrong_below):
    """The model `new` mislabels the tickets below a number."""

    def answer(request):
        number = int(request["messages"][-1]["content"].split()[1])
        return LABELS[(number + (request["model"] == "new" and number < wrong_below)) % 2]

    return answer


@pytest.mark.parametrize(
    ("folder", "source", "pattern"),
    [
        ("litellm-jsonl", "litellm", "*.jsonl"),
        ("otel-openai-v2-span", "otel", "*.traces.json"),
        ("openllmetry-openai-0.40", "otel", "*.traces.json"),
    ],
)
def test_real_captures_reach_a_verified_receipt(project, folder, source, pattern):
    project.run("capture", "--from", source, *(TELEMETRY / folder).glob(pattern))
    project.approved_suite()
    with model_server(lambda request: "") as url:
        receipt = project.compare(url, code=2)
    assert len(receipt["cases"]) >= 5
    project.run("verify", "receipt.json")


@pytest.mark.parametrize(
    ("wrong", "flags", "code"),
    [
        (1, [], 0),  # 1.0 - 0.95 is above 0.05 in floats
        (2, [], 2),
        (10, ["--max-regression", "1"], 0),
        (11, ["--max-regression", "1"], 2),
    ],
)
def test_exactly_at_a_threshold_passes(tickets, wrong, flags, code):
    tickets.approved_suite()
    with model_server(labeller(wrong)) as url:
        receipt = tickets.compare(url, *flags, code=code)
    assert receipt["verdict"] == ("fail" if code else "pass")
    assert receipt["baseline"]["pass_rate"] == 1
    assert receipt["candidate"]["pass_rate"] == (20 - wrong) / 20


def test_the_whole_request_is_replayed_on_both_models(tickets):
    tickets.approved_suite()
    requests = []
    with model_server(lambda request: requests.append(request) or "billing") as url:
        tickets.compare(url)
    seventh = [r for r in requests if r["messages"][-1]["content"] == "Ticket 7"]
    assert sorted(request["model"] for request in seventh) == ["new", "old"]
    assert seventh[0]["messages"][0] == {"role": "system", "content": "Label the ticket."}
    assert seventh[0]["temperature"] == 0.2


def test_a_pending_or_edited_suite_does_not_run(tickets):
    tickets.run("build-evals", "--out", "suite.yaml")
    with model_server(pytest.fail) as url:
        models = ["--baseline", f"old@{url}", "--candidate", f"new@{url}", "--budget", "none"]
        assert "pending" in tickets.run("compare", "--suite", "suite.yaml", *models, code=1).stderr
        tickets.run("approve", "suite.yaml", "--by", "tester")
        suite = tickets.root / "suite.yaml"
        suite.write_text(suite.read_text().replace("Ticket 7", "Ticket 9"))
        assert "edited" in tickets.run("compare", "--suite", "suite.yaml", *models, code=1).stderr


def test_a_dead_endpoint_never_passes(tickets):
    tickets.approved_suite()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        receipt = tickets.compare(url, "--fail-under", "0", "--max-regression", "1", code=3)
    assert receipt["verdict"] == "inconclusive"


def test_a_receipt_is_signed_with_a_private_key_and_shows_tampering(tickets):
    tickets.approved_suite()
    with model_server(labeller(20)) as url:
        receipt = tickets.compare(url, code=2)
    assert receipt["suite"]["approved_by"] == "tester"
    assert {stat.S_IMODE(key.stat().st_mode) for key in tickets.data.glob("keys/*.key")} == {0o600}
    tickets.run("verify", "receipt.json")
    tickets.write("forged.json", json.dumps(receipt | {"verdict": "pass"}))
    tickets.run("verify", "forged.json", code=2)
    for key in tickets.data.glob("keys/receipt*"):
        key.unlink()
    tickets.run("verify", "receipt.json", code=1)
    assert not list(tickets.data.glob("keys/receipt*"))


def test_the_demo_shows_every_verdict_a_valid_receipt_and_a_plan(project):
    shown = project.run("demo", "--dir", "tour").stdout
    assert all(word in shown for word in ("PASS", "FAIL", "Valid", "scripted", "<EMAIL_"))
    assert "INCONCLUSIVE" in shown and "4 of 4 templates can move" in shown
    assert not project.data.exists()
