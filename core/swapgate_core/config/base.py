"""The base class and value types of every section."""

from __future__ import annotations

from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
    WrapValidator,
    field_validator,
)

from swapgate_core.errors import UsageError
from swapgate_core.times import parse_duration


def no_truth_as_number(given: Any, read: Callable[[Any], Any]) -> Any:
    """pydantic reads true as 1, so `max_regression = true` would let any candidate pass."""
    value = read(given)
    if isinstance(given, bool) and not isinstance(value, bool):
        raise ValueError("must be a number")
    return value


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    _numbers = field_validator("*", mode="wrap")(no_truth_as_number)


def either(wanted: str) -> WrapValidator:
    """For a number or a word, in any letter case: one message, and not one for each choice."""

    def check(given: Any, read: Callable[[Any], Any]) -> Any:
        try:
            return read(given.lower() if isinstance(given, str) else given)
        except ValidationError:
            raise ValueError(f"must be {wanted}") from None

    return WrapValidator(check)


def absolute(path: Path, info: ValidationInfo) -> Path:
    if "\0" in str(path):
        raise ValueError("a path cannot hold a NUL")
    folder: Path = info.context or Path.cwd()
    try:
        return folder / path.expanduser()
    except RuntimeError as error:
        raise ValueError(f"{path.parts[0]} is no known home folder; write it out") from error


def _duration(value: Any) -> timedelta:
    try:
        return value if isinstance(value, timedelta) else parse_duration(str(value))
    except UsageError as error:
        raise ValueError(str(error)) from error


ConfigPath = Annotated[Path, AfterValidator(absolute)]
"""Relative to the config file when written there, else to the working folder."""

Duration = Annotated[
    timedelta,
    BeforeValidator(_duration),
    WithJsonSchema({"type": "string", "examples": ["15m", "36h", "7d"]}),
]
Share = Annotated[float, Field(ge=0, le=1)]
Dollars = Annotated[float, Field(ge=0)]
Budget = Annotated[Dollars | Literal["none"], either('dollars, or "none"')]
