"""`[draft]`: how `build-evals` samples traffic."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from swapgate_core.config.base import Section, either

Cases = Annotated[PositiveInt | Literal["all"], either('a count from 1, or "all"')]


class DraftConfig(Section):
    cases: Cases = Field(300, description="Cases in a drafted suite.")
    seed: int = Field(0, description="The same seed over the same traffic gives the same suite.")
