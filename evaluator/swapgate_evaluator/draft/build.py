"""From stored events to a suite file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from pathlib import Path

from swapgate_core.config import Config
from swapgate_core.errors import SuiteError
from swapgate_core.event import NO_CONTENT, TOOLS_LOST
from swapgate_core.parallel import open_mapper
from swapgate_core.progress import Progress, silent
from swapgate_evaluator.cluster import select
from swapgate_evaluator.copy_list import remember
from swapgate_evaluator.draft.conversations import TrafficCounts, Turn
from swapgate_evaluator.draft.rare import rare_cases, with_rare_decisions
from swapgate_evaluator.draft.recordings import Recordings
from swapgate_evaluator.draft.redaction import CaseRedactor
from swapgate_evaluator.draft.sample import choose
from swapgate_evaluator.draft.survey import count_traffic
from swapgate_evaluator.draft.template import draft_template
from swapgate_evaluator.erasure.expiry import note_copies
from swapgate_evaluator.suite.files import refuse_to_overwrite, write_draft
from swapgate_evaluator.suite.model import FORMAT_VERSION, SuiteFile, Traffic

_EXAMPLES = 100
"""Answers of a template to learn its checks from, however few of them become cases."""

_ALL_EXAMPLES = 3000
_SEARCHED = 600
"""Answers of a template among which its rare decisions are sought."""

_MOST_CASES = 100_000


def build_suite(
    config: Config,
    out: Path,
    *,
    since: timedelta | None = None,
    where: str | None = None,
    progress: Progress = silent,
) -> SuiteFile:
    """Write a pending suite, named after its file."""
    refuse_to_overwrite(out)
    redactor = CaseRedactor(config, progress)
    parts, size = select(config, since, where), config.draft.cases
    keep = None if size == "all" else _SEARCHED if size == "auto" else max(size, _SEARCHED)
    with open_mapper(config) as mapper:
        counts, clusters, lost_tools = count_traffic(config, parts, mapper, keep, progress)
        if not counts.calls:
            raise _nothing_to_draft(counts, filtered=bool(since or where))
        template_of = {key: clusters[key].template for key in counts.calls}
        chosen = choose(counts, template_of, size)
        if (count := sum(map(len, chosen))) > _MOST_CASES:
            raise SuiteError(
                f"A suite may hold {_MOST_CASES:,} cases, not {count:,}",
                "Give a number to --cases, or narrow the traffic with --since or --where.",
            )
        # A conversation is named after its first call.
        in_suite = {e: turns[0].events[0] for turns in chosen for t in turns for e in t.events}
        sampled = {turn.cluster: template_of[turn.cluster] for turns in chosen for turn in turns}
        examples = min(_EXAMPLES, _ALL_EXAMPLES // len(set(sampled.values())))
        # The NER model reads about a kilobyte a second, so with it no extra examples are read.
        examples, searched = (0, 0) if redactor.is_slow else (examples, _SEARCHED)
        progress("Reading the sample", 0, None)
        recordings = Recordings(parts, mapper, clusters, lost_tools, redactor)
        by_template = recordings.read(_with_examples(counts, in_suite, sampled, examples))

        shares = {key: calls / counts.total for key, calls in counts.calls.items()}
        drafts = {}
        for done, (template, cases) in enumerate(by_template.items()):
            progress("Drafting rubrics", done, len(by_template))
            drafts[template] = list(draft_template(cases, in_suite, clusters, shares))

        skewed = {t for t, cases in by_template.items() if rare_cases(cases, drafts[t]) is not None}
        if again := {key: template for key, template in sampled.items() if template in skewed}:
            progress("Looking for rare decisions", 0, None)
            more = recordings.read(_with_examples(counts, in_suite, again, searched))
            for template, cases in more.items():
                drafts[template] = with_rare_decisions(cases, drafts[template], clusters)

    entries = recordings.joined([c for drafted in drafts.values() for c in drafted], in_suite)
    entries = sorted(redactor.names(entries), key=lambda cluster: (-cluster.share, cluster.id))
    suite = SuiteFile(
        version=FORMAT_VERSION, name=out.stem, traffic=_traffic(counts, sampled), clusters=entries
    )
    note_copies(config, recordings.events(entries))
    write_draft(out, suite)
    remember(config, out)
    return suite


def _with_examples(
    counts: TrafficCounts, in_suite: Collection[str], template_of: Mapping[str, str], examples: int
) -> Sequence[Turn]:
    """The turns of these clusters to read, in rank order: the cases, and more to learn from."""
    wanted, seen = [], Counter[str]()
    for turn in (turn for turns in counts.conversations for turn in turns):
        if template := template_of.get(turn.cluster):
            if seen[template] < examples or turn.events[0] in in_suite:
                wanted.append(turn)
            seen[template] += len(turn.events)
    return wanted


def _traffic(counts: TrafficCounts, sampled: Collection[str]) -> Traffic:
    unsampled = counts.calls.total() - sum(counts.calls[key] for key in sampled)
    left_out = counts.left_out + Counter({"more clusters than --cases": unsampled})
    if lost := left_out.pop(TOOLS_LOST, 0):
        left_out[f"{TOOLS_LOST}; add --tools"] = lost
    ordered = sorted(left_out.items(), key=lambda item: (-item[1], item[0]))
    days = counts.days and round(counts.days, 2)
    return Traffic(calls=counts.total, days=days, left_out=dict(ordered))


def _nothing_to_draft(counts: TrafficCounts, *, filtered: bool) -> SuiteError:
    if counts.left_out:
        reasons = ", ".join(f"{n:,} ({why})" for why, n in _traffic(counts, ()).left_out.items())
        remedy = "`swapgate status` says what came in."
        if NO_CONTENT in reasons:
            remedy = f"Turn on content capture in the sender; {remedy}"
        return SuiteError(f"No stored event can be replayed: {reasons}", remedy)
    if filtered:
        return SuiteError("No stored event matches", "Widen --since or --where.")
    return SuiteError("There are no stored events", "Run `swapgate collect` or `swapgate capture`.")
