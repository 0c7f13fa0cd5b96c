"""Reading sampled turns from the store, and writing them back into one case each.

Checks are drafted from single calls, so a turn is one case for each step until they are done.
"""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

import msgspec

from swapgate_core.chat import text_of
from swapgate_core.event import TraceEvent
from swapgate_core.parallel import Mapper
from swapgate_core.store.scan import Part
from swapgate_core.tables import from_table
from swapgate_evaluator.case import Case
from swapgate_evaluator.cluster import Cluster
from swapgate_evaluator.draft.conversations import Turn
from swapgate_evaluator.draft.events import answer_of, case_of, salt_of
from swapgate_evaluator.draft.lost_tools import LostTools
from swapgate_evaluator.draft.redaction import CaseRedactor
from swapgate_evaluator.suite.model import CaseEntry, ClusterEntry, StepEntry


class Recordings:
    def __init__(
        self,
        parts: Sequence[Part],
        mapper: Mapper,
        clusters: Mapping[str, Cluster],
        lost_tools: LostTools,
        redactor: CaseRedactor,
    ) -> None:
        self._parts, self._mapper, self._redactor = parts, mapper, redactor
        self._clusters, self._lost_tools = clusters, lost_tools
        self._events: dict[str, TraceEvent] = {}
        self._next: dict[str, str] = {}  # the id of the step after each

    def read(self, turns: Sequence[Turn]) -> dict[str, list[Case]]:
        """A case for each step, in the order of `turns`, by template."""
        unread = [turn for turn in turns if turn.events[0] not in self._events]
        ids = frozenset(event_id for turn in unread for event_id in turn.events)
        batches = self._mapper(functools.partial(_events, self._lost_tools, ids), self._parts)
        found = {event.id: event for batch in batches for event in batch}
        whole = [turn.events for turn in unread if found.keys() >= {*turn.events}]  # or just erased
        # The last step holds all of a turn's text, so a value found once is hidden throughout.
        last_steps = self._redactor.events([found[events[-1]] for events in whole])
        for events, last in zip(whole, last_steps, strict=True):
            self._events |= {key: _within(last, found[key]) for key in events[:-1]} | {
                last.id: last
            }
            self._next |= itertools.pairwise(events)
        self._offer_tools_from_files(turns)
        by_template: dict[str, list[Case]] = {}
        for turn in turns:
            template = self._clusters[turn.cluster].template
            for event in filter(None, map(self._events.get, turn.events)):
                by_template.setdefault(template, []).append(case_of(event, template, turn.cluster))
        return by_template

    def _offer_tools_from_files(self, turns: Sequence[Turn]) -> None:
        """A call that used no tool is not known to have lost any, but its template's others are."""
        named = [msgspec.json.decode(tools) for tools in self._lost_tools.from_files]
        events = [
            (self._clusters[turn.cluster].template, self._events[key])
            for turn in (turns if named else ())
            for key in turn.events
            if key in self._events
        ]
        offered = {template: event.tools for template, event in events if event.tools in named}
        for template, event in events:
            event.tools = event.tools or offered.get(template)

    def joined(
        self, clusters: Sequence[ClusterEntry], conversation_of: Mapping[str, str]
    ) -> list[ClusterEntry]:
        """The clusters with one case for each turn. `conversation_of` is by event."""
        cases = [list(self._turns(cluster.cases)) for cluster in clusters]
        sizes = Counter(conversation_of.get(case.id) for own in cases for case in own)
        for case in (case for own in cases for case in own):
            if sizes[name := conversation_of.get(case.id)] > 1:
                case.conversation = name
        return [
            cluster.model_copy(update={"cases": own, "recorded_by": self._models(cluster)})
            for cluster, own in zip(clusters, cases, strict=True)
        ]

    def events(self, clusters: Sequence[ClusterEntry]) -> list[TraceEvent]:
        return [self._events[key] for c in clusters for case in c.cases for key in case.events]

    def _turns(self, entries: Sequence[CaseEntry]) -> Iterator[CaseEntry]:
        ids = {entry.id for entry in entries}
        later = {self._next[key] for key in ids if key in self._next}
        for entry in (entry for entry in entries if entry.id not in later):
            event = first = self._events[entry.id]
            events, steps = [event.id], []
            while (key := self._next.get(event.id, "")) in ids:
                asked, event = len(event.messages or []), self._events[key]
                results = (event.messages or [])[asked + 1 :]
                steps.append(StepEntry(results=results, answer=answer_of(event)))
                events.append(key)
            update = {"later_steps": steps, "events": events, "salt": salt_of(first)}
            yield entry.model_copy(update=update)

    def _models(self, cluster: ClusterEntry) -> list[str]:
        events = (self._events[case.id] for case in cluster.cases)
        return sorted({model for event in events if (model := event.model or event.response_model)})


def _events(lost_tools: LostTools, ids: Collection[str], part: Part) -> list[TraceEvent]:
    table = part.read(TraceEvent.__struct_fields__, ids)
    return from_table(TraceEvent, lost_tools.restore(table))


def _within(last: TraceEvent, step: TraceEvent) -> TraceEvent:
    """An earlier step as the last one's history has it, in which each result names its call."""
    history, asked = last.messages or [], len(step.messages or [])
    return msgspec.structs.replace(
        step,
        messages=history[:asked],
        tools=last.tools,
        params=last.params,
        output=text_of(history[asked]),
        tool_calls=history[asked].get("tool_calls"),
    )
