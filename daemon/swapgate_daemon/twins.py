"""Dropping the second span that a provider's SDK emits for a call that is instrumented already."""

from swapgate_core.event import NO_CONTENT
from swapgate_core.store.live import Store

REASON = "second span of one call"

# A twin has no content and lies inside the span that has. Response ids alone are not unique, and
# a failed call has none.
_TWINS = f"""
with spans as not materialized (select *, epoch_us(ts) / 1000 as start from hot_traces)
select distinct twin.id
from spans as twin join spans as call
  on twin.model = call.model
 and twin.service is not distinct from call.service
 and twin.response_id is not distinct from call.response_id
where starts_with(twin.incomplete, '{NO_CONTENT}') and call.messages is not null
  and (twin.response_id is not null or (twin.status = 'error' and call.status = 'error'))
  and twin.start >= call.start
  and twin.start + twin.latency_ms <= call.start + call.latency_ms + 50
  and call.id not in (select event_id from fragments)
"""


def drop_twins(store: Store) -> int:
    if twins := [row[0] for row in store.sql.execute(_TWINS).fetchall()]:
        store.remove_hot("traces", twins)
    return len(twins)
