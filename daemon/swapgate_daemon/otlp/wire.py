"""Decoding OTLP/protobuf and OTLP/JSON."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Iterator
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue

from swapgate_core.errors import InputError
from swapgate_daemon.otlp.span import Attributes, Span

_STATUS_ERROR = 2


def spans_from_protobuf(body: bytes) -> Iterator[Span]:
    try:
        return _spans(ExportTraceServiceRequest.FromString(body))
    except DecodeError as error:
        raise InputError("The body is not an OTLP trace export request") from error


def spans_from_json(request: dict[str, Any]) -> Iterator[Span]:
    # OTLP/JSON writes ids in hex, where protobuf's own JSON mapping expects base64.
    for resource in request["resourceSpans"]:
        for scope in resource.get("scopeSpans", []):
            for span in scope.get("spans", []):
                for key in ("traceId", "spanId"):
                    span[key] = base64.b64encode(bytes.fromhex(span[key])).decode()
    return _spans(json_format.ParseDict(request, ExportTraceServiceRequest(), True))


def _spans(request: ExportTraceServiceRequest) -> Iterator[Span]:
    for resource in request.resource_spans:
        service = _attributes(resource.resource.attributes).get("service.name")
        for scope in resource.scope_spans:
            for span in scope.spans:
                yield Span(
                    span.trace_id.hex(),
                    span.span_id.hex(),
                    span.start_time_unix_nano,
                    span.end_time_unix_nano,
                    span.status.code == _STATUS_ERROR,
                    span.status.message,
                    service,
                    _attributes(span.attributes),
                )


def _attributes(pairs: Iterable[KeyValue]) -> Attributes:
    return {pair.key: pair.value.string_value or _value(pair.value) for pair in pairs}


def _value(value: AnyValue) -> Any:
    match kind := value.WhichOneof("value"):
        case None:
            return None
        case "array_value":
            return [_value(item) for item in value.array_value.values]
        case "kvlist_value":
            return _attributes(value.kvlist_value.values)
    return getattr(value, kind)
