"""What OTLP senders are told, over either transport."""

from __future__ import annotations

import functools
import logging
from typing import Literal

import grpc
from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message
from google.rpc.error_details_pb2 import RetryInfo
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from swapgate_core.errors import SwapgateError

Signal = Literal["traces", "logs"]

RETRY_SECONDS = 1
"""Exporters drop a batch when the hint is longer than what is left of their one deadline."""
RETRY_INFO = RetryInfo(retry_delay=Duration(seconds=RETRY_SECONDS))

_REJECTED = "Some records could not be read. `swapgate sql 'from rejects'` shows why."
log = logging.getLogger(__name__)


@functools.lru_cache(64)
def export_reply(signal: Signal, rejected: int) -> Message:
    """`partial_success` stays unset on full success, as OTLP requires."""
    reply = ExportTraceServiceResponse() if signal == "traces" else ExportLogsServiceResponse()
    if rejected:
        count = "rejected_spans" if signal == "traces" else "rejected_log_records"
        setattr(reply.partial_success, count, rejected)
        reply.partial_success.error_message = _REJECTED
    return reply


def classify(error: Exception) -> SwapgateError:
    """A failure of unknown cause is retryable: any other status makes the sender drop its data.

    The result has no traceback, whose frames would keep a refused body in memory.
    """
    if isinstance(error, SwapgateError):
        return type(error)(error.problem, error.remedy)
    # The error's own text could quote an unredacted record.
    log.error("A request failed with an unexpected %s", type(error).__name__)
    log.debug("Its traceback:", exc_info=error)
    return SwapgateError(f"Unexpected {type(error).__name__}", "Retry shortly.")


def retryable(error: SwapgateError) -> bool:
    return error.grpc_status == "UNAVAILABLE"


def status_of(error: SwapgateError) -> Status:
    status = Status(code=grpc.StatusCode[error.grpc_status].value[0], message=str(error))
    if retryable(error):
        status.details.add().Pack(RETRY_INFO)
    return status
