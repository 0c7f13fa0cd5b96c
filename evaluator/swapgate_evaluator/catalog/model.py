"""The format of a catalog."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from swapgate_core.chat import Tool, to_tools
from swapgate_core.config.base import no_truth_as_number
from swapgate_core.errors import InputError
from swapgate_evaluator.catalog.task import fold
from swapgate_evaluator.checks import AnyCheck
from swapgate_evaluator.suite.model import Messages

VERSION = 1


def _as_written(given: Any) -> Any:
    if isinstance(given, bool | float):  # YAML has lost the spelling: 4.50 is now 4.5
        raise ValueError(f"put quotes around {str(given).lower()}, so that it stays text")
    return given


Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1), BeforeValidator(_as_written)
]


class Entry(BaseModel):
    model_config = ConfigDict(
        extra="forbid", defer_build=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    _numbers = field_validator("*", mode="wrap")(no_truth_as_number)

    @model_validator(mode="before")
    @classmethod
    def _blank_is_unset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError(f"expected keys here: {', '.join(cls.model_fields)}")
        return {key: value for key, value in given.items() if value not in (None, "")}


def _as_tool(given: Any) -> Tool:
    """In any provider's shape, or just a name with its parameters."""
    try:
        [tool] = to_tools([given])
    except (InputError, ValueError):
        raise ValueError("a tool needs a `name`, and its `parameters` as a JSON Schema") from None
    return tool


class ExpectedCall(Entry):
    name: Text
    arguments: dict[str, Any] | None = Field(None, description="Left out, any will do.")


class TaskEntry(Entry):
    id: Text = Field(max_length=200)
    description: Text | None = Field(None, description="The prompt: the user's last message.")
    system: Text | None = Field(None, description="The system prompt.")
    messages: Messages = Field([], description="Earlier turns, sent before the description.")
    tools: list[Annotated[Tool, BeforeValidator(_as_tool)]] = Field(
        [], description="Offered to the model. None of them is run."
    )
    params: dict[str, Any] = Field({}, description="Such as `temperature`.")
    expected: Text | None = Field(None, description="A good answer, for the judge and the checks.")
    expected_calls: list[ExpectedCall] = Field([], description="The tool calls to be made.")
    layer: Text = "general"
    mode: Literal["single", "swarm"] = "single"
    keywords: list[Text] = []
    min_output_length: int = Field(0, ge=0, le=10**9)
    rubric: Text | None = Field(None, description="In words, for a judge model.")
    checks: list[AnyCheck] = Field([], description="Hard checks: one that fails vetoes a pass.")
    budget_usd: float | None = Field(None, ge=0)
    timeout_s: float | None = Field(None, gt=0)

    @field_validator("mode", mode="before")
    @classmethod
    def _in_any_case(cls, given: Any) -> Any:
        return given.strip().lower() if isinstance(given, str) else given

    @field_validator("keywords", mode="before")
    @classmethod
    def _listed(cls, given: Any) -> Any:
        if not isinstance(given, list):
            raise ValueError("write them as a list, such as [refund, invoice]")
        return given

    @field_validator("keywords")
    @classmethod
    def _once_each(cls, words: list[str]) -> list[str]:
        return list({fold(word): word for word in words}.values())

    @model_validator(mode="after")
    def _can_be_asked(self) -> Self:
        if not (self.description or self.messages):
            raise ValueError("description is missing")
        offered = {tool["function"]["name"] for tool in self.tools}
        if unknown := [call.name for call in self.expected_calls if call.name not in offered]:
            raise ValueError(f"the expected call {unknown[0]} is not among its `tools`")
        if len({call.arguments is None for call in self.expected_calls}) > 1:
            raise ValueError("give `arguments` for all of the expected calls, or for none")
        if self.mode == "swarm" and (self.system or self.messages or self.tools or self.params):
            raise ValueError("a swarm is sent only the description, not system, messages or tools")
        return self


class CatalogFile(Entry):
    version: Literal[1] = 1
    name: Text | None = Field(None, description="Names its baseline. By default, the file's name.")
    description: str | None = None
    tasks: list[TaskEntry] = Field(min_length=1)

    @field_validator("tasks")
    @classmethod
    def _one_spelling_a_layer(cls, tasks: list[TaskEntry]) -> list[TaskEntry]:
        spellings: dict[str, str] = {}
        for task in tasks:
            task.layer = spellings.setdefault(fold(task.layer), task.layer)
        return tasks
