"""Decoding in-process, and building OTLP records to decode."""

import base64
import json

from google.protobuf import json_format
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from swapgate_core.event import Feedback, Fragment, Reject, TraceEvent
from swapgate_core.tables import to_table
from swapgate_daemon.decode.batch import Batch, Origin
from swapgate_daemon.decode.documents import read_record
from swapgate_daemon.decode.formats.otel import read_export

TRACE_ID = "0af7651916cd43dd8448eb211c80319c"
START = 1_767_225_600_000_000_000


def read(source, *records):
    """Decode documents, and check that the result can be stored."""
    batch = Batch(source)
    for line, record in enumerate(records, 1):
        encoded = record if isinstance(record, bytes) else json.dumps(record).encode()
        read_record(encoded, Origin(f"file:{line}", str(line)), batch)
    return storable(batch)


def read_protobuf(*requests):
    batch = Batch("otel")
    for request in requests:
        signal = "logs" if isinstance(request, dict) and "resourceLogs" in request else "traces"
        body = request if isinstance(request, bytes) else to_protobuf(request)
        read_export(signal, body, "protobuf", Origin("request"), batch)
    return storable(batch)


def storable(batch):
    kinds = {
        TraceEvent: batch.events,
        Reject: batch.rejects,
        Fragment: batch.fragments,
        Feedback: batch.feedback,
    }
    for kind, records in kinds.items():
        to_table(kind, records).validate(full=True)
    return batch


def to_protobuf(request):
    def ids_in_base64(fields):
        for key in fields.keys() & {"traceId", "spanId", "parentSpanId"}:
            fields[key] = base64.b64encode(bytes.fromhex(fields[key])).decode()
        return fields

    kind = ExportLogsServiceRequest if "resourceLogs" in request else ExportTraceServiceRequest
    converted = json.loads(json.dumps(request), object_hook=ids_in_base64)
    return json_format.ParseDict(converted, kind(), True).SerializeToString()


def any_value(value):
    match value:
        case None:
            return {}
        case dict():
            return {"kvlistValue": {"values": pairs(value)}}
        case list():
            return {"arrayValue": {"values": [any_value(item) for item in value]}}
    names = {str: "stringValue", bool: "boolValue", int: "intValue", float: "doubleValue"}
    return {names[type(value)]: value}


def pairs(attributes):
    return [{"key": key, "value": any_value(value)} for key, value in attributes.items()]


def span(attributes, number=1, events=(), **fields):
    return {
        "traceId": TRACE_ID,
        "spanId": f"{number:016x}",
        "startTimeUnixNano": str(START),
        "endTimeUnixNano": str(START + 250_000_000),
        "attributes": pairs(attributes),
        "events": [{"name": name, "attributes": pairs(given)} for name, given in events],
    } | fields


def log(name, body=None, attributes=None, **fields):
    return {
        "traceId": TRACE_ID,
        "spanId": f"{1:016x}",
        "timeUnixNano": str(START),
        "eventName": name,
        "body": any_value(body),
        "attributes": pairs(attributes or {}),
    } | fields


def traces(*spans):
    resource = {"attributes": pairs({"service.name": "shop"})}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": list(spans)}]}]}


def logs(*records):
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": list(records)}]}]}
