"""One small row for each stored call: whether it can be a case, and which call it follows."""

from __future__ import annotations

import functools
import hashlib
from dataclasses import dataclass

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.event import NO_CONTENT, TOOLS_LOST
from swapgate_core.redaction.media import media_kinds
from swapgate_core.store.scan import Part
from swapgate_evaluator.cluster import COLUMNS, Clusterer
from swapgate_evaluator.draft.lost_tools import LostTools
from swapgate_evaluator.draft.policy import SOURCE

MEDIA = "has images, audio or PDFs; add --media"

_READ = (
    *("id", "ts", "source", "status", "incomplete", "finish_reason", "policy_action", "model"),
    *("trace_id", "messages", "tools", "params", "output", "tool_calls"),
    "md5_number_lower(session_id) as session",
    "hash(output, tool_calls) as answer",
)
_FAILED = "error|fail|abort|cancel|malformed|content_filter|recitation|prohibited|blocklist"
_MAYBE_MEDIA = r'"type": ?"(image_url|input_audio|file)"|;base64,'
_LINKS = pa.schema(
    [
        ("request", pa.uint64()),  # exact repeats share it
        ("history", pa.uint64()),  # the messages alone, without the system prompt
        ("previous_request", pa.uint64()),  # the same two, of the call that this one follows
        ("previous_history", pa.uint64()),
        ("length", pa.int32()),
        ("has_results", pa.bool_()),  # all that it adds is that call's tool calls and their results
    ]
)


class _Part(msgspec.Struct, gc=False):
    text: str | None = None
    image_url: msgspec.Raw = msgspec.Raw(b"0")
    input_audio: msgspec.Raw = msgspec.Raw(b"0")
    file: msgspec.Raw = msgspec.Raw(b"0")


class _ToolCall(msgspec.Struct, gc=False):
    function: msgspec.Raw


class _Message(msgspec.Struct, gc=False, omit_defaults=True):
    """What a message says, without the call ids and cache marks that differ between repeats."""

    role: str
    content: str | list[_Part] | None = None
    name: str | None = None
    tool_calls: list[_ToolCall] | None = None


_decode = msgspec.json.Decoder(list[_Message]).decode
_encode = msgspec.json.Encoder().encode


@dataclass(frozen=True)
class CallReader:
    """Sent to a worker with each part."""

    clusterer: Clusterer
    lost_tools: LostTools
    media: bool

    def __call__(self, part: Part) -> pa.Table:
        table = self.lost_tools.restore(part.read(list(dict.fromkeys([*_READ, *COLUMNS]))))
        reasons = self._reasons_to_leave_out(table)
        usable = reasons.is_null()
        left_out = pa.table({"ts": table["ts"], "reason": reasons}).filter(pc.invert(usable))
        table = table.filter(usable) if left_out.num_rows else table
        clusters = self.clusterer.assign(table) if table.num_rows else []
        columns = {
            **{name: table[name] for name in ("id", "ts", "model", "session", "answer")},
            "cluster": pa.array(clusters, pa.string()),
            "calls_tools": table["tool_calls"].is_valid(),
            "cut_off": pc.equal(table["finish_reason"], "length").fill_null(False),
            "denied": pc.equal(table["policy_action"], "deny").fill_null(False),
            **dict(zip(_LINKS.names, _links(table), strict=True)),
        }
        return pa.concat_tables([pa.table(columns), left_out], promote_options="default")

    def _reasons_to_leave_out(self, table: pa.Table) -> pa.ChunkedArray:
        """Why each event cannot be a case, or null if it can."""
        no_request, gap = table["messages"].is_null(), table["incomplete"]
        has_output = pc.match_substring_regex(table["output"], r"\S").fill_null(False)
        no_answer = pc.and_not(table["tool_calls"].is_null(), has_output)
        # A policy record's call says enough to declare its tool, and even to ask for it.
        mendable = pc.or_(no_request, pc.equal(gap, TOOLS_LOST).fill_null(False))
        failed = pc.match_substring_regex(table["finish_reason"], _FAILED)
        rules = [
            (pc.equal(table["status"], "error"), "the call failed"),
            *([] if self.media else [(_has_media(table["messages"]), MEDIA)]),
            (pc.and_(pc.equal(table["source"], SOURCE), mendable), pa.scalar(None, pa.string())),
            (gap.is_valid(), gap),
            (no_request, NO_CONTENT),
            (no_answer, "no answer was recorded"),
            (failed, "the answer was filtered or ended in an error"),
        ]
        conditions, reasons = zip(*rules, strict=True)
        return pc.case_when(pc.make_struct(*conditions), *reasons)


def _has_media(messages: pa.ChunkedArray) -> pa.Array:
    maybe = pc.match_substring_regex(messages, _MAYBE_MEDIA).fill_null(False).combine_chunks()
    texts = messages.filter(maybe)
    found = (bool(media_kinds(msgspec.json.decode(text.as_buffer()))) for text in texts)
    return pc.replace_with_mask(maybe, maybe, pa.array(found, pa.bool_()))


def _links(table: pa.Table) -> list[pa.Array]:
    policed = pc.if_else(pc.equal(table["source"], SOURCE), table["tool_calls"], None)
    texts = {name: table[name].cast(pa.binary()) for name in ("messages", "tools", "params")}
    rows = [
        _link(*row)
        for batch in pa.table(texts | {"policed": policed}).to_batches(1024)
        for row in zip(*(column.to_pylist() for column in batch.columns), strict=True)
    ]
    return [pa.array([row[n] for row in rows], field.type) for n, field in enumerate(_LINKS)]


def _link(
    text: bytes | None, tools: bytes | None, params: bytes | None, policed: str | None
) -> tuple[int, int, int | None, int | None, int, bool]:
    """A row of `_LINKS`. A call follows the one whose messages end where its last answer starts."""
    messages = _decode(text) if text else []
    if policed:  # the call is what tells such records apart, without its id or result
        params = _encode(msgspec.json.decode(policed, type=list[_ToolCall]))
    start = int(bool(messages) and messages[0].role in ("system", "developer"))
    setup = _setup(_encode(messages[:start]), tools, params)
    history = _digest(_encode(messages[start:]))
    last = len(messages) - 1
    while last > start and messages[last].role != "assistant":
        last -= 1
    if last <= start:
        return setup ^ history, history, None, None, len(messages), False
    previous = _digest(_encode(messages[start:last]))
    has_results = {message.role for message in messages[last + 1 :]} == {"tool"}
    return setup ^ history, history, setup ^ previous, previous, len(messages), has_results


@functools.lru_cache(maxsize=64)
def _setup(system: bytes, tools: bytes | None, params: bytes | None) -> int:
    return _digest(b"\0".join((system, tools or b"", params or b"")))


def _digest(data: bytes) -> int:
    return int.from_bytes(hashlib.sha256(data).digest()[:8])
