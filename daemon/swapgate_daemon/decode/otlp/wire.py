"""Message types of our own that match OTLP/protobuf on the wire.

They differ from the official ones in three ways. Records and values stay bytes until they are
asked for, so a malformed one fails alone. Strings are bytes, so invalid UTF-8 can be replaced.
And attributes are declared as one message, not a repeated one: protobuf then merges
them into a list of keys and a list of values, with no Python object for each pair.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.descriptor import Descriptor

from swapgate_core.errors import TooLargeError

MOST_FIELDS = 1_000_000
"""In one message, without those in the records and values that it leaves as bytes."""

# Field numbers are opentelemetry-proto's. Traces and logs share those of the first three.
_MESSAGES = {
    "Request": ["1 resources Resource*"],
    "Resource": ["1 resource bytes", "2 scopes Scope*"],
    "Scope": ["2 records bytes*"],
    "Span": [
        "1 trace_id bytes",
        "2 span_id bytes",
        "4 parent_id bytes",
        "7 start fixed64",
        "8 end fixed64",
        "9 attributes Columns",
        "10 dropped_attributes uint32",
        "11 events Event*",
        "12 dropped_events uint32",
        "13 links Links",
        "15 status Status",
    ],
    "SpanColumns": [
        "1 trace_id bytes*",
        "2 span_id bytes*",
        "4 parent_id bytes*",
        "7 start fixed64*",
        "8 end fixed64*",
        "9 attributes Columns",
        "10 dropped_attributes uint32*",
        "11 events bytes*",
        "13 links bytes*",
        "15 status bytes*",
    ],
    "SpanPairs": ["9 pairs Pair*"],
    "Links": ["1 trace_ids bytes*", "2 span_ids bytes*"],
    "Status": ["2 message bytes", "3 code int32"],
    "Event": ["2 name bytes", "3 pairs Pair*"],
    "LogRecord": [
        "1 time fixed64",
        "5 body Object",
        "6 attributes Columns",
        "9 trace_id bytes",
        "10 span_id bytes",
        "11 observed fixed64",
        "12 name bytes",
    ],
    "LogColumns": [
        "1 time fixed64*",
        "5 body bytes*",
        "6 attributes Columns",
        "9 trace_id bytes*",
        "10 span_id bytes*",
        "11 observed fixed64*",
        "12 name bytes*",
    ],
    "LogPairs": ["5 body bytes", "6 pairs Pair*"],
    "Object": ["6 object Members"],
    "Members": ["1 columns Columns"],
    "Columns": ["1 keys bytes*", "2 values bytes*"],
    "Pairs": ["1 pairs Pair*"],
    "Pair": ["1 key bytes", "2 value bytes"],
    "Array": ["1 values bytes*"],
    "Value": [
        "1 text bytes",
        "2 flag bool",
        "3 integer int64",
        "4 number double",
        "5 array Array",
        "6 object Pairs",
        "7 binary bytes",
    ],
}
_HOLDER = [f"{number} {name} {name}*" for number, name in enumerate(_MESSAGES, 1)]
_HOLDER_BYTES, _MESSAGE_BYTES = 2**19, 64
_VARINT, _DELIMITED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}


def _classes() -> dict[str, Any]:
    field_type = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="wire.proto")
    for message_name, fields in (_MESSAGES | {"Holder": _HOLDER}).items():
        message = file.message_type.add(name=message_name)
        for number, name, declared in map(str.split, fields):
            kind = declared.rstrip("*")
            field = message.field.add(name=name, number=int(number))
            field.label = field.LABEL_OPTIONAL if kind == declared else field.LABEL_REPEATED
            if kind in _MESSAGES:
                field.type, field.type_name = field.TYPE_MESSAGE, kind
            else:
                field.type = getattr(field_type, f"TYPE_{kind.upper()}")
    return message_factory.GetMessages([file], descriptor_pool.DescriptorPool())


_CLASSES = _classes()


class _Parser:
    """Small messages are parsed into one `Holder`, and so share its memory.

    Each would otherwise get an arena of its own, and protobuf trims the whole heap after every
    10,000 blocks that it frees.
    """

    def __init__(self) -> None:
        self._add: dict[str, Callable[[], Any]] = {}
        self._room = 0

    def parse(self, kind: str, raw: bytes) -> Any:
        if (size := len(raw) + _MESSAGE_BYTES) > _HOLDER_BYTES:
            return _parse_large(kind, raw)
        if size > self._room:
            holder, self._room = _CLASSES["Holder"](), _HOLDER_BYTES
            self._add = {name: getattr(holder, name).add for name in _MESSAGES}
        self._room -= size
        message = self._add[kind]()
        message.MergeFromString(raw)
        return message


parse = _Parser().parse


def _parse_large(kind: str, raw: bytes) -> Any:
    """Protobuf takes up to 100 bytes for a field of two, so the fields are counted first."""
    fields = _fields(_CLASSES[kind].DESCRIPTOR, memoryview(raw))
    with contextlib.suppress(IndexError):  # it is cut short, as the parser will say
        if len(raw) > 2 * MOST_FIELDS and any(itertools.islice(fields, MOST_FIELDS, None)):
            raise TooLargeError(
                f"A protobuf message is over the limit of {MOST_FIELDS:,} fields",
                "Send smaller batches.",
            )
    return _CLASSES[kind].FromString(raw)


def _fields(message: Descriptor, raw: memoryview) -> Iterator[bool]:
    """Yield True for each field that parsing would visit."""
    nested, at = _nested(message), 0
    while at < len(raw):
        yield True
        tag, at = _varint(raw, at)
        number, wire_type = tag >> 3, tag & 7
        if wire_type == _DELIMITED:
            size, at = _varint(raw, at)
            if size and number in nested:
                yield from _fields(nested[number], raw[at : at + size])
            at += size
        elif wire_type == _VARINT:
            at = _varint(raw, at)[1]
        else:
            at += _FIXED_BYTES.get(wire_type, 0)


@functools.cache
def _nested(message: Descriptor) -> dict[int, Descriptor]:
    return {field.number: field.message_type for field in message.fields if field.message_type}


def _varint(raw: memoryview, at: int) -> tuple[int, int]:
    """Its value, and where it ends. None is longer than ten bytes."""
    value = shift = 0
    while raw[at] >= 0x80 and shift < 63:
        value |= (raw[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return value | raw[at] << shift, at + 1
