"""The calls whose answers were rated as bad."""

from __future__ import annotations

from dataclasses import dataclass

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_core.store import reader

# A score is bad in the lower half of its scale, which is told by the highest score of its name.
# For a name that measures a fault, it is the upper half.
_SCALED = """
select *, max(score) over (partition by name) as highest,
    case when highest <= 1 then 0.5 when highest <= 5 then 3 when highest <= 10 then 5 else 50 end
        as middle,
    regexp_matches(name, '(?i)hallucinat|toxic|harmful|unsafe|bias|violat|error|down|dislike')
        and not regexp_matches(name, '(?i)(^|[^a-z])(no|non|not|up)([^a-z]|$)|free|unbias')
        as measures_a_fault
from feedback
"""
_BAD_LABELS = (
    "bad|wrong|poor|fail(ed)?|negative|(thumbs?[ _-]?)?down|👎|dislike|incorrect|inaccurate|"
    "irrelevant|unhelpful|not[ _-].+|hallucinated|toxic|unsafe|rejected"
)
_BAD = f"""
regexp_full_match(lower(trim(label)), '{_BAD_LABELS}') or coalesce(
    if(measures_a_fault, score >= middle, score < middle),
    lower(label) in if(measures_a_fault, ['yes', 'true'], ['no', 'false'])
)
"""


@dataclass(frozen=True)
class BadFeedback:
    """What the ratings name their calls by."""

    responses: list[str]
    spans: list[str]  # each after its trace's id, if the rating gave one
    traces: list[str]

    def within(self, events: pa.Table) -> pa.ChunkedArray:
        whole_id = pc.binary_join_element_wise(events["trace_id"], events["span_id"], "")
        by_span = pc.or_(_among(whole_id, self.spans), _among(events["span_id"], self.spans))
        by_trace = _among(events["trace_id"], self.traces)
        return pc.or_(pc.or_(by_span, by_trace), _among(events["response_id"], self.responses))


def _among(column: pa.ChunkedArray, values: list[str]) -> pa.ChunkedArray:
    return pc.is_in(column, pa.array(values, pa.string()))


def find_bad_feedback(config: Config) -> BadFeedback:
    # A rating of a span that is no model call, such as an agent's, is about its whole trace.
    query = f"""
        select response_id, trace_id,
            if(trace_id is null or span_id in (select span_id from traces), span_id, null)
        from ({_SCALED}) where ({config.draft.bad_feedback or _BAD}\n)
    """
    with reader.connect(config) as database:
        try:
            rows = database.execute(query).fetchall()
        except (duckdb.ProgrammingError, duckdb.DataError) as error:
            raise UsageError(
                f"draft.bad_feedback is not a condition on the feedback view: {error}",
                "An example is: name = 'stars' and score <= 2",
            ) from error
    return BadFeedback(
        responses=[response for response, _, _ in rows if response],
        spans=[(trace or "") + span for _, trace, span in rows if span],
        traces=[trace for response, trace, span in rows if trace and not (span or response)],
    )
