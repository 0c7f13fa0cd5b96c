"""`[draft]`: how `build-evals` samples traffic."""

from typing import Literal

from pydantic import Field, PositiveInt

from swapgate_core.config.base import Section


class DraftConfig(Section):
    cases: PositiveInt | Literal["all"] = Field(300, description="Cases in a drafted suite.")
    seed: int = Field(0, description="The same seed over the same traffic gives the same suite.")
