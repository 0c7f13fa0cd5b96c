"""One event a call, when two layers of instrumentation each give it a span.

Twins have the same service and response id, and one lies inside the other. That is not enough:
some servers draw response ids from a thousand values, and a failed call has none. So each rule
asks for more, and in doubt both spans stay. Twins end together, so only hot rows are searched.
"""

import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.store.live import Store

REASON = "second span of one call"

# They start in the same second or the next, which keeps the join small in a storm of errors.
_NESTED = """
from (from hot_traces where response_id is not null or status = 'error') as inside
join (select *, epoch_ms(ts) // 1000 + unnest([0, 1]) as second from hot_traces
      where response_id is not null or status = 'error') as outside
  on epoch_ms(inside.ts) // 1000 = second and inside.{0}
 and inside.service is not distinct from outside.service
 and inside.response_id is not distinct from outside.response_id
where inside.span_id != outside.span_id and inside.ts >= outside.ts
  and inside.latency_ms < outside.latency_ms
  and epoch_us(inside.ts) - epoch_us(outside.ts)
      <= (outside.latency_ms - inside.latency_ms + 5) * 1000
"""

# A provider's SDK reports the call by itself, without content and maybe in a trace of its own.
_BARE_TWINS = f"""
select inside.id {_NESTED.format("model = outside.model")}
  and inside.messages is null and outside.messages is not null
  and outside.id not in (select event_id from fragments)
"""

# A framework and the client under it both record the content. The inner one saw the real request.
_FULL_TWINS = f"""
select if(inside.incomplete is not null and outside.incomplete is null, inside.id, outside.id)
{_NESTED.format("trace_id = outside.trace_id")}
  and inside.response_id in (select response_id from hot_traces where trace_id = inside.trace_id
                             group by all having count(*) = 2)
  and inside.output is not distinct from outside.output
  and (inside.messages->>'$[#-1].content') = (outside.messages->>'$[#-1].content')
"""


def drop_twins(store: Store, new: pa.Table, *, bare_spans_are_hot: bool) -> int:
    """Remove the twins that these newly appended events reveal, and return their number."""
    ids, twins = new["response_id"].drop_null().combine_chunks(), set[str]()
    repeated = len(ids.unique()) < len(ids)
    bare = bare_spans_are_hot and (
        repeated
        or pc.any(pc.equal(new["status"], "error")).as_py()
        or pc.sum(pc.is_in(store.hot("traces")["response_id"], ids)).as_py() > len(ids)
    )
    for query, possible in ((_BARE_TWINS, bare), (_FULL_TWINS, repeated)):
        if possible:
            twins.update(row[0] for row in store.sql.execute(query).fetchall())
    if twins:
        store.remove_hot("traces", twins)
    return len(twins)
