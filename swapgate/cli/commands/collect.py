from __future__ import annotations

import signal
import threading

import click

from swapgate.cli.common import redact_option, settings
from swapgate.cli.output import say


@click.command()
@click.option("--grpc", metavar="HOST:PORT", help="OTLP over gRPC.  [default: 127.0.0.1:4317]")
@click.option("--http", metavar="HOST:PORT", help="HTTP.  [default: 127.0.0.1:4318]")
@redact_option
def command(grpc: str | None, http: str | None, redact: str | None) -> None:
    """Receive LLM traffic, redact it and store it."""
    from swapgate_daemon.collector import run_collector

    config = settings(collector={"grpc": grpc, "http": http}, redaction={"profile": redact})
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with run_collector(config) as listening:
        say(f"Listening on grpc={listening.grpc} http={listening.http}")
        stop.wait()
