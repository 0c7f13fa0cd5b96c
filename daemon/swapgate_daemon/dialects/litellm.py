"""LiteLLM's standard logging payload, and the minimal `{messages, response, model}` shape."""

from __future__ import annotations

from typing import Any

import msgspec

from swapgate_core.chat import text_of, to_messages, to_tools
from swapgate_core.event import TraceEvent
from swapgate_daemon.batch import Batch, Origin, stable_id


def read(record: dict[str, Any], origin: Origin, batch: Batch) -> None:
    if "embedding" in record.get("call_type", ""):
        batch.skipped["embedding"] += 1
        return
    params = dict(record.get("model_parameters") or {})
    tools = params.pop("tools", None)
    response = record.get("response") or {}
    if isinstance(response, str):
        response = {"choices": [{"message": {"role": "assistant", "content": response}}]}
    choice = response["choices"][0] if response else {}
    answer = to_messages([choice["message"]])[0] if choice else {}
    start, end = record.get("startTime"), record.get("endTime")
    identity = f"{record['id']} {start}" if record.get("id") and start else None
    batch.events.append(
        TraceEvent(
            id=stable_id("litellm", identity or origin.mark.encode() + msgspec.json.encode(record)),
            ts=round(start * 1e6) if start else None,
            source="litellm",
            trace_id=record.get("trace_id"),
            response_id=record.get("id"),
            model=record.get("model"),
            response_model=response.get("model"),
            provider=record.get("custom_llm_provider"),
            status="error" if record.get("status") == "failure" else "ok",
            error=record.get("error_str"),
            messages=to_messages(record["messages"]),
            tools=to_tools(tools) if tools else None,
            params=params or None,
            output=text_of(answer) if answer else None,
            tool_calls=answer.get("tool_calls"),
            finish_reason=choice.get("finish_reason"),
            input_tokens=record.get("prompt_tokens") or None,
            output_tokens=record.get("completion_tokens") or None,
            cost_usd=record.get("response_cost") or None,
            latency_ms=(end - start) * 1e3 if start and end else None,
        )
    )
