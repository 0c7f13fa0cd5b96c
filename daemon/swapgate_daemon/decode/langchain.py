"""LangChain's serialised messages and results, as LangSmith stores and exports them."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import as_object, first


def plain_messages(items: Any) -> Any:
    """The messages of a chat model's run, which lists them once for each prompt of a batch."""
    if not isinstance(items, list):
        return items
    if len(items) == 1 and isinstance(items[0], list) and not _is_pair(items[0]):
        items = items[0]
    return list(map(_plain, items))


def plain_response(result: dict[str, Any]) -> dict[str, Any] | None:
    """An `LLMResult` as a chat completion. None if it is something else."""
    generations = result.get("generations")
    while isinstance(generations, list) and generations:
        generations = generations[0]
    if not isinstance(generations, dict):
        return None
    message = as_object(_plain(generations.get("message"))) or {"content": generations.get("text")}
    facts = (
        as_object(result.get("llm_output"))
        | as_object(generations.get("generation_info"))
        | as_object(message.get("response_metadata"))
    )
    reason = first(facts, "finish_reason", "stop_reason", "stopReason")
    return {
        "id": facts.get("id"),
        "model": first(facts, "model_name", "model"),
        "choices": [{"message": message | {"role": "assistant"}, "finish_reason": reason}],
        "usage": message.get("usage_metadata") or first(facts, "token_usage", "usage"),
    }


def _is_pair(item: Any) -> bool:
    return isinstance(item, list) and len(item) == 2 and isinstance(item[0], str)


def _plain(item: Any) -> Any:
    if _is_pair(item):
        return {"role": item[0], "content": item[1]}
    if not isinstance(item, dict) or "content" in item:
        return item
    if not (fields := as_object(first(item, "kwargs", "data"))):
        return item
    path = item.get("id")
    kind = str(path[-1] if isinstance(path, list) and path else item.get("type"))
    role = kind.removesuffix("Chunk").removesuffix("Message")
    calls = fields.get("tool_calls") or as_object(fields.get("additional_kwargs")).get("tool_calls")
    return {"role": role} | fields | {"tool_calls": calls}
