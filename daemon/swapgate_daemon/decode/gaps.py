"""What spoils a replay: the reasons in the `incomplete` column."""

from __future__ import annotations

import re
from collections.abc import Iterable

from swapgate_core.chat import Message, text_of
from swapgate_core.chat.messages import pair_calls
from swapgate_core.chat.parts import OPENAI_PARTS
from swapgate_core.event import NO_CONTENT, TOOLS_LOST, TraceEvent

WITHHELD = "content withheld by the sender"
TRUNCATED = "truncated"
EVICTED = "attributes evicted"
MESSAGE_LOST = "message content lost"
ROLES_LOST = "message roles lost"
MEDIA_LOST = "media lost"
PROVIDER_TOOLS = "uses the provider's own tools"
SCHEMA_LOST = "output schema lost"
HISTORY_ELSEWHERE = "earlier turns kept by the provider"
ANSWER_LOST = "answer lost"
TOOL_ONLY = "tool call only"

SEPARATOR = "; "
_VISIBLE = (NO_CONTENT, TOOLS_LOST, SCHEMA_LOST, ANSWER_LOST)  # in the event itself

# What LiteLLM, OpenInference, Google ADK and Logfire leave in the place of content.
_PLACEHOLDERS = ("redacted-by-litellm", "__REDACTED__", "<elided>")
_SCRUBBED = "[Scrubbed due to "
_SHORT = 80  # no placeholder is longer
_is_base64 = re.compile(r"[\w+/=%-]+").fullmatch
_CUT_WORD = "truncated"  # in every mark below, and far quicker to look for
_CUT_MARK = re.compile(r"litellm_truncated|truncated by litellm|\[base64_data truncated")


def mark_gaps(event: TraceEvent, known: Iterable[str] = ()) -> TraceEvent:
    """Set `incomplete` from what the event holds, and from losses that only its reader saw."""
    reasons = list(known)
    messages = event.messages or []
    uses_tools = event.tool_calls is not None
    for message in messages:
        content = message["content"]
        uses_tools = uses_tools or "tool_calls" in message or "tool_call_id" in message
        if type(content) is not str or len(content) < _SHORT or _CUT_WORD in content:
            reasons += _gaps_in_message(message)
    if event.output and (len(event.output) < _SHORT or _CUT_WORD in event.output):
        reasons += _gaps_in_text(event.output)
    if uses_tools and not pair_calls(messages):
        reasons.append(MESSAGE_LOST)
    if uses_tools and _lost_tools(event):
        reasons.append(TOOLS_LOST)
    if event.finish_reason == "error" and event.status == "ok":
        event.status, event.error = "error", "The generation ended in an error"
    if event.params and "response_format" in event.params and _lost_schema(event):
        reasons.append(SCHEMA_LOST)
    if not messages:
        reasons.insert(0, NO_CONTENT)
    elif event.output is None or event.finish_reason == "tool_calls":
        reasons = reasons or _lost_answer(event)
    if reasons:
        event.incomplete = SEPARATOR.join(dict.fromkeys(reasons))
        if WITHHELD in reasons:
            _drop_placeholders(event)
    return event


def recheck_gaps(event: TraceEvent, more: Iterable[str] = ()) -> TraceEvent:
    """For an event that has gained content: drop the reasons that may no longer hold."""
    if event.incomplete == NO_CONTENT and not more:
        event.incomplete = None
        return mark_gaps(event)
    known, event.incomplete = [*(event.incomplete or "").split(SEPARATOR), *more], None
    return mark_gaps(event, [why for why in known if why and why not in _VISIBLE])


def _lost_tools(event: TraceEvent) -> bool:
    """Earlier turns may have had other tools, but the answer calls only those on offer."""
    if not event.tools:
        return True
    offered = {tool["function"]["name"]: tool["function"] for tool in event.tools}
    for call in event.tool_calls or ():
        tool = offered.get(call["function"]["name"])
        if not tool or ("parameters" not in tool and call["function"]["arguments"] != "{}"):
            return True
    return False


def _lost_answer(event: TraceEvent) -> list[str]:
    is_explained = event.status == "error" or event.finish_reason in ("content_filter", "length")
    return [] if is_explained or event.tool_calls else [ANSWER_LOST]


def _gaps_in_text(text: str) -> list[str]:
    if text in _PLACEHOLDERS or text.startswith(_SCRUBBED):
        return [WITHHELD]
    return [TRUNCATED] if _CUT_WORD in text and _CUT_MARK.search(text) else []


def _gaps_in_message(message: Message) -> list[str]:
    content = message["content"]
    if not content:
        is_turn = message["role"] in ("user", "assistant") and "tool_calls" not in message
        return [MESSAGE_LOST] if is_turn else []
    if isinstance(content, str):
        return _gaps_in_text(content)
    reasons = []
    for part in content:
        if part["type"] == "text":
            reasons += _gaps_in_text(part["text"])
        elif part["type"] not in OPENAI_PARTS or not _has_media(part.get(part["type"])):
            reasons.append(MEDIA_LOST)
    return reasons


def _has_media(media: object) -> bool:
    if not isinstance(media, dict):
        return False
    place = str(media.get("url") or media.get("data") or media.get("file_data") or "")
    if place.startswith("data:") and not _is_base64(place[:200].partition(",")[2][:16]):
        return False  # Strands writes `<replaced>`
    return bool(place) and not _gaps_in_text(place)


def _lost_schema(event: TraceEvent) -> bool:
    """Most senders say only "json". JSON mode needs that word in the prompt; a schema does not."""
    form = (event.params or {})["response_format"]
    if form["type"] == "json_object" and event.provider != "anthropic":  # it has no JSON mode
        return not any("json" in text_of(message).lower() for message in event.messages or ())
    return "json_schema" not in form


def _drop_placeholders(event: TraceEvent) -> None:
    """A placeholder is no prompt and no answer, and must not be clustered as one."""
    if all(text_of(message) in _PLACEHOLDERS for message in event.messages or ()):
        event.messages = None
    if event.output in _PLACEHOLDERS:
        event.output = None
    for call in event.tool_calls or ():
        if call["function"]["arguments"] in _PLACEHOLDERS:
            call["function"]["arguments"] = "{}"
