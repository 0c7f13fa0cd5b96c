"""Requests and files as batches. Worker processes run this, so it imports no server or store."""

from __future__ import annotations

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from swapgate_core.chat.items import item_limit
from swapgate_core.redaction import Redactor
from swapgate_daemon.decode.batch import UNRECOGNISED, Batch, Origin
from swapgate_daemon.decode.formats.otel import read_export
from swapgate_daemon.decode.frames import LOG_LINE, read_frames
from swapgate_daemon.decode.framing import Frame, read_pieces
from swapgate_daemon.decode.otlp.records import check_count
from swapgate_daemon.redact import Outcome, Redacted, redact

Decode = Callable[[bytes, Batch], None]
"""Must pickle."""

Part = list[tuple[str, list[Frame]]]
"""Frames with the name of their file. A worker needs no access to the files themselves."""

Bodies = Sequence[tuple[Decode, bytes]]
Replies = list[Outcome | Exception]
"""What to tell each sender once the batch is stored. Resent records are counted as stored."""


@dataclass(frozen=True)
class Export:
    """The `Decode` of an OTLP request."""

    signal: Literal["traces", "logs"]
    encoding: Literal["protobuf", "json"]
    transport: str

    def __call__(self, body: bytes, batch: Batch) -> None:
        with item_limit(body, is_json=self.encoding == "json"):
            read_export(self.signal, body, self.encoding, Origin(self.transport), batch)


def read_payloads(body: bytes, batch: Batch) -> None:
    records = 0
    with item_limit(body, is_json=True):
        for piece in read_pieces(io.BytesIO(body).read):
            check_count(records := records + len(piece.frames))
            read_frames(piece.frames, "webhook", batch)


def decode_together(source: str, bodies: Bodies) -> tuple[Replies, Batch]:
    replies: Replies = []
    merged = Batch(source)
    for decode, body in bodies:
        batch = Batch(source)
        try:
            decode(body, batch)
        except Exception as error:
            replies.append(error)
            continue
        replies.append(
            Outcome(
                stored=len(batch.events),
                fragments=len(batch.fragments),
                rejected=len(batch.rejects),
                skipped=batch.skipped,
                feedback=len(batch.feedback),
            )
        )
        merged.extend(batch)
    return replies, merged


def prepare(redactor: Redactor, group: tuple[str, Bodies]) -> tuple[Replies, Redacted]:
    """A worker's job."""
    replies, batch = decode_together(*group)
    return replies, redact(batch, redactor)


def prepare_part(source: str, redactor: Redactor, part: Part) -> Redacted:
    """A worker's job in an import."""
    batch = Batch(source)
    for name, frames in part:
        read_frames(frames, name, batch)
    return redact(batch, redactor)


def recognised(outcome: Outcome) -> bool:
    """Whether any record was of the format, even one that is left out on purpose."""
    on_purpose = outcome.skipped.keys() - {LOG_LINE, UNRECOGNISED}
    return any(
        (outcome.stored, outcome.duplicates, outcome.fragments, outcome.feedback, on_purpose)
    )
