"""Log records that describe a whole call, and whose span does not come.

After a wait such a record becomes an event of its own. It also goes on waiting, and if its span
does come, that takes its place.
"""

from __future__ import annotations

import itertools
from datetime import datetime

import pyarrow as pa

from swapgate_core.event import Fragment, TraceEvent
from swapgate_core.store.live import Store
from swapgate_core.store.sealing import remove_events
from swapgate_core.tables import from_table, to_table
from swapgate_daemon.decode.spans.fragments import as_event
from swapgate_daemon.decode.spans.logs import WHOLE_CALL

_MOST_REMEMBERED = 250_000


class StandaloneRecords:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._until = datetime.min  # records that arrived by then have been looked at
        self._stored: dict[str, dict[str, int | None]] = {}  # by span: their events' ids and times

    def store_until(self, until: datetime) -> None:
        """Make events of the records that had arrived by then. Doing so twice changes nothing."""
        store = self._store
        due = f"from fragments where starts_with(id, '{WHOLE_CALL}') and arrived between ? and ?"
        times = [self._until, until]
        if store.sql.execute(f"select 1 {due} limit 1", times).fetchall():
            with store.transaction():
                unclaimed = f"{due} and md5_number(event_id) not in (select key from seen)"
                records = from_table(
                    Fragment, store.sql.sql(unclaimed, params=times).to_arrow_table()
                )
                events = list(map(as_event, records))
                fresh, _ = store.claim(to_table(TraceEvent, events))
                store.append("traces", fresh)
                store.count({("otel", "stored", ""): len(fresh)})
            for record, event in zip(records, events, strict=True):
                self._stored.setdefault(record.event_id, {})[event.id] = event.ts
            surplus = max(len(self._stored) - _MOST_REMEMBERED, 0)
            self._stored = dict(itertools.islice(self._stored.items(), surplus, None))
        self._until = max(self._until, until)

    def remove_superseded(self, spans: pa.Table) -> int:
        """Inside a transaction, remove what stood in for these new spans. Returns how many."""
        if not self._stored:
            return 0
        found = (self._stored.get(span, {}).items() for span in spans["id"].to_pylist())
        events = [TraceEvent(id=id_, ts=ts, source="otel") for one in found for id_, ts in one]
        if events:
            remove_events(self._store, to_table(TraceEvent, events))
        return len(events)
