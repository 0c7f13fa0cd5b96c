"""Choosing between the running collector and a pipeline of one's own."""

from __future__ import annotations

import contextlib
import itertools
import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING, Protocol

from swapgate_core.config import Config
from swapgate_core.errors import StoreLockedError, UsageError
from swapgate_core.redaction import Redactor, pseudonym_key
from swapgate_daemon.control.endpoint import find_endpoint, withdraw
from swapgate_daemon.pipeline import Pipeline
from swapgate_daemon.redact import Outcome, Redacted

if TYPE_CHECKING:
    from swapgate_daemon.control.client import Client

log = logging.getLogger(__name__)


class Sink(Protocol):
    profile: str
    """The redaction profile of the process that holds the store."""

    def submit_redacted(self, batch: Redacted) -> Future[Outcome]:
        """The future ends once the batch is on disk, or with a StoreError."""

    def forget(self, terms: Sequence[str], spared: Sequence[str]) -> int:
        """As `Pipeline.forget`."""


class LocalSink:
    def __init__(self, config: Config, pipeline: Pipeline) -> None:
        self.profile: str = config.redaction.profile
        self._pipeline = pipeline

    def submit_redacted(self, batch: Redacted) -> Future[Outcome]:
        return self._pipeline.submit_redacted(batch)

    def forget(self, terms: Sequence[str], spared: Sequence[str]) -> int:
        return self._pipeline.forget(terms, spared)


@contextlib.contextmanager
def open_sink(config: Config) -> Iterator[Sink]:
    """The running collector, else the store itself, once no other command is writing to it."""
    for tries in itertools.count():
        with running_collector(config) as collector:
            if collector:
                _check_key(config, collector.status.key_id)
                yield collector
                return
        try:
            pipeline = Pipeline(config)  # waits a moment for the lock
            break
        except StoreLockedError as error:
            if tries == 1:
                log.warning("%s. Waiting for it to finish.", error.problem)
    with pipeline:
        withdraw(config.data)
        yield LocalSink(config, pipeline)


def running_collector(config: Config) -> contextlib.AbstractContextManager[Client | None]:
    if not (endpoint := find_endpoint(config.data)):
        return contextlib.nullcontext()
    from swapgate_daemon.control.client import connect  # gRPC is slow to import

    return connect(endpoint)


def _check_key(config: Config, key_id: str) -> None:
    if Redactor(config.redaction, pseudonym_key(config)).key_id != key_id:
        raise UsageError(
            "The pseudonym key is not the one that the running collector uses",
            "Run this command with the collector's settings.",
        )
