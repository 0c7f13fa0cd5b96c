"""A model's answer, out of any API's response or any list of output messages."""

from __future__ import annotations

from typing import Any

import msgspec

from swapgate_core.chat.messages import only_text, to_messages
from swapgate_core.chat.shape import ToolCall, text_of
from swapgate_core.chat.values import as_count, as_name, as_object, as_text, few, first, wrong_type

_FINISH_REASONS = {
    spelling: reason
    for reason, others in {
        "stop": "end_turn stop_sequence complete completed eos",
        "length": "max_tokens max_output_tokens model_length model_context_window_exceeded",
        "tool_calls": "tool_call tool-calls tool_use function_call",
        "content_filter": "content-filter content_filtered refusal safety guardrail_intervened",
    }.items()
    for spelling in (reason, *others.split())
}
_FINISH_KEYS = ("finish_reason", "stop_reason", "finishReason", "stopReason", "done_reason")
_ANSWER_KEYS = ("output", "message", "content", "parts", "tool_calls")
_TEXT_KEYS = ("output_text", "text", "completion", "response")
_INPUT_KEYS = ("prompt_tokens", "input_tokens", "prompt_token_count", "promptTokenCount", "input")
_OUTPUT_KEYS = ("completion_tokens", "output_tokens", "candidates_token_count", "output")


class Reply(msgspec.Struct, gc=False):
    """`output` is None if no answer was found, and empty if the answer has no text."""

    output: str | None = None
    tool_calls: list[ToolCall] | None = None
    finish_reason: str | None = None
    id: str | None = None
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


def to_finish_reason(value: Any) -> str | None:
    """OpenAI's word for why a model stopped. A word that has no equivalent is kept."""
    if type(value) is list:
        value = value[0] if value else None
    if type(value) is not str:
        return None
    if value in _FINISH_REASONS:
        return _FINISH_REASONS[value]
    # Some senders write a whole list as text, or an enum with its class.
    word = value.partition(",")[0].strip("[]()\"' ").rpartition(".")[2].lower()
    return _FINISH_REASONS.get(word, word) or None


def to_reply(response: Any) -> Reply:
    """Read a whole response, a list of choices or output items, one message, or bare text."""
    if type(response) is list:
        return _from_items(response)
    if response is None or isinstance(response, str):
        return Reply(response)
    if not isinstance(response, dict):
        raise wrong_type("The response", response, "an object or text")
    reply = _answer(response)
    reply.finish_reason = reply.finish_reason or _finish_reason(response, reply)
    reply.id = as_name(response.get("id") or response.get("response_id"))
    reply.model = as_name(response.get("model") or response.get("model_version"))
    if usage := first(response, "usage", "usage_metadata", "usageMetadata"):
        reply.input_tokens, reply.output_tokens = to_usage(usage)
    return reply


def to_usage(value: Any) -> tuple[int | None, int | None]:
    """Input tokens, cached ones included, and output tokens."""
    usage = as_object(value)
    read = as_count(first(usage, *_INPUT_KEYS, "inputTokens"))
    if "prompt_tokens" not in usage:  # Anthropic counts cached tokens apart
        for key in ("cache_read_input_tokens", "cache_creation_input_tokens"):
            read = (read or 0) + (as_count(usage.get(key)) or 0) or None
    return read, as_count(first(usage, *_OUTPUT_KEYS, "candidatesTokenCount", "outputTokens"))


def _answer(response: dict[str, Any]) -> Reply:
    choices = response.get("choices") or response.get("candidates")
    if choices and isinstance(choices, list):
        choice = as_object(choices[0])
        if answer := only_text(choice.get("message")):
            return Reply(answer, None, to_finish_reason(choice.get("finish_reason")))
        return _from_items(choices[:1])
    if (output := response.get("output")) is not None:
        return _from_items(output if isinstance(output, list) else [output])
    if first(response, *_ANSWER_KEYS) is not None:
        return _from_items([response])
    text = first(response, *_TEXT_KEYS)
    return Reply(None if text is None else as_text(text))


def _finish_reason(response: dict[str, Any], reply: Reply) -> str | None:
    if cut := as_object(response.get("incomplete_details")):
        return to_finish_reason(cut.get("reason"))
    if response.get("status") == "completed":
        return "tool_calls" if reply.tool_calls else "stop"
    return to_finish_reason(first(response, *_FINISH_KEYS))


def _from_items(items: list[Any]) -> Reply:
    """One answer may be spread over several items. Text after its end is another choice."""
    if len(items) == 1 and (answer := only_text(items[0])):
        return Reply(answer, None, to_finish_reason(first(items[0], *_FINISH_KEYS)))
    reply = Reply()
    texts: list[str] = []
    has_choice = False
    for item in few(items, "answers"):
        reason = None
        if type(item) is dict:
            reason = to_finish_reason(first(item, *_FINISH_KEYS))
            if "role" not in item and "type" not in item:
                if "message" in item or "index" in item:
                    if has_choice:
                        break
                    has_choice = True
                item = _inside_choice(item)
        for message in to_messages([item], "assistant"):
            if text := text_of(message):
                if texts and reply.finish_reason:
                    break
                texts.append(text)
            if "tool_calls" in message:
                reply.tool_calls = reply.tool_calls or []
                reply.tool_calls += message["tool_calls"]
        else:
            reply.finish_reason = reason or reply.finish_reason
    reply.output = "".join(texts) if items else None
    return reply


def _inside_choice(choice: dict[str, Any]) -> Any:
    inner = first(choice, "message", "delta", "content", "text")
    if isinstance(inner, dict) and ("content" not in choice or "parts" in inner):
        return {"role": "assistant", "tool_calls": choice.get("tool_calls"), **inner}
    return choice if "toolUse" in choice else {"role": "assistant", "content": inner, **choice}
