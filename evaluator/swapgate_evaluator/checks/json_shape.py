"""The shape of a JSON answer."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field

from swapgate_core.redaction import PSEUDONYM
from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, quoted
from swapgate_evaluator.checks.reading.json_text import Leniency, find_json
from swapgate_evaluator.checks.reading.schemas import check_schema, violation

JsonType = Literal["string", "number", "boolean", "array", "object", "null"]

NOT_JSON = Fault("is not valid JSON", broken=True)

_TYPES: dict[type, JsonType] = {
    str: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
}
_LENIENCIES: dict[Leniency, str] = {
    "fence": "a code fence around it",
    "text_around": "other text around it",
    "raw_newlines": "raw line breaks in its strings",
}


def json_type(value: Any) -> JsonType:
    return _TYPES.get(type(value), "null")


def _is_pseudonym(value: Any) -> bool:
    return isinstance(value, str) and bool(PSEUDONYM.fullmatch(value))


class JsonKeys(Check):
    check: Literal["json_keys"] = "json_keys"
    keys: list[str] = Field([], description="Keys of the object, or of each object in the array.")
    types: dict[str, JsonType] = Field({}, description="The type of a key's value, unless null.")
    sizes: dict[str, int] = Field({}, description="The number of items in a key's array.")
    allow: list[Leniency] = Field([], description="Departures from bare, strict JSON that pass.")

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if (found := find_json(answer.output)) is None:
            return NOT_JSON
        allowed = {*self.allow, "fence"} if "text_around" in self.allow else set(self.allow)
        if taken := sorted(found.leniencies - allowed):
            return Fault(f"is JSON with {_LENIENCIES[taken[0]]}", broken=True)
        recorded = case.recorded and find_json(case.recorded.output)
        if recorded and type(recorded.value) is not type(found.value):
            kinds = json_type(found.value), json_type(recorded.value)
            return Fault("is a JSON {}, not an {}".format(*kinds), broken=True)
        for item in found.value if isinstance(found.value, list) else [found.value]:
            if reason := self._misshapen(item if isinstance(item, dict) else {}):
                return Fault(reason, broken=True)
        return None

    def _misshapen(self, item: dict[str, Any]) -> str | None:
        if missing := [key for key in self.keys if key not in item]:
            return f"lacks {quoted(missing)}"
        for key, wanted in self.types.items():
            if (given := json_type(item.get(key))) not in (wanted, "null") and not _is_pseudonym(
                item[key]
            ):
                return f"has {quoted([key])} of type {given}, not {wanted}"
        for key, size in self.sizes.items():
            if isinstance(items := item.get(key), list) and len(items) != size:
                return f"has {len(items)} items in {quoted([key])}, not {size}"
        return None

    def claim(self) -> str:
        keys = f" with the keys {quoted(self.keys)}" if self.keys else ""
        typed = ", of the recorded types" if self.types else ""
        allowed = " or ".join(_LENIENCIES[leniency] for leniency in self.allow)
        return f"Is JSON{keys}{typed}." + (f" It may have {allowed}." if allowed else "")


class JsonSchema(Check):
    model_config = ConfigDict(serialize_by_alias=True)

    check: Literal["json_schema"] = "json_schema"
    json_schema: Annotated[dict[str, Any], AfterValidator(check_schema)] | None = Field(
        None, alias="schema", description="Left out, it is the request's `response_format`."
    )

    def can_judge(self, case: Case) -> bool:
        return self._schema_for(case) is not None

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if (found := find_json(answer.output)) is None:
            return NOT_JSON
        try:
            problem = violation(self._schema_for(case) or {}, found.value)
        except ValueError as error:
            return Fault(f"cannot be checked, as the schema is unusable: {error}", broken=True)
        return Fault(f"breaks the schema at {problem}", broken=True) if problem else None

    def _schema_for(self, case: Case) -> dict[str, Any] | None:
        match self.json_schema, case.request.params:
            case None, {"response_format": {"json_schema": {"schema": dict(schema)}}}:
                return schema
        return self.json_schema

    def claim(self) -> str:
        whose = "the request's" if self.json_schema is None else "the given"
        return f"Holds JSON that is valid against {whose} schema."
