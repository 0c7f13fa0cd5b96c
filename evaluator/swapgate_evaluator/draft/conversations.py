"""Joining calls into agent turns and conversations, and ranking those at random.

Exact repeats count once. A call follows another if its messages are that call's, then an answer,
then more. It is a later step of the same turn if only tool results were added, and the system
prompt, tools and parameters stayed. A conversation is a session, or else a chain of such calls.

A conversation's rank is a hash of the seed and what it is known by, so a sample is the same
however the events fall into parts.
"""

from __future__ import annotations

import contextlib
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

from swapgate_core.store.schema import SETTINGS, Settings
from swapgate_core.times import utc_now

BAD_FEEDBACK = "the answer got bad feedback"
LONGEST_SESSION = 50
"""Turns. A session with more is taken for a process or a batch job, not for one conversation."""

# Replays through a proxy are stored too, so only the first answer to each request has a vote.
_OTHER_MODELS = """
create temp macro bare(model) as lower(regexp_replace(model, '^.*/', ''));
create table usual as
select template, arg_min(name, (-votes, since, name)) as name from (
    select template, bare(model) as name, count(*) as votes, min(ts) as since
    from calls join templates using (cluster)
    semi join (select request, min(ts) as ts from calls group by all) using (request, ts)
    where model is not null group by all
) group by all;
update calls set reason = 'answered by ' || model || '; add --model'
from templates join usual using (template)
where calls.cluster = templates.cluster and bare(model) != name
"""
_UNNAMED_MODELS = """
update calls set reason = 'answered by ' || model || '; add --model'
where not list_has_any(?, [model, regexp_replace(model, '^.*/', '')])
"""
# Some prompts set a low limit on purpose, and read only the first word.
_CUT_OFF = """
update calls set reason = 'the answer was cut off'
where cut_off and reason is null and cluster in (
    select unnest(list(distinct cluster)) from calls join templates using (cluster)
    group by template having avg(cut_off::int) < 0.5
)
"""
# A call that policy denied even once stands for its repeats.
_REQUESTS = """
alter table calls add rated_bad boolean default false;
update calls set rated_bad = true
where (request, answer) in (select (request, answer) from calls semi join bad using (id));
create table requests as
select (row_number() over (order by request) - 1)::int as n, * from (
    select id, ts, cluster, session, request, history, previous_request, previous_history, length,
        has_results, calls_tools, count(*) over repeats as total,
        count_if(not rated_bad) over repeats::bigint as good
    from calls where reason is null window repeats as (partition by request)
    qualify row_number() over (repeats order by rated_bad, not denied, id) = 1
)
"""
# Where several calls follow one, as after a greeting, only one is linked to it.
_LINKS = """
select later.n, coalesce(same.n, other.n) as previous,
    coalesce(later.has_results and same.calls_tools, false) as is_step
from requests later
left join requests same on later.previous_request = same.request
left join (select history, min(n) as n from requests group by all having count(*) = 1) other
    on later.previous_history = other.history
where previous is not null
qualify row_number() over (
    partition by previous
    order by is_step desc, later.session is distinct from same.session, later.n
) = 1
"""
_TURNS = f"""
create table turns as
select turn, first.cluster, first.ts, first.length, sums.good, sums.total, usable, md5_number_lower(
    $seed || '/' || if(
        sums.session is not null
            and count(*) over (partition by sums.session) between 2 and {LONGEST_SESSION},
        sums.session, opening.request
    )
) as rank
from (
    select turn, any_value(chain) as chain, arg_max(session, length) as session,
        sum(good)::bigint as good, sum(total)::bigint as total, min(good) > 0 as usable
    from requests join roots using (n) group by turn
) sums join requests first on first.n = turn join requests opening on opening.n = chain
"""
_PICKED = """
select rank, turns.cluster, list(id order by step.length)
from turns join roots using (turn) join requests step using (n)
where usable and rank in (
    select rank from turns where usable
    qualify dense_rank() over (partition by cluster order by rank) <= $keep
) group by rank, turns.ts, turns.length, turn, turns.cluster
order by rank, turns.ts, turns.length, turn
"""
# The first and last hundredth are set aside, since a wrong clock stamps a few calls years away.
_DAYS = """
select (quantile_cont(epoch(ts), 0.99) - quantile_cont(epoch(ts), 0.01)) / 0.98 / 86400
from calls where ts <= ?
"""


