"""A model's answer, out of any API's response or any list of output messages."""

from __future__ import annotations

from typing import Any

import msgspec

from swapgate_core.chat.messages import only_text, to_messages
from swapgate_core.chat.shape import ToolCall, text_of
from swapgate_core.chat.usage import to_usage
from swapgate_core.chat.values import as_name, as_object, as_text, few, first, wrong_type

_FINISH_REASONS = {
    spelling: reason
    for reason, others in {
        "stop": "end_turn stop_sequence complete completed eos eos_token",
        "length": "max_tokens max_output_tokens model_length model_context_window_exceeded",
        "tool_calls": "tool_call tool-calls tool_use function_call",
        "content_filter": "content-filter content_filtered refusal safety guardrail_intervened "
        "recitation blocklist prohibited_content spii language model_armor sensitive error_toxic "
        "image_safety image_recitation image_prohibited_content",
        "error": "failed cancelled canceled abort aborted timeout server_error network_error "
        "insufficient_system_resource malformed_function_call malformed_tool_use "
        "malformed_model_output malformed_response unexpected_tool_call too_many_tool_calls",
    }.items()
    for spelling in (reason, *others.split())
}
_FINISH_KEYS = ("finish_reason", "stop_reason", "finishReason", "stopReason", "done_reason")
_ANSWER_KEYS = ("output", "message", "content", "parts", "tool_calls")
_TEXT_KEYS = ("output_text", "text", "completion", "response")


class Reply(msgspec.Struct, gc=False):
    """`output` is None if no answer was found, and empty if the answer has no text."""

    output: str | None = None
    tool_calls: list[ToolCall] | None = None
    finish_reason: str | None = None
    id: str | None = None
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None

    def count(self, usage: Any) -> None:
        """Take the token counts from any API's usage object."""
        counts = to_usage(usage)
        self.input_tokens, self.output_tokens, self.cached_tokens, self.reasoning_tokens = counts


def to_finish_reason(value: Any) -> str | None:
    """OpenAI's word for why a model stopped. A word that has no equivalent is kept."""
    if type(value) is list:
        value = value[0] if value else None
    if type(value) is not str:
        return None
    if value in _FINISH_REASONS:
        return _FINISH_REASONS[value]
    # Some senders write a whole list as text, an enum with its class, or a detail after a colon.
    word = value.partition(",")[0].partition(":")[0].strip("[]()<\"' ").rpartition(".")[2].lower()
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
    reply.id = as_name(first(response, "id", "response_id", "responseId"))
    reply.model = as_name(first(response, "model", "model_version", "modelVersion"))
    if usage := first(response, "usage", "usage_metadata", "usageMetadata"):
        reply.count(usage)
    return reply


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
    feedback = as_object(first(response, "promptFeedback", "prompt_feedback"))
    if first(feedback, "blockReason", "block_reason"):
        return "content_filter"
    if response.get("status") in ("failed", "cancelled"):
        return "error"
    return to_finish_reason(first(response, *_FINISH_KEYS))


def _from_items(items: list[Any]) -> Reply:
    """One answer may be spread over several items. Text after its end is another choice."""
    if len(items) == 1 and (answer := only_text(items[0])):
        return Reply(answer, None, to_finish_reason(first(items[0], *_FINISH_KEYS)))
    reply = Reply()
    texts: list[str] = []
    has_choice = False
    for item in _without_commentary(few(items, "answers")):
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


def _without_commentary(items: list[Any]) -> list[Any]:
    """A Responses model may say what it is about to do before it gives its final answer."""
    phases = [item.get("phase") if type(item) is dict else None for item in items]
    if "commentary" not in phases:
        return items
    rest = [item for item, phase in zip(items, phases, strict=True) if phase != "commentary"]
    return rest if any(map(text_of, to_messages(rest, "assistant"))) else items


def _inside_choice(choice: dict[str, Any]) -> Any:
    inner = first(choice, "message", "delta", "content", "text")
    if isinstance(inner, dict) and ("content" not in choice or "parts" in inner):
        return {"role": "assistant", "tool_calls": choice.get("tool_calls"), **inner}
    return choice if "toolUse" in choice else {"role": "assistant", "content": inner, **choice}
