"""One contract for every receiver: what is acknowledged is stored, and nothing is stored twice."""

import contextlib
import random
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from swapgate_daemon.receive.tail import watch
from tests.support.collecting import JSON, collecting, fail_commits, json_lines, stored
from tests.support.project import eventually
from tests.support.traffic import START, export, export_request, logged_call

TAIL = "litellm=calls.log"


def calls(numbers):
    return json_lines(logged_call(n, "Hello") for n in numbers)


def over_grpc(at, numbers):
    try:
        at.call(export_request(numbers).SerializeToString())
    except grpc.RpcError as error:
        assert error.code() is grpc.StatusCode.UNAVAILABLE
        return False
    return True


def acknowledged(reply):
    assert reply.status_code in (200, 503)
    return reply.is_success


def over_http(at, numbers):
    return acknowledged(at.post(export_request(numbers).SerializeToString()))


def over_webhook(at, numbers):
    return acknowledged(at.post(calls(numbers), "/v1/litellm", JSON))


def through_a_file(at, numbers):
    with open("calls.log", "ab") as log:  # noqa: PTH123
        log.write(calls(numbers))
    return True


def numbers_in(project):
    return [
        row["n"] for row in project.query(f"select epoch(ts) - {START} n from traces order by 1")
    ]


@pytest.mark.parametrize("send", [over_grpc, over_http, over_webhook, through_a_file])
def test_each_record_is_stored_once_though_the_store_fails_at_random(project, monkeypatch, send):
    rng = random.Random(1)
    fail_commits(monkeypatch, lambda: rng.random() < 0.3)
    monkeypatch.setattr(watch, "POLL_SECONDS", 0.01)
    batches = [range(n, n + 5) for n in range(0, 60, 5)]
    with collecting(tail=TAIL) as at, ThreadPoolExecutor(4) as senders:
        resent = batches + batches[::3]
        list(senders.map(lambda numbers: eventually(lambda: send(at, numbers)), resent))
        eventually(lambda: len(numbers_in(project)) >= 60)
    assert numbers_in(project) == list(range(60))


def test_sigkill_loses_nothing_and_a_restart_repeats_nothing(project):
    log = project.root / "calls.log"
    written = calls(range(40))
    log.write_bytes(written[:-50])
    with project.collector("--tail", TAIL) as collector:
        eventually(lambda: len(stored(project)) == 39)
        export(collector.grpc, export_request([40]))
        collector.process.kill()
    with log.open("ab") as file:
        file.write(written[-50:])
    log.rename("calls.log.1")
    log.write_bytes(calls([41]))
    with project.collector("--tail", TAIL):
        assert "Another swapgate process" in project.run("collect", code=1).stderr
    assert numbers_in(project) == list(range(42))
    assert not project.query("from intake where outcome != 'stored'")


def test_sigterm_finishes_the_request_in_flight(project):
    body = calls(range(3))
    head = (
        "POST /v1/litellm HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        f"Expect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n"
    )

    def refuses_connections():
        with contextlib.suppress(ConnectionError), socket.create_connection(address):
            return False
        return True

    with project.collector() as collector:
        address = tuple(collector.http.split(":"))
        with socket.create_connection(address) as sender:
            sender.sendall(head.encode())
            assert b" 100 " in sender.recv(1000)
            collector.process.send_signal(signal.SIGTERM)
            eventually(refuses_connections)
            sender.sendall(body)
            assert b" 200 " in sender.recv(1000)
        assert collector.process.wait() == 0
    assert numbers_in(project) == [0, 1, 2]
