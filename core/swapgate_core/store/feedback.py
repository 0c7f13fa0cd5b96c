"""Matching feedback to the calls that it rates."""

from __future__ import annotations

from collections import defaultdict

from swapgate_core.config import Config
from swapgate_core.event import Feedback
from swapgate_core.store import reader
from swapgate_core.tables import from_table

# Each rating is matched by the most exact name that it gives, so that no pair comes twice.
RATED_CALLS = """
select feedback.*, traces.id as event_id from feedback join traces using (span_id)
where coalesce(feedback.trace_id = traces.trace_id, true)
union all
select feedback.*, traces.id from feedback join traces using (response_id)
where feedback.span_id is null or traces.span_id is null
union all
select feedback.*, traces.id from feedback join traces using (trace_id)
where feedback.span_id is null and feedback.response_id is null
"""


def feedback_by_event(config: Config) -> dict[str, list[Feedback]]:
    """The ratings of each rated event, oldest first, by the event's id."""
    with reader.connect(config) as database:
        if not database.execute("from feedback limit 1").fetchall():
            return {}
        rows = database.sql(f"from ({RATED_CALLS}) order by ts, id").to_arrow_table()
    ratings = defaultdict(list)
    for event, rating in zip(rows["event_id"].to_pylist(), from_table(Feedback, rows), strict=True):
        ratings[event].append(rating)
    return dict(ratings)
