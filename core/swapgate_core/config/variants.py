"""`[variants.*]` and `[plan]`: models with their own prompts and parameters, and planning."""

from pathlib import Path
from typing import Any

from pydantic import Field

from swapgate_core.config.base import ConfigPath, Section


class PromptFiles(Section):
    old: ConfigPath = Field(description="The prompt as production sends it.")
    new: ConfigPath = Field(description="What this variant is sent in its place.")


class VariantConfig(Section):
    model: str = Field(
        min_length=1, description="A name from [models], PROVIDER:MODEL or MODEL@URL."
    )
    prompts: tuple[PromptFiles, ...] = Field((), description="Its changed prompts.")
    params: dict[str, Any] = Field(
        default_factory=dict, description="Request parameters that replace the recorded ones."
    )


class PlanConfig(Section):
    max_latency_ms: float | None = Field(
        None, gt=0, description="No template moves to a model whose p95 latency is higher."
    )
    repairs: ConfigPath = Field(
        Path("prompts"), validate_default=True, description="Where --repair writes its prompts."
    )
