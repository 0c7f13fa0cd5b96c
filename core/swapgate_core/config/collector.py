"""`[collector]`: where the daemon listens."""

from pydantic import Field

from swapgate_core.config.base import Section


class CollectorConfig(Section):
    grpc: str = Field("127.0.0.1:4317", description="HOST:PORT for OTLP over gRPC.")
    http: str = Field("127.0.0.1:4318", description="HOST:PORT for HTTP.")
