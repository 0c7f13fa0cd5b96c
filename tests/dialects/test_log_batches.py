"""Log records give the same result in a large request as they do one by one."""

import random

import pytest
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

from swapgate_daemon.decode.batch import Batch, Origin
from swapgate_daemon.decode.formats.otel import read_export
from tests.support.decoding import START, log, logs, read, read_protobuf, to_protobuf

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


def test_a_malformed_record_costs_no_other():
    request = logs(*exchanges(random.Random(0), 0))
    body = to_protobuf(request)
    record = ExportLogsServiceRequest.FromString(body).resource_logs[0].scope_logs[0].log_records[3]
    whole = record.SerializeToString()
    broken = body.replace(whole, b"\x2a" + b"\xff" * (len(whole) - 1))
    read_export("logs", broken, "protobuf", Origin("request"), batch := Batch("otel"))
    assert len(batch.rejects) == 1
    assert [len(fragment.messages) for fragment in batch.fragments] == [2, 1] + [2] * 9
