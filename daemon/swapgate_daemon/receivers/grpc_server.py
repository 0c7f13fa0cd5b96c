"""OTLP over gRPC."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import grpc
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from swapgate_core.errors import SwapgateError, UsageError
from swapgate_daemon.batch import Batch, Origin
from swapgate_daemon.dialects import read_traces
from swapgate_daemon.pipeline import Pipeline

_OPTIONS = [("grpc.max_receive_message_length", 64 * 2**20), ("grpc.so_reuseport", 0)]


@contextlib.contextmanager
def serve_grpc(address: str, pipeline: Pipeline) -> Iterator[int]:
    """Serve until the block ends, then finish the requests in flight. Yields the port."""

    def export(body: bytes, context: grpc.ServicerContext) -> bytes:
        batch, reply = Batch("otel"), ExportTraceServiceResponse()
        try:
            read_traces(body, Origin("gRPC"), batch)
            pipeline.submit(batch).result()
        except SwapgateError as error:
            context.abort(grpc.StatusCode[error.grpc_status], str(error))
        if batch.rejects:
            reply.partial_success.rejected_spans = len(batch.rejects)
            reply.partial_success.error_message = "See the rejects view."
        return reply.SerializeToString()

    service = grpc.method_handlers_generic_handler(
        "opentelemetry.proto.collector.trace.v1.TraceService",
        {"Export": grpc.unary_unary_rpc_method_handler(export)},
    )
    server = grpc.server(ThreadPoolExecutor(16), [service], options=_OPTIONS)
    try:
        port = server.add_insecure_port(address)
    except RuntimeError as error:
        raise UsageError(f"Cannot listen on {address}", "Choose another with --grpc.") from error
    server.start()
    try:
        yield port
    finally:
        server.stop(grace=10).wait()
