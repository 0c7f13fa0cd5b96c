"""A collector inside the test's own process, and the ways to send to it."""

import contextlib
import json
from typing import NamedTuple

import grpc
import httpx2

from swapgate_core.config import load_config
from swapgate_core.errors import StoreError
from swapgate_daemon import pipeline
from swapgate_daemon.collector import run_collector

TRACES = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"
PROTOBUF = {"content-type": "application/x-protobuf"}
JSON = {"content-type": "application/json"}


class Running(NamedTuple):
    grpc: str
    http: str
    client: httpx2.Client
    channel: grpc.Channel

    def call(self, body, method=TRACES, **options):
        return self.channel.unary_unary(method)(body, timeout=60, **options)

    def post(self, body, path="/v1/traces", headers=PROTOBUF):
        return self.client.post(path, content=body, headers=headers)


@contextlib.contextmanager
def collecting(profile=None, **settings):
    """The store is published once the block has ended."""
    ports = {"grpc": "127.0.0.1:0", "http": "127.0.0.1:0"}
    config = load_config(collector=ports | settings, redaction={"profile": profile})
    with (
        run_collector(config) as at,
        httpx2.Client(base_url=f"http://{at.http}", timeout=60, verify=False) as client,
        grpc.insecure_channel(at.grpc) as channel,
    ):
        yield Running(*at, client, channel)


def fail_commits(monkeypatch, when, error=None):
    """Make a commit fail whenever `when()` is true, as a full disk does."""
    commit = pipeline.commit

    def flaky(*args):
        if when():
            raise error or StoreError("No space left on device")
        return commit(*args)

    monkeypatch.setattr(pipeline, "commit", flaky)


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def stored(project, column="response_id"):
    return sorted(row[column] for row in project.query(f"select {column} from traces"))
