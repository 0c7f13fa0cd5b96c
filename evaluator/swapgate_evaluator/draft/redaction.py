"""Redacting events once more as they become cases, since they were stored under older rules."""

from __future__ import annotations

from collections.abc import Sequence

import msgspec

from swapgate_core.config import Config
from swapgate_core.event import TraceEvent
from swapgate_core.progress import Progress, silent
from swapgate_core.redaction.drafts import DraftRedactor
from swapgate_core.store import reader, schema
from swapgate_evaluator.suite.model import ClusterEntry

_CONTENT = ("messages", "tools", "params", "output", "tool_calls")


class CaseRedactor:
    """Make it before other work: it refuses if the profile needs a model that is not installed."""

    def __init__(self, config: Config, progress: Progress = silent) -> None:
        self._redactor = DraftRedactor(
            config, ner=config.draft.ner, profile=_stored_profiles(config)
        )
        self._progress = progress

    @property
    def is_slow(self) -> bool:
        return self._redactor.uses_model

    def events(self, events: Sequence[TraceEvent]) -> list[TraceEvent]:
        records = [{name: getattr(event, name) for name in _CONTENT} for event in events]
        clean = self._redactor.redact(records, self._progress)
        return [
            msgspec.structs.replace(e, **fields) for e, fields in zip(events, clean, strict=True)
        ]

    def names(self, clusters: Sequence[ClusterEntry]) -> list[ClusterEntry]:
        """A cluster is named with words from its stored calls."""
        names = self._redactor.redact([[c.name, c.template_name] for c in clusters])
        return [
            cluster.model_copy(update={"name": name, "template_name": template_name})
            for cluster, (name, template_name) in zip(clusters, names, strict=True)
        ]


def _stored_profiles(config: Config) -> str:
    with reader.open_snapshot(config) as database:
        profiles = {schema.read_state(database).get("profile")}
    if config.archive.url:
        from swapgate_core.archive.fleet import members, open_archive

        profiles.update(member.profile for member in members(open_archive(config)).values())
    return " and ".join(sorted(filter(None, profiles)))
