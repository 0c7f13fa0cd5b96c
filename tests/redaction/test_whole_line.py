"""Personal data planted in every field reaches no file that any stage writes."""

import json

from tests.support.models import model_server
from tests.support.traffic import logged_call

JOB = """
[[jobs]]
name = "nightly"
cron = "0 3 * * *"
suite = "suite.yaml"
baseline = "old@{url}"
candidate = "new@{url}"
budget_usd = "none"
reports = ["nightly.html"]
"""


def planted(field):
    return f"{field}@planted.example"


def call(number):
    arguments = json.dumps({planted("key"): json.dumps({"to": planted("argument")})})
    function = {"name": "send", "description": planted("tool"), "parameters": {"type": "object"}}
    calls = [{"id": "c1", "type": "function", "function": {"name": "send", "arguments": arguments}}]
    record = logged_call(
        number,
        f"Ticket {number}\n{planted('question')}",
        planted("answer"),
        system=f"Escalate to {planted('system')}.",
        tool_calls=calls if number % 2 else None,
        tools=[{"type": "function", "function": function}],
        user=planted("user"),
        stop=[planted("stop")],
    )
    return record | {"id": f"{number}.{planted('id')}", "end_user": planted("end_user")}


def test_no_file_holds_what_was_planted(project):
    failed = call(20) | {"status": "failure", "error_str": f"No quota for {planted('error')}"}
    named = call(21) | {"model": planted("model"), "trace_id": planted("trace")}
    broken = call(22) | {"startTime": planted("time"), "messages": planted("messages")}
    lines = [*map(json.dumps, [*map(call, range(20)), failed, named, broken])]
    lines.append(f'{{"cut short": "{planted("reject")}')
    project.run("capture", "--from", "litellm", "-", stdin="\n".join(lines) + "\n", code=None)
    assert project.query("select * from rejects")
    project.approved_suite()
    with model_server(lambda request: f"Ask {planted('reply')}") as url:
        project.compare(url, code=2)
        project.write("swapgate.toml", JOB.format(url=url))
        project.run("schedule", "--once", "--force", code=2)
    project.run("report", "receipt.json", "--out", "r.html", "--out", "r.md", "--out", "r.xml")

    assert "planted" not in str([project.query(f"from {name}") for name in ("traces", "rejects")])
    files = [path for path in project.root.rglob("*") if path.is_file()]
    assert not [path for path in files if b"@planted" in path.read_bytes()]
