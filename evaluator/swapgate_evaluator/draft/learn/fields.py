"""Learning whether text answers have named parts, and which of those are decisions."""

from __future__ import annotations

import dataclasses
import json
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import get_args

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks import Check
from swapgate_evaluator.checks.base import recorded_text
from swapgate_evaluator.checks.fields import Fields
from swapgate_evaluator.checks.open_ended import OpenEnded
from swapgate_evaluator.checks.reading.records import Form, read_records
from swapgate_evaluator.checks.reading.values import mentions
from swapgate_evaluator.checks.reading.words import fold, request_text
from swapgate_evaluator.draft.learn.json_answers import (
    MOSTLY,
    NEARLY_ALL,
    is_mostly_prose,
    learn_values,
)

_FEWEST = 5


def learn_fields(cases: Sequence[Case]) -> list[Check]:
    if len(cases) < _FEWEST:
        return []
    return next(filter(None, (_fields(cases, form) for form in get_args(Form))), [])


def _fields(cases: Sequence[Case], form: Form) -> list[Check]:
    answers = [read_records(recorded_text(case), form) for case in cases]
    counts = Counter(name for records in answers if records for name in records[0])
    # Parts that the prompt does not name are production's own layout, which another may not share.
    names = [
        name
        for name, count in counts.items()
        if count >= NEARLY_ALL * len(cases)
        and fmean(_dictates(case, name, form) for case in cases[:_FEWEST]) >= MOSTLY
    ]
    if len(names) < (1 if form == "tags" else 2):
        return []
    rows = form in ("table", "csv")
    as_json = [
        dataclasses.replace(case, recorded=Answer(json.dumps(named if rows else named[0])))
        for case, records in zip(cases, answers, strict=True)
        if (named := [{name: record.get(name) for name in names} for record in records])
    ]
    if not (values := learn_values(as_json)):
        return [Fields(form=form, names=names), OpenEnded()]
    same = dict.fromkeys(map(_name, values.fields))
    within = {_name(path): gap for path, gap in values.within.items()}
    fields = Fields(form=form, names=names, same=list(same), within=within)
    return [fields, OpenEnded()] if is_mostly_prose(as_json, values) else [fields]


def _dictates(case: Case, name: str, form: Form) -> bool:
    asked = fold(request_text(case.request))
    if form == "lines" and "yaml" not in asked:
        return f"{name}:" in asked.replace("*", "")
    return mentions(asked, name)


def _name(path: str) -> str:
    return path.removeprefix("[].").removesuffix("[]")
