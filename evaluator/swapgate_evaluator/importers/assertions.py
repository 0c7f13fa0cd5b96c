"""promptfoo's assertions, as a task's checks and rubric."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Any

import re2
from pydantic import TypeAdapter, ValidationError

from swapgate_evaluator.checks import AnyCheck, Check
from swapgate_evaluator.importers.output import UnsupportedError, problem_of
from swapgate_evaluator.importers.templates import as_text

SAME_FACTS = "The answer makes the main point of the reference, and contradicts none of its facts."

_RUBRICS = ("llm-rubric", "model-graded-closedqa", "g-eval", "grade")
_FACTS = ("factuality", "model-graded-factuality")
_CONTAINS = re.compile(r"(not-)?(i?)contains(?:-(all|any))?")
_CELL = re.compile(r"((?:not-)?[a-z][a-z\d-]*)(?:\([\d.]+\))?(?::(.*))?", re.DOTALL)
# In a cell, only these count as a type. Other text before a colon is part of the expected answer.
_TYPES = re.compile(
    r"(not-)?((i?contains|is|model-graded|context|trace|rouge|perplexity)-[a-z-]+|i?contains|equals"
    r"|regex|starts-with|llm-rubric|grade|g-eval|factuality|similar|javascript|python|ruby|fn|eval"
    r"|file|levenshtein|latency|cost|perplexity|answer-relevance|classifier|moderation|webhook|bleu"
    r"|gleu|meteor|finish-reason|word-count|guardrails|select-best|max-score|pi)"
)
_CHECK: TypeAdapter[Check] = TypeAdapter(AnyCheck)


@dataclass
class Expectations:
    """What a task's answer must be like."""

    checks: list[dict[str, Any]] = field(default_factory=list)
    rubrics: list[str] = field(default_factory=list)
    expected: str | None = None

    def add(self, kind: str, value: Any) -> None:
        """Raises UnsupportedError if no check means the same."""
        if kind in _RUBRICS and value:
            self.rubrics += map(as_text, value if isinstance(value, list) else [value])
        elif kind in _FACTS and value and self.expected is None:
            self.expected = as_text(value)
            self.rubrics.append(SAME_FACTS)
        else:
            checks = _checks(kind, value)
            try:
                for check in checks:
                    _CHECK.validate_python(check)
            except ValidationError as error:
                raise UnsupportedError(f"{kind} ({problem_of(error)})") from error
            self.checks += checks

    def fields(self) -> dict[str, Any]:
        return {"expected": self.expected, "rubric": "\n".join(self.rubrics), "checks": self.checks}


def _checks(kind: str, value: Any) -> list[dict[str, Any]]:
    if found := _CONTAINS.fullmatch(kind):
        return _containing(found, value)
    match kind, value:
        case "equals", dict() | list():
            return [{"check": "json_keys"}, {"check": "json_schema", "schema": {"const": value}}]
        case "equals", _:
            return [{"check": "equals", "text": as_text(value), "match_case": True}]
        case "starts-with", _ if value is not None:
            return [{"check": "regex", "pattern": f"^{re2.escape(as_text(value))}"}]
        case "regex", _:
            return [{"check": "regex", "pattern": as_text(value)}]
        case "is-json" | "contains-json", _:
            allow = {} if kind == "is-json" else {"allow": ["text_around"]}
            schema = [{"check": "json_schema", "schema": _schema(kind, value)}] if value else []
            return [{"check": "json_keys", **allow}, *schema]
        case "is-valid-openai-tools-call" | "is-valid-openai-function-call", _:
            return [{"check": "valid_calls"}]
    raise UnsupportedError(kind)


def _containing(kind: re.Match[str], value: Any) -> list[dict[str, Any]]:
    negated, any_case, several = kind.groups()
    if several and isinstance(value, str):
        value = [part.strip() for part in value.split(",")]
    texts = [as_text(item) for item in (value if several and isinstance(value, list) else [value])]
    if negated and several == "all":
        raise UnsupportedError(kind[0])
    if several == "any" and not negated:
        either = "|".join(map(re2.escape, texts)) if all(texts) else ""
        return [{"check": "regex", "pattern": f"(?i){either}" if any_case and either else either}]
    check = {"check": "not_contains" if negated else "contains"}
    return [check | {"text": text} | ({} if any_case else {"match_case": True}) for text in texts]


def _schema(kind: str, value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError as error:
        raise UnsupportedError(f"{kind} (its schema is not JSON)") from error


def from_cell(cell: str) -> dict[str, Any]:
    """The assertion in an `__expected` cell, such as `icontains: Paris`. Bare text is `equals`."""
    found = _CELL.fullmatch(cell.strip())
    if not (found and _TYPES.fullmatch(found[1])) or (found[2] is None and "-" not in found[1]):
        return {"type": "equals", "value": cell}
    return {"type": found[1], "value": found[2] and found[2].strip()}