class Turn(NamedTuple):
    events: Sequence[str]  # the id of each step's call
    cluster: str  # that of its first step


@dataclass(frozen=True)
class TrafficCounts:
    """What a pass over the traffic found."""

    calls: Counter[str]  # replayable ones, by cluster
    left_out: Counter[str]  # the others, by reason
    conversations: Sequence[Sequence[Turn]]  # the lowest ranks of each cluster, lowest first
    days: float | None = None

    @property
    def total(self) -> int:
        return self.calls.total() + self.left_out.total()


def count_calls(
    tables: Iterable[pa.Table],
    template_of: Mapping[str, str],
    rated_bad: Sequence[str],
    *,
    models: Sequence[str],
    seed: int,
    keep: int | None,
) -> TrafficCounts:
    """`tables` come from `CallReader`. `keep` conversations of each cluster are listed, or all."""
    with _scratch_database() as database:
        for number, table in enumerate(tables):
            verb = "insert into calls" if number else "create table calls as"
            database.register("part", table).execute(f"{verb} from part")
        pairs = {"cluster": list(template_of), "template": list(template_of.values())}
        database.register("templates", pa.table(pairs, pa.schema(dict.fromkeys(pairs, "string"))))
        database.register("bad", pa.table({"id": pa.array(rated_bad, pa.string())}))
        if not models:
            database.execute(_OTHER_MODELS)
        elif "all" not in models:
            database.execute(_UNNAMED_MODELS, [list(models)])
        database.execute(_CUT_OFF)
        database.execute(_REQUESTS)
        database.register("roots", _roots(database))
        database.execute(_TURNS, {"seed": str(seed)})
        return _counted(database, keep)


@contextlib.contextmanager
def _scratch_database() -> Iterator[duckdb.DuckDBPyConnection]:
    """It spills to disk, so that memory does not grow with the store. It holds no call's text."""
    with tempfile.TemporaryDirectory(prefix="swapgate-") as folder:
        limits: Settings = {"memory_limit": "256MB", "threads": 1, "temp_directory": folder}
        with duckdb.connect(config=SETTINGS | limits) as database:
            yield database


def _roots(database: duckdb.DuckDBPyConnection) -> pa.Table:
    """For each request, the one that began its turn and the one that began its chain."""
    [(count,)] = database.execute("select count(*) from requests").fetchall()
    links = database.execute(_LINKS).fetchnumpy()
    later, previous, is_step = (np.asarray(links[name]) for name in ("n", "previous", "is_step"))

    def follow(chosen: np.ndarray | slice) -> np.ndarray:
        first = np.arange(count)
        first[later[chosen]] = previous[chosen]
        while not np.array_equal(further := first[first], first):  # pointer jumping
            first = further
        return first

    return pa.table({"n": np.arange(count), "turn": follow(is_step), "chain": follow(slice(None))})


def _counted(database: duckdb.DuckDBPyConnection, keep: int | None) -> TrafficCounts:
    def counts(query: str) -> Counter[str]:
        return Counter(dict(database.execute(query).fetchall()))

    calls = counts("select cluster, sum(good) from turns where usable group by all")
    left_out = counts("select reason, count(*) from calls where reason is not null group by all")
    left_out += counts(
        f"select '{BAD_FEEDBACK}', coalesce(sum(total - good * usable::int), 0) from turns"
    )
    by_rank = defaultdict(list)
    if keep != 0:
        for rank, cluster, events in database.execute(_PICKED, {"keep": keep or 2**62}).fetchall():
            by_rank[rank].append(Turn(events, cluster))
    [(days,)] = database.execute(_DAYS, [utc_now()]).fetchall()
    # Traffic rises and falls through the day, so less than one says little about a month.
    return TrafficCounts(
        calls, left_out, list(by_rank.values()), days if days and days >= 1 else None
    )
