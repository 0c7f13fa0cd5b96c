"""Filling and searching a store."""

import contextlib
import json
import subprocess
import sys

import pyarrow.parquet as pq

from swapgate_core.event import TraceEvent
from swapgate_core.store import reader
from swapgate_core.store.sealing import seal
from swapgate_daemon.decode.batch import Batch
from tests.support.traffic import START


def event(number, text="Hello", *, ts=None, **fields):
    defaults = {
        "id": f"{number:032x}",
        "ts": round((START + number if ts is None else ts) * 1e6),
        "source": "otel",
        "messages": [{"role": "user", "content": text}],
    }
    return TraceEvent(**(defaults | fields))


def store_events(pipeline, events, *, sealed=False):
    outcome = pipeline.submit(Batch("otel", list(events))).result()
    if sealed:
        pipeline.call(seal)
    return outcome


def rows(config, sql):
    with reader.connect(config) as database:
        return database.execute(sql).fetchall()


def files_holding(folder, text):
    """Looks inside compressed segments too."""

    def content(path):
        inside = str(pq.ParquetFile(path).read().to_pylist()) if path.suffix == ".parquet" else ""
        return path.read_bytes() + inside.encode()

    return [path for path in folder.rglob("*") if path.is_file() and text.encode() in content(path)]


CLIENT = """
import json, sys
sys.path[:0] = filter(None, sys.argv[2:])
import duckdb
database = duckdb.connect(sys.argv[1], read_only=True)
for query in sys.stdin:
    print(json.dumps(database.execute(query).fetchall()), flush=True)
"""


@contextlib.contextmanager
def open_client(config, library=""):
    """A stock DuckDB client in another process. Yields a function that runs a query in it."""
    command = [sys.executable, "-c", CLIENT, config.data.snapshot, library]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as client:

        def ask(query):
            print(query, file=client.stdin, flush=True)
            return json.loads(client.stdout.readline())

        ask("select 1")
        yield ask
