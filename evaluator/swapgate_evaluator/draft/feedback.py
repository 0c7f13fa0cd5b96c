"""The calls whose answers were rated as bad."""

from __future__ import annotations

import duckdb

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_core.store import reader
from swapgate_core.store.feedback import RATED_CALLS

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


# A rating of a span that is no model call, such as an agent's, is about its whole trace.
_OF_WHOLE_TRACES = """
select feedback.*, traces.id from feedback join traces using (trace_id)
where feedback.span_id not in (select span_id from traces where span_id is not null)
union all
select feedback.*, traces.id from feedback join traces on feedback.span_id = parent_span_id
where feedback.trace_id is null
"""


def badly_rated(config: Config) -> list[str]:
    """The ids of those events."""
    with reader.connect(config) as database:
        try:
            condition = config.draft.bad_feedback or _BAD
            database.execute(f"create table bad as from ({_SCALED}) where ({condition}\n)")
        except (duckdb.ProgrammingError, duckdb.DataError) as error:
            raise UsageError(
                f"draft.bad_feedback is not a condition on the feedback view: {error}",
                "An example is: name = 'stars' and score <= 2",
            ) from error
        if not database.execute("from bad limit 1").fetchall():
            return []
        rated = f"{RATED_CALLS} union all {_OF_WHOLE_TRACES}"
        rows = database.execute(f"select distinct event_id from ({rated}) semi join bad using (id)")
        return [event_id for (event_id,) in rows.fetchall()]
