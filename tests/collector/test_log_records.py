"""Spans and their log records give the same rows however they are split, shuffled and resent."""

import json
import random

import pytest

from swapgate_core.config import load_config
from swapgate_daemon.decode.batch import Batch
from swapgate_daemon.pipeline import Pipeline
from tests.support.decoding import START, log, logs, read_protobuf, span, traces
from tests.support.stores import rows

CALLS = range(1, 7)
TURNS = [("system", "Be brief."), ("user", "Yes?"), ("assistant", "Yes."), ("user", "Yes?")]


def requests_of(call):
    bodies = [(f"gen_ai.{role}.message", {"content": text}) for role, text in TURNS]
    bodies.append(("gen_ai.choice", {"message": {"content": f"Answer {call}"}}))
    for place, (name, body) in enumerate(bodies):
        yield logs(log(name, body, spanId=f"{call:016x}", timeUnixNano=str(START + 9 * place)))
    yield traces(span({"gen_ai.operation.name": "chat", "gen_ai.request.seed": call}, call))


@pytest.mark.parametrize("seed", range(3))
def test_any_grouping_of_requests_and_resends_gives_each_call_once(seed):
    config, rng = load_config(), random.Random(seed)
    requests = [request for call in CALLS for request in requests_of(call)]
    requests += rng.choices(requests, k=len(requests))
    rng.shuffle(requests)
    with Pipeline(config) as pipeline:
        while requests:
            batch = Batch("otel")
            for _ in range(rng.randint(1, min(20, len(requests)))):
                batch.extend(read_protobuf(requests.pop()))
            pipeline.submit(batch).result()
    found = rows(config, "select messages, params, output, incomplete from traces order by id")
    messages = [{"role": role, "content": text} for role, text in TURNS]
    assert [(json.loads(row[0]), json.loads(row[1]), *row[2:]) for row in found] == [
        (messages, {"seed": call}, f"Answer {call}", None) for call in CALLS
    ]
