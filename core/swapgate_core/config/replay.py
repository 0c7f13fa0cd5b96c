"""`[replay]` and `[models.*]`: which models are called, and how."""

from typing import Any, Self

from pydantic import Field, model_validator

from swapgate_core.config.base import Dollars, Section


class ReplayConfig(Section):
    concurrency: int = Field(16, ge=1, le=1024, description="Calls in flight over all models.")
    timeout_s: float = Field(
        600, gt=0, description="The longest wait for a reply, or for the next part of a stream."
    )
    retries: int = Field(4, ge=0, le=20, description="Further tries after a server fault.")
    max_output_tokens: int = Field(
        32_768, ge=1, description="The most tokens added to a request's own cap, or to none."
    )


class ModelConfig(Section):
    model: str | None = Field(
        None, description="The name that the server knows. The default is the table's name."
    )
    provider: str | None = Field(
        None, description="A well-known host, which supplies the URL, API and key variable."
    )
    base_url: str | None = Field(None, description="The base URL, such as http://host:8000/v1.")
    api: str | None = Field(
        None,
        description="chat (the default), responses, anthropic, gemini, converse or vertex_claude.",
    )
    region: str | None = Field(None, description="The region, for bedrock and vertex.")
    project: str | None = Field(None, description="The Google Cloud project, for vertex.")
    api_key_env: str | None = Field(None, description="The variable that holds the API key.")
    api_key_header: str | None = Field(
        None, description="The header that carries the bare key, if not the API's usual one."
    )
    headers: dict[str, str] = Field(
        default_factory=dict, description="Extra HTTP headers. ${NAME} is a variable's value."
    )
    stream: bool | None = Field(
        None, description="Stream always or never. By default, calls that may be long are streamed."
    )
    input_price: Dollars | None = Field(None, description="Dollars a million input tokens.")
    output_price: Dollars | None = Field(None, description="Dollars a million output tokens.")
    params: dict[str, Any] = Field(
        default_factory=dict, description="Request parameters that replace the recorded ones."
    )

    @model_validator(mode="after")
    def _both_prices(self) -> Self:
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("set both input_price and output_price, or neither")
        return self
