from __future__ import annotations

import gc
import signal
import sys
import threading

import click

from swapgate.cli.common import redact_option, settings, verbose
from swapgate.cli.output import say
from swapgate.retention import expire_copies

_EXPIRY_SECONDS = 3600  # as often as the store's own retention
_SWITCH_SECONDS = 0.0002
"""The writer needs the interpreter back after each database call, while decoding holds it."""


@click.command()
@click.option("--grpc", metavar="HOST:PORT", help="OTLP over gRPC.  [default: 127.0.0.1:4317]")
@click.option("--http", metavar="HOST:PORT", help="HTTP.  [default: 127.0.0.1:4318]")
@click.option(
    "--tail",
    metavar="FORMAT=GLOB",
    multiple=True,
    help="Follow JSON log files in a format of `capture --from`. Quote the glob. Repeatable.",
)
@redact_option
def command(grpc: str | None, http: str | None, tail: tuple[str, ...], redact: str | None) -> None:
    """Receive LLM traffic, redact it and store it.

    Off loopback, senders need the bearer token in SWAPGATE_COLLECTOR_TOKEN.
    """
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())

    import logging

    from swapgate_daemon.collector import run_collector

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("swapgate_daemon").setLevel(logging.DEBUG if verbose() else logging.INFO)
    sys.setswitchinterval(_SWITCH_SECONDS)
    config = settings(
        collector={"grpc": grpc, "http": http, "tail": tail or None}, redaction={"profile": redact}
    )
    with run_collector(config) as listening:
        say(f"Listening on grpc={listening.grpc} http={listening.http}")
        say(f"Storing in {config.data_dir}, with the redaction profile {config.redaction.profile}")
        for pattern in config.collector.tail:
            say(f"Following {pattern}")
        # Decoding makes many short-lived objects and no cycles.
        gc.freeze()
        gc.set_threshold(20_000)
        while not stop.wait(_EXPIRY_SECONDS):
            expire_copies(config)
    expire_copies(config)
