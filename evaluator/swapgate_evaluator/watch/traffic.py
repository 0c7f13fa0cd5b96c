"""The live calls of each template of a suite, beside the calls from when it was recorded."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from statistics import fmean
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.config import Config
from swapgate_core.event import TraceEvent
from swapgate_core.store import reader
from swapgate_core.store.feedback import RATED_CALLS
from swapgate_core.store.part import engine
from swapgate_evaluator.case import Case, Suite
from swapgate_evaluator.cluster.index import Index
from swapgate_evaluator.cluster.model import CATCH_ALLS, NO_CONTENT
from swapgate_evaluator.cluster.prompts import request_prompt
from swapgate_evaluator.draft.events import case_of
from swapgate_evaluator.draft.feedback import badly_rated
from swapgate_evaluator.replay.prices import Price
from swapgate_evaluator.watch.significance import Count

Row = Sequence[Any]

# The reference is what the suite's models did in the period that its cases come from. Unlike the
# cases it keeps repeats, errors and disliked answers, as live traffic does.
_VIEWS = """
create temporary table period as
    select min(ts) as first, max(ts) as last, list(distinct coalesce(model, '')) as models
    from calls semi join sources using (id);
create temporary view reference as select calls.* from calls, period
    where ts between first and last and list_contains(models, coalesce(model, ''));
create temporary view live as select calls.* from calls, period
    where ts >= '{start}' and ts < '{end}' and (last is null or ts > last) and {condition};
"""
_TOTALS = """
count(*), count(*) filter (status = 'error'),
count(*) filter (id in (from rated) or id in (from disliked)),
count(*) filter (id in (from disliked)),
avg(spend_usd), min_by((id, spend_usd), hash(id), ?) filter (status = 'ok')
"""
# Names that take turns behind a load balancer were all there from the start.
_RENAMED = """
with first_seen as (
    select model, response_model, min(ts) as first from calls
    where response_model is not null and response_model != model group by all)
select new.model, arg_max(calls.response_model, ts), new.response_model
from first_seen as new join calls on calls.model = new.model and calls.ts < new.first
where calls.response_model != calls.model and new.first >= (select min(ts) from live)
    and (new.model, new.response_model) in (select (model, response_model) from live)
group by all having count(*) >= 20 order by all
"""


@dataclass(frozen=True)
class Calls:
    """Totals of some calls, and a random sample of those that did not fail."""

    count: int = 0
    errors: int = 0
    rated: int = 0
    disliked: int = 0
    cost_usd: float | None = None  # the mean of those whose cost is known
    costs_usd: Sequence[float] = ()
    events: Sequence[TraceEvent] = ()  # those that have their content come first
    answered: Sequence[Case] = ()  # of those first ones, with what production said as `recorded`


@dataclass(frozen=True)
class Watched:
    """What one model did for one template, so that a canary is not lost among other calls."""

    template: str  # the suite's id for it
    title: str  # its name and the model's
    cases: Sequence[Case]  # the suite's
    then: Calls  # only the suite's recordings if the store no longer has their period
    now: Calls
    model: str = ""  # as the application named it

    def priced_at(self, price: Price | None) -> Watched:
        """Where the live calls' cost is unknown, with that of their sample at this price."""
        if price is None or self.now.cost_usd is not None:
            return self
        costs = [
            price.cost(event.input_tokens, event.output_tokens, event.cached_tokens or 0)
            for event in self.now.events
            if event.input_tokens is not None and event.output_tokens is not None
        ]
        mean = fmean(costs) if costs else None
        return replace(self, now=replace(self.now, cost_usd=mean, costs_usd=costs))


class Renamed(NamedTuple):
    """A model name that another model has begun to answer."""

    asked: str
    before: str
    after: str


class Traffic(NamedTuple):
    calls: int  # in the window, whether or not the suite has their template
    watched: list[Watched]  # busiest first
    contentless: tuple[Count, Count]  # before and now, failed calls that came without a prompt
    served: list[str]
    renamed: list[Renamed]


