"""The write pipeline: redact in the caller's thread, commit in the writer's, then acknowledge."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Self, TypeVar

from swapgate_core.config import Config
from swapgate_core.erasure.matching import Holding, Requested, without
from swapgate_core.erasure.tombstones import Tombstones, read_tombstones
from swapgate_core.errors import UsageError
from swapgate_core.event import STREAMS
from swapgate_core.parallel import open_mapper
from swapgate_core.redaction import Redactor, pseudonym_key
from swapgate_core.store.erase import erase, free_of
from swapgate_core.store.live import Store
from swapgate_core.store.retention import free_space
from swapgate_core.times import Every
from swapgate_daemon.commit.join import Joiner
from swapgate_daemon.commit.transaction import commit
from swapgate_daemon.commit.writer import Writer
from swapgate_daemon.decode.batch import Batch
from swapgate_daemon.redact import Outcome, Redacted, redact
from swapgate_daemon.upkeep.chores import Upkeep
from swapgate_daemon.upkeep.compactor import Compactor

Result = TypeVar("Result")

_FREE_SPACE_SECONDS = 10


class Pipeline:
    """Owns the store while it is open. Safe to call from many threads."""

    def __init__(self, config: Config) -> None:
        key = pseudonym_key(config)
        self.redactor = Redactor(config.redaction, key)
        self._config, self._lock = config, threading.Lock()
        with contextlib.ExitStack() as stack:
            store = stack.enter_context(Store(config.data, _space_freer(config)))
            self._store = store
            _bind(store, config, self.redactor.key_id)
            joiner = Joiner(store)
            compactor = Compactor(store, self._lock)
            upkeep = Upkeep(config, store, joiner, compactor)
            writer = Writer(functools.partial(commit, store, joiner), upkeep.tick, self._lock)
            if config.archive.url:
                from swapgate_daemon.upkeep.shipper import Shipper

                def seal_and_compact() -> None:
                    self.call(lambda _: upkeep.seal())
                    compactor.catch_up()

                stack.enter_context(Shipper(config, key, store, self._lock, seal_and_compact))
            stack.enter_context(compactor)
            stack.callback(self.call, lambda _: upkeep.finish())
            self._writer = stack.enter_context(writer)
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def submit(self, batch: Batch) -> Future[Outcome]:
        """Redact and queue a batch. The future ends once it is on disk, or with a StoreError."""
        return self.submit_redacted(redact(batch, self.redactor))

    def submit_redacted(self, batch: Redacted) -> Future[Outcome]:
        return self._writer.submit(batch)

    def forget(self, terms: Sequence[str], spared: Sequence[str] = ()) -> int:
        """Erase the records that hold any of these terms or have a tombstone.

        Intake pauses only for the rewriting. Returns how many unsealed records are left that hold
        a `spared` term: readers cannot see all of those.
        """
        data = self._config.data
        matcher = Requested(Tombstones(ids=read_tombstones(data).ids), terms)

        def erase_and_count(store: Store) -> int:
            store.recover()
            unsealed = [store.sql.table("fragments").to_arrow_table(), *map(store.hot, STREAMS)]
            erase(store, matcher, clean, mapper)
            rest = (without(matcher, table) for table in unsealed)
            return sum(len(table) - len(without(Holding(spared), table)) for table in rest)

        with open_mapper(self._config.model_copy(update={"scheduler": None})) as mapper:
            clean = free_of(matcher, data, self._store.segments, mapper)
            return self.call(erase_and_count)

    def call(self, work: Callable[[Store], Result]) -> Result:
        """Use the store between two commits."""
        with self._lock:
            return work(self._store)


def _space_freer(config: Config) -> Callable[[], None]:
    """While the disk is full every commit fails, and each need not search the segments again."""
    searches = Every(_FREE_SPACE_SECONDS, first=0)

    def free() -> None:
        if searches.due():
            free_space(config.data, config.store.retention)

    return free


def _bind(store: Store, config: Config, key_id: str) -> None:
    """Tie the store to its key, and note its archive and the profile of its unshipped rows."""
    state, profile = store.state(), config.redaction.profile
    store.check_key(key_id)
    holds_rows = store.segments or len(store.hot("traces"))
    if holds_rows and state.get("profile", profile) != profile:
        if config.archive.url:
            raise UsageError(
                f"{store.data.root} holds events of the profile {state['profile']}, not {profile}, "
                "and an archive takes one profile only",
                "Use that profile, or start a new data folder.",
            )
        noted = " and ".join(sorted({*state["profile"].split(" and "), profile}))
    else:
        noted = profile
    shipping = {"archive": config.archive.url} if config.archive.url else {}
    with store.transaction():
        store.set_state({"key_id": key_id, "profile": noted, **shipping})
