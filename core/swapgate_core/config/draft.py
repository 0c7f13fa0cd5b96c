"""`[draft]`: how `build-evals` samples traffic."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from swapgate_core.config.base import ConfigPath, Section, either

Cases = Annotated[PositiveInt | Literal["auto", "all"], either('a count from 1, "auto" or "all"')]


class DraftConfig(Section):
    cases: Cases = Field(
        "auto", description="Cases in a suite. `auto` is 300, and enough for each busy template."
    )
    seed: int = Field(0, description="The same seed over the same traffic gives the same suite.")
    models: tuple[str, ...] = Field(
        (),
        description='Whose answers are references, or "all". By default, each template\'s usual.',
    )
    tools: tuple[ConfigPath, ...] = Field(
        (), description="Files of tool definitions, for calls that were recorded without theirs."
    )
    media: bool = Field(
        False, description="Also draft calls with images, audio or PDFs, which are not redacted."
    )
    ner: bool | None = Field(
        None, description="Find people and places with a model. By default, under dpdp-strict."
    )
    bad_feedback: str | None = Field(
        None, description="An SQL condition on the feedback view, in place of the built-in rule."
    )
