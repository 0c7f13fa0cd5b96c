"""`[judge]`: who scores the answers."""

from pydantic import Field

from swapgate_core.config.base import Section


class JudgeConfig(Section):
    name: str | None = Field(None, description="The judge. The default depends on the suite.")
    model: str | None = Field(None, description="The model that an LLM judge calls.")
