"""What a run would send to each host, for a person to see before anything leaves."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from swapgate_core.config import Config
from swapgate_core.files import random_key, write_atomic
from swapgate_core.redaction import PSEUDONYM, Redactor
from swapgate_core.redaction.kinds import Kind, kind_of, whole_of
from swapgate_core.redaction.media import media_kinds, text_files
from swapgate_core.redaction.names import likely_names
from swapgate_evaluator.case import Case, Request
from swapgate_evaluator.replay.models import Model
from swapgate_evaluator.replay.standins import StandIns
from swapgate_evaluator.replay.text import all_text
from swapgate_evaluator.replay.wire import WireRequest, wire_request

Calls = Iterable[tuple[Model, Request, Case]]

_EXAMPLES = 3


@dataclass(frozen=True)
class Remaining:
    """Likely personal data of one kind that would be sent as it stands."""

    values: int
    cases: int
    examples: list[str]  # ids of cases to look at


@dataclass(frozen=True)
class HostSummary:
    host: str
    models: list[str]
    cases: int
    requests: int
    bytes: int
    pseudonyms: dict[str, int]  # distinct values by kind, each sent as a stand-in
    media: dict[str, int]  # attachments by kind, which nothing has read
    remaining: dict[str, Remaining]


@dataclass
class _Tally:
    models: set[str] = field(default_factory=set)
    cases: set[str] = field(default_factory=set)
    requests: int = 0
    bytes: int = 0
    pseudonyms: set[str] = field(default_factory=set)
    media: Counter[str] = field(default_factory=Counter)
    values: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    cases_with: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def summary(self, host: str) -> HostSummary:
        return HostSummary(
            host=host,
            models=sorted(self.models),
            cases=len(self.cases),
            requests=self.requests,
            bytes=self.bytes,
            pseudonyms=dict(Counter(sorted(map(kind_of, self.pseudonyms))).most_common()),
            media=dict(sorted(self.media.items())),
            remaining={
                kind: Remaining(len(self.values[kind]), len(cases), sorted(cases)[:_EXAMPLES])
                for kind, cases in sorted(self.cases_with.items())
            },
        )


def summarize(config: Config, calls: Calls) -> list[HostSummary]:
    """What remains is found by today's rules, at least the default ones, and by given names."""
    settings = config.redaction
    if settings.profile == "none":
        settings = settings.model_copy(update={"profile": "default"})
    redactor, allowed = Redactor(settings, random_key()), set(map(str.casefold, settings.allow))
    hosts: defaultdict[str, _Tally] = defaultdict(_Tally)
    read: dict[int, tuple[set[str], set[tuple[str, str]]]] = {}  # variants often share a request
    for model, request, case, wire in _on_the_wire(config, calls):
        data = msgspec.json.encode(request)
        if (key := hash(data)) not in read:
            read[key] = _contents(data, redactor)
        pseudonyms, remaining = read[key]
        tally = hosts[wire.host]
        tally.models.add(model.label)
        tally.cases.add(case.id)
        tally.requests += 1
        tally.bytes += len(msgspec.json.encode(wire.body))
        tally.pseudonyms |= pseudonyms
        tally.media.update(media_kinds(request.messages))
        for kind, value in remaining:
            if value.casefold() not in allowed:
                tally.values[kind].add(value)
                tally.cases_with[kind].add(case.id)
    return [tally.summary(host) for host, tally in hosts.items()]


def write_requests(config: Config, calls: Calls, path: Path) -> int:
    """One JSON line for each call, with the exact body and no credentials. Returns how many."""
    lines = [
        msgspec.json.encode(
            {
                "case": case.id,
                "events": case.events,  # by which erasure finds this line
                "model": model.label,
                "url": wire.url,
                "body": wire.body,
            }
        )
        + b"\n"
        for model, _, case, wire in _on_the_wire(config, calls)
    ]
    write_atomic(path, b"".join(lines), 0o600)
    return len(lines)


def _on_the_wire(
    config: Config, calls: Calls
) -> Iterator[tuple[Model, Request, Case, WireRequest]]:
    for model, request, case in calls:
        if model.stored_only:
            continue
        try:
            yield model, request, case, wire_request(model, StandIns(request, case).request, config)
        except ValueError:  # the model's API cannot carry it, so a run would not send it either
            continue


def _contents(request: bytes, redactor: Redactor) -> tuple[set[str], set[tuple[str, str]]]:
    """The pseudonyms in an encoded request, and the kind and text of what is still in the clear."""
    remaining: set[tuple[str, str]] = set()

    def note(value: str, pseudonym: str) -> str:
        if pseudonym == whole_of(pseudonym) and not PSEUDONYM.fullmatch(value):
            remaining.add((kind_of(pseudonym), value))
        return pseudonym

    text = b"\n".join([request, *text_files(request)]).decode(errors="replace")
    clean = redactor.text(request.decode(), note).encode()
    files = [file.decode(errors="replace") for file in text_files(clean)]
    names = likely_names(all_text([msgspec.json.decode(clean), files]))
    remaining.update((Kind.NAME.value, name) for name in names)
    return {whole_of(match[0]) for match in PSEUDONYM.finditer(text)}, remaining
