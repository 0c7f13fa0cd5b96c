"""`[watch]`: how live traffic is held against a suite."""

from pydantic import Field

from swapgate_core.config.base import Section


class WatchConfig(Section):
    sample: int = Field(
        500, ge=10, le=100_000, description="Answers that are checked, for each template and model."
    )
    graded: int = Field(
        60, ge=0, description="Of those, how many the judge grades, beside as many earlier ones."
    )
    max_mix_shift: float = Field(
        0.2, ge=0, le=1, description="The share of calls by which labels or tools may shift."
    )
    max_latency_ratio: float = Field(
        3, ge=1, description="How many times the earlier median latency is allowed."
    )
    max_cost_ratio: float = Field(
        2, ge=1, description="How many times the earlier cost of a call is allowed."
    )
