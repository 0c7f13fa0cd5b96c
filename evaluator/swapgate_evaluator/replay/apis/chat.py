"""OpenAI chat completions, and the many servers that copy it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from swapgate_evaluator.case import Request
from swapgate_evaluator.replay.apis.base import (
    Api,
    Completion,
    Host,
    Json,
    answer_in,
    openai_usage,
    without_none,
)


class Chat(Api):
    path = "/chat/completions"
    hosts: ClassVar[Mapping[str, Host]] = {
        "openai": Host("https://api.openai.com/v1", "OPENAI_API_KEY"),
        "cerebras": Host("https://api.cerebras.ai/v1", "CEREBRAS_API_KEY"),
        "deepseek": Host("https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
        "fireworks": Host("https://api.fireworks.ai/inference/v1", "FIREWORKS_API_KEY"),
        "gemini": Host("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
        "groq": Host("https://api.groq.com/openai/v1", "GROQ_API_KEY"),
        "mistral": Host("https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
        "ollama": Host("http://127.0.0.1:11434/v1", None),
        "openrouter": Host("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
        "together": Host("https://api.together.xyz/v1", "TOGETHER_API_KEY"),
        "xai": Host("https://api.x.ai/v1", "XAI_API_KEY"),
    }

    def body(self, model: str, request: Request, cap: int | None) -> Json:
        # The cap goes by its older name, because some servers silently ignore the newer one.
        return request.params | without_none(
            model=model, messages=request.messages, tools=request.tools or None, max_tokens=cap
        )

    def read(self, reply: Json) -> Completion:
        if not isinstance(reply["choices"][0]["message"], dict):
            raise TypeError("the choice has no message")
        usage = openai_usage(reply.get("usage"), "prompt_tokens", "completion_tokens")
        return Completion(answer_in(reply), usage)


API = Chat()
