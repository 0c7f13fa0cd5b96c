"""Which of a suite's cases run, and in what order."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from swapgate_core.errors import UsageError
from swapgate_core.escape import one_line
from swapgate_evaluator.case import Case, Suite
from swapgate_evaluator.gate.words import listed


def select(suite: Suite, names: Sequence[str]) -> Suite:
    """The suite cut down to the templates with these ids or names, or whole if none is given."""
    present = dict.fromkeys(case.template for case in suite.cases)
    chosen = {template for name in names for template in _named(suite, list(present), name)}
    if not chosen or len(chosen) == len(present):
        return suite
    return replace(restrict(suite, lambda case: case.template in chosen), only=sorted(chosen))


def restrict(suite: Suite, keep: Callable[[Case], bool]) -> Suite:
    """Each template's share of traffic shrinks with its cases."""
    cases = list(filter(keep, suite.cases))
    before, after = (Counter(case.template for case in lot) for lot in (suite.cases, cases))
    templates = {
        key: replace(template, share=template.share * after[key] / before[key])
        for key, template in suite.templates.items()
        if after[key]
    }
    whole, part = (sum(t.share for t in lot.values()) for lot in (suite.templates, templates))
    coverage = suite.coverage and (suite.coverage * part / whole if whole else None)
    return replace(suite, cases=cases, templates=templates, coverage=coverage)


def _named(suite: Suite, present: list[str], name: str) -> list[str]:
    titles = {key: suite.templates[key].name if key in suite.templates else key for key in present}
    wanted = name.strip().casefold()
    if exact := [
        key for key, title in titles.items() if wanted in (key.casefold(), title.casefold())
    ]:
        return exact
    if len(near := [key for key, title in titles.items() if wanted in title.casefold()]) == 1:
        return near
    choices = listed([f"{key} ({one_line(titles[key], 30)})" for key in near or present])
    raise UsageError(
        f"{'Several templates match' if near else 'No template matches'} {name!r}",
        f"Name one of {choices}.",
    )


def draws(suite: Suite) -> dict[str, int]:
    """Each case's place in a random order. A conversation's cases share theirs.

    The order follows from the suite, so running again cannot pick a luckier sample.
    """
    keys = {
        case.id: hashlib.sha256(f"{suite.hash}/{case.conversation or case.id}".encode()).digest()
        for case in suite.cases
    }
    places = {key: place for place, key in enumerate(sorted(set(keys.values())))}
    return {case_id: places[key] for case_id, key in keys.items()}
