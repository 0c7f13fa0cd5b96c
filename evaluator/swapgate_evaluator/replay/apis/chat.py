"""OpenAI chat completions, and the many servers that copy it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from swapgate_core.chat import as_text, text_of, tool_call
from swapgate_evaluator.case import Request
from swapgate_evaluator.replay.apis.base import (
    Api,
    Completion,
    Delta,
    Host,
    Json,
    answer_in,
    openai_usage,
    without_none,
)

_COMMON = frozenset(
    {"temperature", "top_p", "stop", "response_format", "reasoning_effort", "tool_choice"}
)
_PENALTIES = {"frequency_penalty", "presence_penalty"}
_OPENAI = (_COMMON | _PENALTIES).union(
    {"seed", "logit_bias", "verbosity", "parallel_tool_calls", "prediction", "modalities", "audio"},
    {"prompt_cache_key", "prompt_cache_retention", "prompt_cache_options"},
)
_OPENAI_RULES: Json = {
    "params": _OPENAI,
    "rewrites": ("cache_marks", "json_word", "strict_schemas", "text_files", "four_stops"),
    "newer_cap_name": True,
}
# These belong to other APIs. Only a gateway that the baseline was recorded through knows them.
_FOREIGN = frozenset(
    {"thinking_config", "safety_settings", "media_resolution", "reasoning_mode"}
    | {"cache_control", "context_management", "speed", "inference_geo"}
)


class Chat(Api):
    hosts: ClassVar[Mapping[str, Host]] = {
        "openai": Host("https://api.openai.com/v1", "OPENAI_API_KEY", **_OPENAI_RULES),
        "azure": Host(
            "{endpoint}/openai/v1", "AZURE_OPENAI_API_KEY", "azure", "api-key", **_OPENAI_RULES
        ),
        "cerebras": Host("https://api.cerebras.ai/v1", "CEREBRAS_API_KEY"),
        "deepseek": Host(
            "https://api.deepseek.com/v1",
            "DEEPSEEK_API_KEY",
            rewrites=("reasoning_content", "json_word", "developer_role"),
        ),
        "fireworks": Host("https://api.fireworks.ai/inference/v1", "FIREWORKS_API_KEY"),
        "gemini": Host(
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "GEMINI_API_KEY",
            params=_COMMON | {"parallel_tool_calls"},
            rewrites=("thought_signatures", "allowed_tools", "user_first"),
        ),
        "groq": Host(
            "https://api.groq.com/openai/v1", "GROQ_API_KEY", rewrites=("json_word", "four_stops")
        ),
        "mistral": Host(
            "https://api.mistral.ai/v1",
            "MISTRAL_API_KEY",
            params=_COMMON | _PENALTIES | {"parallel_tool_calls", "prediction"},
            rewrites=("short_call_ids", "allowed_tools", "prefill", "developer_role"),
        ),
        "ollama": Host("http://127.0.0.1:11434/v1", None),
        "openrouter": Host("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
        "together": Host("https://api.together.xyz/v1", "TOGETHER_API_KEY"),
        "xai": Host("https://api.x.ai/v1", "XAI_API_KEY"),
    }

    def path(self, model: str, *, stream: bool) -> str:
        return "/chat/completions"

    def rewrites(self, model: str) -> Iterable[str]:
        gateway_to_claude = "claude" in model.lower()
        marks = () if gateway_to_claude else ("cache_marks",)
        return ("tool_names", "call_ids", "file_names", "unknown_schema", *marks)

    def carries(self, name: str, value: Any, *, as_recorded: bool) -> bool:
        return as_recorded or name not in _FOREIGN

    def body(self, model: str, request: Request, cap: int | None, *, stream: bool) -> Json:
        # The cap goes by its older name, because some servers silently ignore the newer one.
        body = request.params | without_none(
            model=model, messages=request.messages, tools=request.tools or None, max_tokens=cap
        )
        return (
            body | {"stream": True, "stream_options": {"include_usage": True}} if stream else body
        )

    def read(self, reply: Json) -> Completion:
        choice = reply["choices"][0]
        message, finish = choice.get("message"), choice.get("finish_reason")
        if not isinstance(message, dict):
            if "filter" not in str(finish):  # Gemini sends no message with a filter's verdict
                raise TypeError("the choice has no message")
            message = {"role": "assistant", "content": ""}
            reply = reply | {"choices": [choice | {"message": message}]}
        usage = openai_usage(reply.get("usage"), "prompt_tokens", "completion_tokens")
        return Completion(
            answer_in(reply, finish), usage, reply.get("model"), bool(_reasoning(message))
        )

    def delta(self, event: Json) -> Delta:
        delta = _first_choice(event).get("delta") or {}
        calls = (call.get("function") or {} for call in delta.get("tool_calls") or ())
        arguments = "".join(str(call.get("arguments") or call.get("name") or "") for call in calls)
        return Delta(_text(delta) + arguments, _reasoning(delta))

    def join(self, events: list[Json]) -> Json:
        choices = list(map(_first_choice, events))
        deltas = [choice.get("delta") or {} for choice in choices]
        finish = _last(choices, "finish_reason")
        usage = _last(events, "usage") or (_last(events, "x_groq") or {}).get("usage")
        if not finish and not (events and events[-1].get("usage")):
            raise ValueError("the stream has no end")
        message = {
            "role": "assistant",
            "content": "".join(map(_text, deltas)),
            "reasoning_content": "".join(map(_reasoning, deltas)),
            "tool_calls": _calls([piece for d in deltas for piece in d.get("tool_calls") or ()]),
        }
        choice = {"message": message, "finish_reason": finish}
        return {"model": _last(events, "model"), "choices": [choice], "usage": usage}


def _first_choice(event: Json) -> Json:
    return next(iter(event.get("choices") or ()), {})


def _last(items: list[Json], key: str) -> Any:
    return next((item[key] for item in reversed(items) if item.get(key)), None)


def _text(delta: Json) -> str:
    return text_of(delta) or delta.get("refusal") or ""


def _reasoning(message: Json) -> str:
    return str(message.get("reasoning_content") or message.get("reasoning") or "")


def _calls(pieces: list[Json]) -> list[Json]:
    """A call's pieces share an index. Some servers give every call the same, or none."""
    calls: list[Json] = []
    at: dict[Any, Json] = {}
    for piece in pieces:
        function, call = piece.get("function") or {}, at.get(piece.get("index"))
        has_new_id = call and piece.get("id") not in (None, "", call["id"])
        if call is None or (function.get("name") and (has_new_id or "index" not in piece)):
            call = at[piece.get("index")] = {"id": piece.get("id"), "name": "", "arguments": []}
            calls.append(call)
        call["name"] = call["name"] or function.get("name")
        if arguments := function.get("arguments"):
            call["arguments"].append(as_text(arguments))
    return [tool_call(call["id"], call["name"], "".join(call["arguments"])) for call in calls]


API = Chat()
