"""`[collector]`: where the daemon listens, who may talk to it, and which files it follows."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, SecretStr, model_validator

from swapgate_core.config.base import ConfigPath, Section

Token = Annotated[SecretStr, Field(min_length=1)]
OneOrMore = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class CollectorConfig(Section):
    grpc: str = Field("127.0.0.1:4317", description="HOST:PORT for OTLP over gRPC.")
    http: str = Field("127.0.0.1:4318", description="HOST:PORT for HTTP.")
    tail: OneOrMore = Field((), description="Log files to follow, each as FORMAT=GLOB.")
    token: Token | None = Field(
        None, description="Bearer token for sending traffic and for /metrics. Needed off loopback."
    )
    read_token: Token | None = Field(
        None, description="Bearer token for reading receipts. It must differ from `token`."
    )
    tls_cert: ConfigPath | None = Field(None, description="PEM certificate chain for both ports.")
    tls_key: ConfigPath | None = Field(None, description="PEM private key of `tls_cert`.")

    @model_validator(mode="after")
    def _separate_tokens(self) -> Self:
        if self.token is not None and self.token == self.read_token:
            raise ValueError("token and read_token must differ, or every sender could read")
        return self
