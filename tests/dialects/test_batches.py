"""Spans and log records give the same result in a large request as they do one by one."""

import json
import random

import pytest
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

from swapgate_daemon.decode.batch import Batch, Origin
from swapgate_daemon.decode.formats.otel import read_export
from tests.support.decoding import START, log, logs, read, read_protobuf, span, to_protobuf, traces

CALL = {"id": "1", "type": "function", "function": {"name": "f", "arguments": "{}"}}
ODD_BODIES = [None, "text", {}, {"content": None}, {"role": "user"}, {"tool_calls": [CALL]}, [1]]


def exchanges(chance, oddness):
    for number in range(1, 12):
        answer = {"role": "assistant", "content": f"Answer {number}"}
        said = {
            "system.message": {"content": "Be brief. " * chance.choice([1, 20, 2000])},
            "user.message": {"content": f"Frage {number} ü"},
            "choice": {"index": 0, "finish_reason": "stop", "message": answer},
        }
        for place, (name, body) in enumerate(said.items()):
            attributes, fields = {"gen_ai.system": "openai"}, {"timeUnixNano": str(START + place)}
            name = f"gen_ai.{name}"
            match chance.random() < oddness and chance.randrange(6):
                case 1:
                    body = chance.choice(ODD_BODIES)
                case 2:
                    body = dict(reversed(body.items()))
                case 3:
                    name, attributes = "", {"event.name": name}
                case 4:
                    attributes = chance.choice([{}, attributes | {"content": "Here"}])
                case 5:
                    fields = {"timeUnixNano": "0", "observedTimeUnixNano": str(START + place)}
            yield log(name, body, attributes, spanId=f"{number:016x}", **fields)


@pytest.mark.parametrize("oddness", [0, 0.05, 0.5])
def test_protobuf_agrees_with_json(oddness):
    for seed in range(40):
        request = logs(*exchanges(random.Random(seed), oddness))
        batch = read_protobuf(request)
        assert batch == read("otel", request)
        assert len(batch.fragments) >= 10


def said(role, text, **more):
    return {"role": role, "parts": [{"type": "text", "content": text}], **more}


ODD_MESSAGES = [
    said("user", ""),
    said("developer", "Hi"),
    said("Human", "Hi"),
    said("user", "Hi", name="ann"),
    said("assistant", "Cut", finish_reason="max_tokens"),
    said("assistant", "Hi", finish_reason=["stop"]),
    said("assistant", "Wait", tool_calls=[CALL]),
    {"role": "user", "parts": []},
    {"role": "user", "parts": [{"type": "text", "content": "a"}, {"type": "text", "content": "b"}]},
    {"role": "assistant", "parts": [{"type": "reasoning", "content": "Hm"}]},
]
ODD_FIELDS = [
    {"status": {"code": 2, "message": "Timed out"}},
    {"status": {"code": 1}},
    {"parentSpanId": "ab" * 8},
    {"parentSpanId": ""},
    {"droppedAttributesCount": 1},
    {"endTimeUnixNano": "0"},
    {"events": [{"name": "exception"}]},
]


def calls(seed, oddness, encode):
    chance = random.Random(seed)
    shared = chance.choice([{}, *ODD_FIELDS])
    for number in range(1, 12):
        asked = [said("system", "Be brief. " * chance.choice([1, 2000])), said("user", 'Ü "\n')]
        answers, more, fields = [said("assistant", f"Answer {number}")], {"tenant": number}, {}
        match chance.random() < oddness and chance.randrange(4):
            case 1:
                messages = chance.choice([asked, answers])
                messages[chance.randrange(2) :] = [chance.choice(ODD_MESSAGES)]
            case 2:
                more = chance.choice([{}, {"team": 1}, {"tenant": None}, {"tenant": {"a": 1}}])
            case 3:
                fields = chance.choice(ODD_FIELDS)
        attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.input.messages": encode(asked),
            "gen_ai.output.messages": encode(answers),
        }
        yield span(attributes | more, number) | shared | fields


@pytest.mark.parametrize("oddness", [0, 0.1, 0.8])
def test_spans_agree_in_both_encodings_and_with_messages_as_text(oddness):
    for seed in range(60):
        structured = read("otel", traces(*calls(seed, oddness, list)))
        assert read_protobuf(traces(*calls(seed, oddness, json.dumps))) == structured
        assert len(structured.events) == 11


def test_a_malformed_record_costs_no_other():
    request = logs(*exchanges(random.Random(0), 0))
    body = to_protobuf(request)
    record = ExportLogsServiceRequest.FromString(body).resource_logs[0].scope_logs[0].log_records[3]
    whole = record.SerializeToString()
    broken = body.replace(whole, b"\x2a" + b"\xff" * (len(whole) - 1))
    read_export("logs", broken, "protobuf", Origin("request"), batch := Batch("otel"))
    assert len(batch.rejects) == 1
    assert [len(fragment.messages) for fragment in batch.fragments] == [2, 1] + [2] * 9