def read_traffic(
    config: Config,
    index: Index,
    suite: Suite,
    window: tuple[datetime, datetime],
    chosen: Collection[str] | None,
) -> Traffic:
    """`chosen` has the ids that meet the user's condition, if there is one."""
    with engine().cursor() as database:
        _create_views(config, database, index, suite, window, chosen)
        size = [config.watch.sample]
        query = f"select template, coalesce(model, ''), {_TOTALS} from live group by 1, 2"
        live = database.execute(f"{query} order by 3 desc, 1, 2", size).fetchall()
        query = f"select template, {_TOTALS} from reference group by 1"
        reference = {row[0]: row[1:] for row in database.execute(query, size).fetchall()}
        served = database.execute("select distinct response_model from live order by 1").fetchall()
        renamed = [Renamed(*row) for row in database.execute(_RENAMED).fetchall()]
    watched = _pair_up(index, suite, live, reference)
    then, now = (
        Count(
            sum(errors for key, _, errors, *_ in rows if key == index.model.ids[NO_CONTENT]),
            sum(count for _, count, *_ in rows),
        )
        for rows in ([(k, *r) for k, r in reference.items()], [(k, *r) for k, _, *r in live])
    )
    return Traffic(now.total, watched, (then, now), [name for (name,) in served if name], renamed)


def _pair_up(
    index: Index, suite: Suite, live: Sequence[Row], reference: Mapping[str, Row]
) -> list[Watched]:
    """Each live template and model that the suite has cases of, with its sampled events read."""
    cases = _cases_by_template(index, suite)
    origins = {key: _origin(key, index.model.edited_from, cases) for key, *_ in live}
    live = [row for row in live if origins[row[0]] in cases]
    earlier = {origins[key] for key, *_ in live} & reference.keys()
    sampled = (row[-1] or () for row in (*live, *(reference[key] for key in earlier)))
    events = {e.id: e for e in index.events({key for sample in sampled for key, _ in sample})}
    watched = []
    for key, model, *totals in live:
        origin = origins[key]
        [(template, _)] = Counter(case.template for case in cases[origin]).most_common(1)
        title = f'"{suite.templates[template].name}"' + " (edited)" * (origin != key)
        then = Calls(answered=cases[origin])
        if origin in earlier:
            then = _calls(reference[origin], events, template)
        now = _calls(totals, events, template)
        title += f" on {model}" * bool(model)
        watched.append(Watched(template, title, cases[origin], then, now, model))
    return watched


def _create_views(
    config: Config,
    database: duckdb.DuckDBPyConnection,
    index: Index,
    suite: Suite,
    window: tuple[datetime, datetime],
    chosen: Collection[str] | None,
) -> None:
    with reader.connect(config) as store:
        rated = store.execute(f"select distinct event_id from ({RATED_CALLS})").fetchall()
    id_lists = {
        "sources": [event for case in suite.cases for event in case.events],
        "rated": [event for (event,) in rated],
        "disliked": badly_rated(config),
        "chosen": list(chosen or ()),
    }
    for name, ids in id_lists.items():
        database.register(name, pa.table({"id": pa.array(ids, pa.string())}))
    database.register("calls", index.table)
    condition = "true" if chosen is None else "id in (from chosen)"
    database.execute(_VIEWS.format(start=window[0], end=window[1], condition=condition))


def _cases_by_template(index: Index, suite: Suite) -> dict[str, list[Case]]:
    """The suite's cases under the templates that their requests have today.

    So a suite still finds its traffic when ids have changed, or templates were merged or split.
    """
    model, recorded = index.model, [case for case in suite.cases if case.recorded]
    sources = pa.array([event for case in recorded for event in case.events], pa.string())
    rows = index.table.select(["id", "template"]).filter(pc.is_in(index.table["id"], sources))
    stored = {row["id"]: row["template"] for row in rows.to_pylist()}
    catch_alls = {model.ids[node] for node in CATCH_ALLS}
    routed = model.templates_of([request_prompt(case.request.messages) for case in recorded])
    found = defaultdict(list)
    for case, key in zip(recorded, routed, strict=True):
        # A call that has left the store is known by its id, or else by its text.
        known = case.template in model.ids.values() or key in catch_alls
        default = case.template if known else key
        found[stored.get(case.events[0], default) if case.events else default].append(case)
    return found


def _origin(template: str, edited_from: Mapping[str, str], cases: Collection[str]) -> str:
    """The newest version of this prompt that the suite has cases of."""
    seen = {template}
    while template not in cases and edited_from.get(template, template) not in seen:
        seen.add(template := edited_from[template])
    return template


def _calls(totals: Row, events: Mapping[str, TraceEvent], template: str) -> Calls:
    count, errors, rated, disliked, cost, sample = totals
    costs = [spend for _, spend in sample or () if spend is not None]
    read = sorted((events[key] for key, _ in sample or () if key in events), key=_lacks_content)
    answered = [case_of(event, template, template) for event in read if not _lacks_content(event)]
    return Calls(count, errors, rated, disliked, cost, costs, read, answered)


def _lacks_content(event: TraceEvent) -> bool:
    return not event.messages or bool(event.incomplete)
