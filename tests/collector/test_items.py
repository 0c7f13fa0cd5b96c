"""A body made of tiny items is refused before they are decoded, whichever way it comes."""

import io
import json
import tracemalloc

import grpc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swapgate_core.chat import items
from swapgate_core.errors import TooLargeError
from swapgate_daemon.decode import framing
from swapgate_daemon.decode.batch import Batch
from swapgate_daemon.decode.frames import read_frames
from swapgate_daemon.decode.otlp import wire
from tests.support.collecting import JSON, collecting, stored
from tests.support.decoding import read_protobuf, span, to_protobuf, traces

CHAT = {"gen_ai.operation.name": "chat", "gen_ai.prompt": "Hi"}
CALL = {"model": "m", "messages": "Hi", "response": "Hello"}
TINY = [[]] * 300


@pytest.fixture
def low_limit(monkeypatch):
    monkeypatch.setattr(items, "MOST_ITEMS", 1000)


def read_file(text):
    batch = Batch("litellm")
    for piece in framing.read_pieces(io.BytesIO(text.encode()).read):
        read_frames(piece.frames, "file", batch)
    return batch


@pytest.mark.parametrize(
    "content", [{"a": TINY}, {"gen_ai.input.messages": json.dumps(["a"] * 300)}]
)
def test_items_add_up_over_the_spans_of_a_request(project, low_limit, content):
    request = traces(*(span(CHAT | content, number) for number in range(1, 6)))
    with collecting() as at:
        as_json = at.post(json.dumps(request).encode(), headers=JSON)
        assert (as_json.status_code, at.post(to_protobuf(request)).status_code) == (413, 413)
        assert "more than 1,000 items" in as_json.json()["message"]
        with pytest.raises(grpc.RpcError, match="RESOURCE_EXHAUSTED"):
            at.call(to_protobuf(request))
        at.call(to_protobuf(traces(span(CHAT | content, 9))))
    assert stored(project, "span_id") == [f"{9:016x}"]


@pytest.mark.parametrize("extra", [{"a": TINY}, {"messages": json.dumps([{"content": "a"}] * 200)}])
def test_a_callback_is_refused_whole(project, low_limit, extra):
    with collecting() as at:
        body = json.dumps([CALL | extra] * 5).encode()
        assert at.post(body, "/v1/litellm", JSON).status_code == 413
    assert stored(project, "id") == []


def test_in_a_file_the_limit_is_for_each_record(low_limit):
    records = [CALL | {"a": TINY}, CALL | {"a": TINY * 2}, *[CALL | {"a": TINY}] * 3]
    batch = read_file("\n".join(map(json.dumps, records)))
    assert len(batch.events) == 4
    assert [(r.place, "1,000 items" in r.reason) for r in batch.rejects] == [("file:2", True)]


@pytest.mark.parametrize("text", ["1,2,3\n" * 900, '\\",[{' * 900, json.dumps(TINY * 9)])
def test_the_text_of_a_message_is_one_item(low_limit, text):
    batch = read_file(json.dumps(CALL | {"messages": [{"role": "user", "content": text}]}))
    assert [event.messages[0]["content"] for event in batch.events] == [text]


def test_a_refusal_takes_a_few_times_the_body():
    body = b'{"messages": [%b{}]}' % (b"{}," * 3_000_000)
    tracemalloc.start()
    try:
        with pytest.raises(items.TooManyItemsError), items.item_limit(body, is_json=True):
            json.loads(body)
        assert tracemalloc.get_traced_memory()[1] < 3 * len(body)
    finally:
        tracemalloc.stop()


TEXT = st.text('a,[{"\\\n')
VALUES = st.recursive(
    st.none() | st.integers() | TEXT,
    lambda inner: st.lists(inner, min_size=1) | st.dictionaries(TEXT, inner, min_size=1),
)


def inside(value):
    children = value.values() if isinstance(value, dict) else value
    return sum(1 + inside(child) for child in children) if isinstance(value, list | dict) else 0


@given(VALUES, st.integers(0, 8))
def test_json_values_are_counted_exactly(value, spare):
    document = json.dumps([value, "x" * 1000]).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(items, "MOST_ITEMS", inside(value) + 2 + spare)
        with pytest.raises(items.TooManyItemsError), items.item_limit(document, is_json=True):
            items.count_items(spare)
            spare = None
            items.count_items(1)
    assert spare is None


def test_protobuf_fields_are_counted_before_they_are_parsed(monkeypatch):
    monkeypatch.setattr(wire, "MOST_FIELDS", 100)
    padding = {"name": "x" * 2**20}  # smaller messages are parsed without being counted
    with pytest.raises(TooLargeError, match="100 fields"):
        read_protobuf(traces(*[{}] * 101, padding))
    crowded = span(CHAT, 2) | {"events": [{}] * 101} | padding
    batch = read_protobuf(traces(span(CHAT | {"a": "long " * 2**18}), crowded))
    assert (len(batch.events), ["100 fields" in r.reason for r in batch.rejects]) == (1, [True])


@pytest.mark.parametrize("final", [False, True])
def test_tiny_records_come_in_small_pieces(final):
    pieces = list(framing.read_pieces(io.BytesIO(b"{}\nx\n" * 10_000).read, final=final))
    assert len(pieces) > 1
    assert [frame.line for piece in pieces for frame in piece.frames] == list(range(1, 20_001))
