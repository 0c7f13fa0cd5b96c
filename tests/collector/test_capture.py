import gzip
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from swapgate_core.config import load_config
from swapgate_daemon.control import open_sink
from swapgate_daemon.receive.capture import capture
from swapgate_daemon.receive.decoding import recognised
from swapgate_daemon.status import read_status
from tests.support.collecting import collecting, json_lines, stored
from tests.support.traffic import export_request, logged_call

CALLS = [logged_call(n, f"Hello {n}") for n in range(8)]
IDS = [call["id"] for call in CALLS]


def imported(name, data, source="litellm", **settings):
    Path(name).write_bytes(data)
    return capture(load_config(**settings), source, [Path(name)])


def test_a_folder_of_every_layout_is_imported_once(project):
    project.write("logs/array.json", json.dumps(CALLS[:2], indent=2))
    project.write("logs/deep/stdout.log", f"INFO start\n{json.dumps(CALLS[2], indent=4)}\nbye")
    project.write("logs/.hidden", json.dumps(logged_call(99, "hidden")))
    Path("logs/old").write_bytes(gzip.compress(json_lines(CALLS[3:])))
    first, second = (capture(load_config(), "litellm", [Path("logs")]) for _ in range(2))
    assert (first.stored, second.stored, second.duplicates) == (8, 0, 8)
    assert first.skipped == {"an ordinary log line": 2}
    assert stored(project) == IDS


def test_a_large_file_goes_through_worker_processes(project):
    padded = [call | {"unused": "x" * 2**22} for call in CALLS * 2 + CALLS[:1]]
    outcome = imported("calls", json_lines(padded))
    assert (outcome.stored, outcome.duplicates) == (8, 9)
    assert stored(project) == IDS


def test_a_damaged_file_keeps_its_records_and_is_named(project):
    Path("cut.gz").write_bytes(gzip.compress(json_lines(CALLS[:7]))[:-4])
    Path("wide").write_bytes(json_lines(CALLS).decode().encode("utf-16"))
    Path("good").write_bytes(json_lines(CALLS[7:]))
    done = project.run("capture", "--from", "litellm", "cut.gz", "wide", "good", code=1)
    assert "cut.gz: Compressed file ended" in done.stderr
    assert "wide: The file is UTF-16" in done.stderr
    assert stored(project) == IDS


def test_recognising_nothing_is_an_error(project):
    done = project.run("capture", "--from", "secmcp", "-", stdin='hello\n{"a": \n', code=1)
    assert "1 rejected: not a JSON object (first at stdin:1)" in done.stdout
    assert "No secmcp record" in done.stderr
    assert not recognised(imported("other", b'INFO\n{"level": "INFO"}\n'))
    assert recognised(imported("embeddings", json_lines([CALLS[0] | {"call_type": "embedding"}])))


def test_two_captures_at_once_both_succeed(project):
    with ThreadPoolExecutor() as pool:
        list(pool.map(project.capture, [CALLS[:4], CALLS[4:]]))
    assert stored(project) == IDS


def test_capture_and_forget_go_through_a_running_collector(project):
    calls = [logged_call(n, f"I am user{n}@example.com") for n in range(3)]
    imported("first", json_lines(calls[:1]))
    [row] = project.query("select regexp_extract(messages, '<EMAIL_\\w+>') person from traces")
    with collecting():
        outcome = imported("calls", json_lines(calls) + b"INFO\n{broken\n")
        assert (outcome.stored, outcome.duplicates, outcome.rejected) == (2, 1, 1)
        with open_sink(load_config()) as sink:
            assert sink.forget([row["person"]], []) == 0  # left in the clear
    assert stored(project) == ["call-1", "call-2"]
    assert "example.com" not in str(stored(project, "messages"))


def test_capture_hides_what_the_running_collector_hides(project):
    with collecting(profile="bharat"):
        imported("calls", json_lines([logged_call(0, "My PAN is ABCPE1234F")]))
    assert "ABCPE1234F" not in stored(project, "messages")[0]


def test_a_copy_of_a_live_folder_is_a_store_of_its_own(project):
    with collecting():
        shutil.copytree(project.data, "copy")
        assert imported("calls", json_lines(CALLS), data_dir="copy").stored == 8
    assert stored(project) == []


def test_status_shows_what_arrived_and_how_to_get_content(project):
    assert "no traffic" in read_status(load_config()).advice[0]
    request = export_request([1])
    del request.resource_spans[0].scope_spans[0].spans[0].attributes[2:]
    with collecting() as at:
        at.call(request.SerializeToString())
        assert read_status(load_config()).collector["http"] == at.http
    imported("calls", json_lines(CALLS) + b"INFO\n{broken\n")
    status = json.loads(project.run("status", "--json").stdout)
    assert (status["events"], status["collector"]) == (9, None)
    assert [(row["source"], row["stored"], row["rejected"]) for row in status["sources"]] == [
        ("litellm", 8, 1),
        ("otel", 1, 0),
    ]
    shown = project.run("status").stdout
    for text in ("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "log line", "calls:10"):
        assert text in shown
