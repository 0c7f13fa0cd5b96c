"""Anthropic Messages on Vertex AI, where the model is in the path and the version in the body."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar
from urllib.parse import quote

from swapgate_evaluator.case import Request
from swapgate_evaluator.replay.apis.anthropic import VERSION, Anthropic
from swapgate_evaluator.replay.apis.base import Host, Json


class VertexClaude(Anthropic):
    hosts: ClassVar[Mapping[str, Host]] = {
        "vertex": Host("{location}/publishers/anthropic", None, "google", models="claude")
    }

    def path(self, model: str, *, stream: bool) -> str:
        return f"/models/{quote(model, safe='@')}:{'streamRawPredict' if stream else 'rawPredict'}"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    def body(self, model: str, request: Request, cap: int | None, *, stream: bool) -> Json:
        body = super().body(model, request, cap, stream=stream)
        del body["model"]
        return body | {"anthropic_version": VERSION}


API = VertexClaude()
