"""OpenAI Responses."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from swapgate_core.chat import Message, text_of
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

_SAME_NAME = (
    "temperature",
    "top_p",
    "parallel_tool_calls",
    "service_tier",
    "context_management",
    "prompt_cache_retention",
    "prompt_cache_options",
)
_ENDS = ("response.completed", "response.incomplete", "response.failed")


class Responses(Api):
    hosts: ClassVar[Mapping[str, Host]] = {
        "openai-responses": Host("https://api.openai.com/v1", "OPENAI_API_KEY"),
        "azure-responses": Host("{endpoint}/openai/v1", "AZURE_OPENAI_API_KEY", "azure", "api-key"),
    }
    params = frozenset(
        {*_SAME_NAME, "tool_choice", "response_format", "verbosity"}
        | {"reasoning_effort", "reasoning_mode"}
    )

    def path(self, model: str, *, stream: bool) -> str:
        return "/responses"

    def rewrites(self, model: str) -> Iterable[str]:
        return (
            *("cache_marks", "tool_names", "call_ids"),
            *("unknown_schema", "json_word", "strict_schemas", "text_files", "file_names"),
        )

    def carries(self, name: str, value: Any, *, as_recorded: bool) -> bool:
        if name == "context_management":  # Anthropic's parameter of this name is an object
            return isinstance(value, list)
        return name in self.params

    def body(self, model: str, request: Request, cap: int | None, *, stream: bool) -> Json:
        given = request.params
        reasoning = without_none(
            effort=given.get("reasoning_effort"), mode=given.get("reasoning_mode")
        )
        text = without_none(
            format=_flat(given.get("response_format")), verbosity=given.get("verbosity")
        )
        choice = _flat(given.get("tool_choice"))
        if isinstance(choice, dict) and "tools" in choice:
            choice["tools"] = list(map(_flat, choice["tools"]))
        # Unlike chat, this API makes a tool strict unless told otherwise.
        tools = [{"strict": False, "parameters": None} | _flat(tool) for tool in request.tools]
        return without_none(
            model=model,
            input=[item for message in request.messages for item in _items(message)],
            store=False,
            stream=stream or None,
            max_output_tokens=cap and max(cap, 16),  # the least that it accepts
            tools=tools or None,
            tool_choice=choice,
            text=text or None,
            reasoning=reasoning or None,
            **{name: given.get(name) for name in _SAME_NAME},
        )

    def read(self, reply: Json) -> Completion:
        if reply.get("status") in ("failed", "cancelled", "queued", "in_progress"):
            raise ValueError("the response did not finish")
        output = list(reply["output"])
        return Completion(
            answer_in(reply | {"output": output}),
            openai_usage(reply.get("usage"), "input_tokens", "output_tokens"),
            reply.get("model"),
            any(item.get("type") == "reasoning" for item in output),
        )

    def delta(self, event: Json) -> Delta:
        text = event.get("delta") or ""
        return Delta(reasoning=text) if "reasoning" in event["type"] else Delta(text)

    def join(self, events: list[Json]) -> Json:
        (reply,) = [event["response"] for event in events if event["type"] in _ENDS]
        items = [event["item"] for event in events if event["type"] == "response.output_item.done"]
        return dict(reply, output=reply.get("output") or items)


def _flat(value: Any) -> Any:
    """Chat keeps an object's fields under the name of its type; here they stand beside it."""
    if not isinstance(value, dict):
        return value
    return {"type": value["type"], **value.get(value["type"], {})}


def _items(message: Message) -> list[Json]:
    role, content = message["role"], message.get("content")
    if role == "tool":
        call_id = message["tool_call_id"]
        return [{"type": "function_call_output", "call_id": call_id, "output": text_of(message)}]
    calls = [
        {"type": "function_call", "call_id": call["id"], **call["function"]}
        for call in message.get("tool_calls") or ()
    ]
    if isinstance(content, list) and role != "assistant":
        return [{"role": role, "content": list(map(_part, content))}]
    text = text_of(message)
    return [{"role": role, "content": text}, *calls] if text or not calls else calls


def _part(part: Json) -> Json:
    match part["type"]:
        case "text":
            return {"type": "input_text", "text": part["text"]}
        case "image_url":
            image = part["image_url"]
            detail = image.get("detail", "auto")
            return {"type": "input_image", "image_url": image["url"], "detail": detail}
        case "file":
            return {"type": "input_file", **part["file"]}
    raise ValueError(f"it has a part of type {part['type']}")


API = Responses()
