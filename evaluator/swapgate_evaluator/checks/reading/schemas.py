"""JSON Schema validation that fetches nothing and runs patterns in linear time."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from itertools import filterfalse, groupby
from typing import Any

from swapgate_core.escape import one_line
from swapgate_core.redaction import PSEUDONYM
from swapgate_evaluator.checks.reading.patterns import compile_pattern, matches


def violation(schema: dict[str, Any], value: Any) -> str | None:
    """How the value breaks the schema, or None. Raises ValueError if the schema is unusable."""
    from referencing import Registry

    try:
        names = {name for mapping in _mappings(value) for name in mapping}
        # An empty registry has no way to retrieve a `$ref`; the default one would download it.
        validator = _dialect(schema.get("$schema"))(
            _without_backtracking(schema, names), registry=Registry()
        )
        error = next(filterfalse(_is_due_to_redaction, validator.iter_errors(value)), None)
    except Exception as problem:  # jsonschema leaves undefined what a malformed schema raises
        raise ValueError(one_line(str(problem), 120)) from problem
    return error and f"{error.json_path}: {one_line(error.message, 120)}"


def _is_due_to_redaction(error: Any) -> bool:
    """A pseudonym is a string, whatever type or pattern the value behind it had."""
    if isinstance(error.instance, str):
        return bool(PSEUDONYM.search(error.instance))
    branches = groupby(error.context, lambda inner: list(inner.schema_path)[:1])  # of `anyOf`
    return any(all(map(_is_due_to_redaction, errors)) for _, errors in branches)


def check_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """Raises ValueError unless the schema is valid and stands alone."""
    from jsonschema import SchemaError

    try:
        _dialect(str(schema.get("$schema"))).check_schema(schema, format_checker=None)
    except SchemaError as error:
        raise ValueError(f"not a JSON Schema: {one_line(error.message, 120)}") from error
    for mapping in _mappings(schema):
        if isinstance(target := mapping.get("$ref"), str) and not target.startswith("#"):
            raise ValueError(f"$ref {target} is never fetched; copy it into $defs")
        if isinstance(pattern := mapping.get("pattern"), str):
            compile_pattern(pattern)
    return schema


@functools.lru_cache(maxsize=16)
def _dialect(uri: str | None) -> Any:
    from jsonschema import Draft202012Validator, ValidationError, validators

    def pattern(validator: Any, wanted: str, value: Any, schema: Any) -> Iterator[Exception]:
        if isinstance(value, str) and not matches(wanted, value):
            yield ValidationError(f"{value!r} does not match {wanted!r}")

    stock = validators.validator_for({"$schema": uri or ""}, Draft202012Validator)
    return validators.extend(stock, {"pattern": pattern})  # type: ignore[no-untyped-call]


def _without_backtracking(schema: Any, names: set[str]) -> Any:
    """Close the two ways by which jsonschema would reach Python's backtracking engine.

    A `$schema` switches back to the stock validator, and several keywords read
    `patternProperties`, so each of those patterns becomes the list of names that it matches.
    """
    if isinstance(schema, list):
        return [_without_backtracking(item, names) for item in schema]
    if not isinstance(schema, dict):
        return schema
    safe = {
        key: _without_backtracking(item, names) for key, item in schema.items() if key != "$schema"
    }
    if isinstance(patterns := safe.get("patternProperties"), dict):
        safe["patternProperties"] = {
            f"(?#{index})^(?:{_matching(pattern, names)})\\Z": item
            for index, (pattern, item) in enumerate(patterns.items())
        }
    return safe


def _matching(pattern: str, names: set[str]) -> str:
    return "|".join(["(?!)", *(re.escape(name) for name in names if matches(pattern, name))])


def _mappings(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _mappings(item)
