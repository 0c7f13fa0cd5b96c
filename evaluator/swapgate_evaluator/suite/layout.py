"""A suite as text, with the comments that explain it to its reviewer."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from swapgate_evaluator.suite.model import ClusterEntry, SuiteFile
from swapgate_evaluator.suite.yaml_writer import Commented, comment, yaml_lines

_INTRODUCTION = (
    "A swapgate suite. Its checks were learned from production's answers: they are a draft, never "
    "ground truth. Edit or drop checks, cases and clusters, add `must_pass: true` to the cases "
    "that may never regress, then run `swapgate approve` on this file. Any later edit needs a new "
    "approval. Write your own comments with one #; those with two are generated."
)


def render(suite: SuiteFile, notes: Mapping[str | None, list[str]]) -> str:
    """`notes` are a person's comments. Those whose case or cluster is gone move to the top."""
    return "".join(render_lines(suite, notes))


def render_lines(
    suite: SuiteFile, notes: Mapping[str | None, list[str]], content: dict[str, Any] | None = None
) -> Iterator[str]:
    """`content` is what `suite` was read from, to be written exactly so that its hash stays."""
    notes = dict(notes)
    content = dict(content or suite.model_dump(mode="json", exclude_defaults=True))
    content["clusters"] = [
        _cluster(cluster, fields, notes)
        for cluster, fields in zip(suite.clusters, content["clusters"], strict=True)
    ]
    header = [*_explain(_INTRODUCTION), "##", *_explain(coverage_statement(suite))]
    header += [line for lines in notes.values() for line in lines]
    yield from (f"{line}\n" for line in header)
    yield from yaml_lines(content)


def coverage_statement(suite: SuiteFile) -> str:
    if suite.traffic is None:
        return f"It covers {suite.coverage:.1%} of recorded calls."
    statement = f"It covers {suite.coverage:.1%} of {suite.traffic.calls:,} recorded calls."
    reasons = [f"{count:,} ({reason})" for reason, count in suite.traffic.left_out.items()]
    if reasons:
        statement += f" Left out: {', '.join(reasons)}."
    if suite.recorded_by:
        statement += f" Its recorded answers are by {', '.join(suite.recorded_by)}."
    return statement


def _cluster(
    cluster: ClusterEntry, fields: dict[str, Any], notes: dict[str | None, list[str]]
) -> Commented:
    summary = f"{cluster.share:.1%} of calls, {len(cluster.cases)} in this suite."
    if test := cluster.self_test:
        summary += (
            f" Its checks pass {test.recorded_pass:.1%} of recorded answers and "
            f"catch {test.faults_caught:.1%} of seeded faults."
        )
        if test.needs_judge:
            summary += " Its answers are open: a judge or an oracle must decide their content."
        if test.weak:
            summary += " WEAK: they catch little. Add checks, or use an LLM judge."
    fields = dict(fields)
    fields["checks"] = [
        Commented(written, _explain(check.describe()))
        for check, written in zip(cluster.checks, fields["checks"], strict=True)
    ]
    fields["cases"] = [Commented(case, notes.pop(str(case["id"]), [])) for case in fields["cases"]]
    return Commented(fields, [*_explain(summary), *notes.pop(cluster.id, [])])


def _explain(text: str) -> list[str]:
    return [f"#{comment(line)}" for line in textwrap.wrap(text, 90)]
