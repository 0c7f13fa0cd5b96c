"""The pipeline as a running collector uses it: counted, and watched for failure."""

from __future__ import annotations

import functools
import math
import time
from concurrent.futures import Future
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from swapgate_daemon.decode.batch import Batch
from swapgate_daemon.pipeline import Pipeline
from swapgate_daemon.redact import Outcome, Redacted, redact

UNREADY_SECONDS = 5.0
"""Readiness returns by itself: a balancer sends nothing that could show the disk to have room."""


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        own: dict[str, Any] = {"namespace": "swapgate", "registry": self.registry}
        self.records = Counter(
            "records", "Records, by what became of them.", ["source", "outcome"], **own
        )
        self.requests = Counter(
            "requests", "Requests that sent traffic, by status.", ["transport", "status"], **own
        )
        self.accepted_by_http = self.requests.labels("http", 200)
        self.accepted_by_grpc = self.requests.labels("grpc", "OK")
        self.commit_seconds = Histogram("commit_seconds", "From queued to on disk.", **own)
        self.failed_commits = Counter("failed_commits", "Batches that were not written.", **own)
        self.held_bytes = Gauge("held_bytes", "Request bodies that are not yet on disk.", **own)


class MeteredPipeline:
    def __init__(self, pipeline: Pipeline) -> None:
        self.metrics = Metrics()
        self.redactor, self.call, self.forget = pipeline.redactor, pipeline.call, pipeline.forget
        self._pipeline = pipeline
        self._failed_at = -math.inf

    @property
    def ready(self) -> bool:
        return time.monotonic() - self._failed_at > UNREADY_SECONDS

    def submit(self, batch: Batch) -> Future[Outcome]:
        return self.submit_redacted(redact(batch, self.redactor))

    def submit_redacted(self, batch: Redacted) -> Future[Outcome]:
        future = self._pipeline.submit_redacted(batch)
        future.add_done_callback(functools.partial(self._count, batch.source, time.monotonic()))
        return future

    def _count(self, source: str, queued_at: float, future: Future[Outcome]) -> None:
        if future.exception():
            self._failed_at = time.monotonic()
            self.metrics.failed_commits.inc()
            return
        self._failed_at = -math.inf
        self.metrics.commit_seconds.observe(time.monotonic() - queued_at)
        outcome = future.result()
        counts = {
            "stored": outcome.stored,
            "duplicate": outcome.duplicates,
            "log record": outcome.fragments,
            "feedback": outcome.feedback,
            "rejected": outcome.rejected,
            "skipped": outcome.skipped.total(),
        }
        for name, records in counts.items():
            self.metrics.records.labels(source, name).inc(records)
