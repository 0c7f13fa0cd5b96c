"""`[replay]` and `[models.*]`: which models are called, and how."""

from pydantic import Field

from swapgate_core.config.base import Section


class ReplayConfig(Section):
    concurrency: int = Field(16, ge=1, le=1024, description="Calls in flight over all models.")
    timeout_s: float = Field(120, gt=0, description="Wall-clock limit of one call.")


class ModelConfig(Section):
    model: str = Field(description="The name that the server knows the model by.")
    base_url: str = Field(description="An OpenAI-compatible base URL.")
    api_key_env: str | None = Field(None, description="The variable that holds the API key.")
