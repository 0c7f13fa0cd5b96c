"""`[judge]`: who scores the answers."""

from typing import Any, Self

from pydantic import Field, model_validator

from swapgate_core.config.base import Section, Share


class JudgeConfig(Section):
    name: str | None = Field(
        None,
        description="auto, deterministic, typed, llm, combined or a plug-in. By default, auto for "
        "a drafted suite and combined for a catalog.",
    )
    model: str | None = Field(
        None,
        description="The model that a judge calls, or none. For auto, the baseline by default.",
    )
    max_output_tokens: int = Field(
        1024, ge=1, description="Output cap of a judge call. A reasoning model may need more."
    )
    backend: str = Field("checks", description="Where the typed judge gets its probability.")
    pass_at: Share = Field(0.9, description="The typed judge passes at this probability or more.")
    fail_at: Share = Field(0.1, description="The typed judge fails at this probability or less.")
    options: dict[str, Any] = Field(
        default_factory=dict, description="Settings that a plug-in reads for itself."
    )

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.fail_at >= self.pass_at:
            raise ValueError("fail_at must be below pass_at")
        return self
