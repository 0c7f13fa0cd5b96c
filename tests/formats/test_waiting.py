"""A store of format 1 in which a span waits for its log records, and other records for theirs."""

import tarfile

from tests.support.project import TELEMETRY

EVENTS = TELEMETRY / "otel-openai-v2-events"


def test_both_are_joined_when_their_other_halves_come(project):
    with tarfile.open(TELEMETRY.parent / "waiting-0.1.0.tar.xz") as packed:
        packed.extractall(project.root, filter="tar")
    project.run("capture", "--from", "otel", EVENTS / "plain.logs.json", EVENTS / "pii.traces.json")
    query = "select json_array_length(messages) turns, left(output, 15) answer from traces"
    assert project.query(f"{query} order by 1") == [
        {"turns": 2, "answer": "About every 200"},
        {"turns": 4, "answer": "I will text you"},
    ]
