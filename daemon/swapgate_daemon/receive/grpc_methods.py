"""OTLP and health checks over gRPC."""

from __future__ import annotations

import functools

from google.protobuf.message import Message
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse

from swapgate_core.errors import NotFoundError
from swapgate_core.web import check_origin
from swapgate_daemon.receive.access import Access
from swapgate_daemon.receive.admission import Body, Charge
from swapgate_daemon.receive.decoding import Export
from swapgate_daemon.receive.grpc_server import GrpcCall, Method, Watch
from swapgate_daemon.receive.intake import Intake
from swapgate_daemon.receive.replies import Signal, classify, export_reply

_TURN_SECONDS = 0.2  # long, since a message is not charged until all of it is in memory
_SERVICES: dict[str, Signal] = {
    "opentelemetry.proto.collector.trace.v1.TraceService": "traces",
    "opentelemetry.proto.collector.logs.v1.LogsService": "logs",
}
_SERVING: Message = HealthCheckResponse(status="SERVING")
_NOT_SERVING: Message = HealthCheckResponse(status="NOT_SERVING")
_UNKNOWN: Message = HealthCheckResponse(status="SERVICE_UNKNOWN")


def grpc_methods(intake: Intake, access: Access) -> dict[str, Method]:
    methods: dict[str, Method] = {
        f"{service}/Export": functools.partial(_export, intake, access, signal)
        for service, signal in _SERVICES.items()
    }
    return methods | {
        "grpc.health.v1.Health/Check": functools.partial(_check, intake),
        "grpc.health.v1.Health/Watch": Watch(functools.partial(_health, intake)),
    }


async def _export(intake: Intake, access: Access, signal: Signal, call: GrpcCall) -> Message:
    async def read(charge: Charge) -> bytes:
        body = await call.read()
        charge(len(body))
        return body

    metrics = intake.pipeline.metrics
    try:
        check_origin(call.metadata)
        access.check_sender(call.metadata.get("authorization"))
        outcome = await intake.accept(
            "otel", Body(read, _TURN_SECONDS), Export(signal, "protobuf", "gRPC")
        )
    except Exception as error:
        refusal = classify(error)
    else:
        metrics.accepted_by_grpc.inc()
        return export_reply(signal, outcome.rejected)
    metrics.requests.labels("grpc", refusal.grpc_status).inc()
    raise refusal


async def _check(intake: Intake, call: GrpcCall) -> Message:
    if (reply := _health(intake, await call.read())) == _UNKNOWN:
        raise NotFoundError("There is no such service")
    return reply


def _health(intake: Intake, request: bytes) -> Message:
    if HealthCheckRequest.FromString(request).service not in ("", *_SERVICES):
        return _UNKNOWN
    return _SERVING if intake.pipeline.ready else _NOT_SERVING
