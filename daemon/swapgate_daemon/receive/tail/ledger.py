"""Committing bookmarks together with the rows that they cover."""

from __future__ import annotations

from concurrent.futures import Future

from swapgate_core.store.live import Store
from swapgate_daemon.decode.batch import Batch, stable_id
from swapgate_daemon.decode.frames import read_frames
from swapgate_daemon.decode.framing import Piece
from swapgate_daemon.receive.metrics import MeteredPipeline
from swapgate_daemon.receive.tail.bookmark import Bookmark
from swapgate_daemon.receive.tail.pattern import Pattern
from swapgate_daemon.redact import Outcome, redact

_BATCH_BYTES = 4 * 2**20


class Ledger:
    """One pattern's bookmarks, by file. They run ahead of the store: after a failure, reload."""

    def __init__(self, pattern: Pattern, pipeline: MeteredPipeline) -> None:
        self._source, self._pipeline = pattern.source, pipeline
        self._prefix = f"tail:{stable_id(*map(str, pattern))}:"  # a path can name a person
        self.reload()

    def reload(self) -> None:
        state = self._pipeline.call(self._stored)
        self.bookmarks = {
            key.removeprefix(self._prefix): Bookmark.decode(text) for key, text in state.items()
        }
        self._batch, self._bytes = Batch(self._source), 0
        self._commit: Future[Outcome] | None = None

    def _stored(self, store: Store) -> dict[str, str]:
        with store.transaction():  # reopens a store that a failure left unusable
            return store.state(self._prefix)

    def add(self, name: str, piece: Piece) -> None:
        read_frames(piece.frames, name, self._batch)
        self._bytes += len(piece.consumed)

    def mark(self, file_id: str, bookmark: Bookmark) -> None:
        self.bookmarks[file_id] = bookmark
        self._batch.state[self._prefix + file_id] = bookmark.encode()

    def drop(self, file_id: str) -> None:
        if self.bookmarks.pop(file_id, None):
            self._batch.state[self._prefix + file_id] = ""

    def submit_if_full(self) -> None:
        if self._bytes >= _BATCH_BYTES:
            self._submit()

    def flush(self) -> None:
        if self._bytes or self._batch.state:
            self._submit()
        self._await_commit()

    def _submit(self) -> None:
        redacted = redact(self._batch, self._pipeline.redactor)
        self._await_commit()  # a later bookmark must not be stored if earlier rows were not
        self._commit = self._pipeline.submit_redacted(redacted)
        self._batch, self._bytes = Batch(self._source), 0

    def _await_commit(self) -> None:
        if self._commit:
            self._commit.result()
            self._commit = None
