"""`[gate]`: the thresholds of the verdict."""

from pydantic import Field

from swapgate_core.config.base import Section, Share


class GateConfig(Section):
    fail_under: Share = Field(0.5, description="The lowest pass rate a candidate may have.")
    max_regression: Share = Field(0.05, description="How far below the baseline it may be.")
    confidence: float | None = Field(
        None,
        ge=0.5,
        le=0.999999,
        description="If set, a pass needs the interval at this level to clear max_regression.",
    )
