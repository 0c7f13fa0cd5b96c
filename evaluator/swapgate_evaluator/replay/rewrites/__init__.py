"""Changes to a request that some servers insist on.

A candidate gets those that its API or host is known to need before its first call. Any model gets
one once its server's complaint matches the cue. Each leaves alone a request that does not break
its rule, so one case's refusal cannot change what another case asks.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from swapgate_core.chat import Message
from swapgate_evaluator.case import Request
from swapgate_evaluator.replay.rewrites import messages, schemas, tools


class Rewrite(NamedTuple):
    note: str  # for the receipt
    cue: str  # a pattern in the server's complaint
    apply: Callable[[Request], Request]


def _in_messages(change: Callable[[list[Message]], list[Message]]) -> Callable[[Request], Request]:
    def apply(request: Request) -> Request:
        changed = change(request.messages)
        return request if changed == request.messages else replace(request, messages=changed)

    return apply


_CALL_ID = r"(tool.?(call|use)s?\W{0,6}\d*\W{0,3}|call_|toolUse)ids?\b"

# In the order in which they are applied, and in which cues are tried.
REWRITES = {
    "cache_marks": Rewrite(
        "left out cache_control marks",
        r"cache.?(control|point)|prompt caching",
        messages.without_cache_marks,
    ),
    "thought_signatures": Rewrite(
        "marked earlier tool calls as another model's",
        r"thought.signature",
        _in_messages(tools.with_thought_signatures),
    ),
    "reasoning_content": Rewrite(
        "gave earlier tool calls an empty reasoning_content",
        r"reasoning_content",
        _in_messages(tools.with_reasoning_content),
    ),
    "thinking_blocks": Rewrite(
        "turned thinking off after tool calls, whose thinking was not recorded",
        r"redacted_thinking|start with a thinking block",
        tools.without_thinking_after_calls,
    ),
    "tool_names": Rewrite(
        "renamed tools whose names it does not accept",
        r"(tool|function).{0,40}name.{0,200}(pattern|match|too long|a-z|characters)",
        tools.with_valid_names,
    ),
    "call_ids": Rewrite(
        "renamed tool-call ids that were too long, repeated or had other characters",
        _CALL_ID + r".{0,200}(length|long|pattern|match|unique|char)",
        _in_messages(tools.with_valid_ids),
    ),
    "short_call_ids": Rewrite(
        "renamed tool-call ids to nine letters and digits",
        _CALL_ID + r".{0,200}(length|long|pattern|alphanum|a-z|char)",
        _in_messages(tools.with_short_ids),
    ),
    "undeclared_tools": Rewrite(
        "sent earlier tool calls as text, since the request declares no tools",
        r"toolConfig.{0,40}must be defined",
        tools.undeclared_calls_as_text,
    ),
    "allowed_tools": Rewrite(
        "offered only the allowed tools", r"allowed_tools", tools.only_allowed_tools
    ),
    "unknown_schema": Rewrite(
        "asked for any JSON where the schema was not recorded",
        r"schema",
        schemas.unknown_schema_as_json_mode,
    ),
    "json_word": Rewrite(
        "asked for JSON in the prompt, as JSON mode requires",
        r"contain the word .json",
        schemas.json_named_in_prompt,
    ),
    "closed_schemas": Rewrite(
        "closed the objects of schemas, and moved their bounds into descriptions",
        r"For '\w+' type|(output_config|output_format|textFormat).{0,40}schema",
        schemas.with_closed_schemas,
    ),
    "strict_schemas": Rewrite(
        "turned strict off for schemas with optional or unlisted properties",
        r"invalid schema.{0,400}(required|additionalProperties)",
        schemas.strict_only_if_possible,
    ),
    "text_files": Rewrite(
        "sent text files as text",
        r"mime.?type|media.?type|file.?data|file type",
        _in_messages(messages.text_files_inline),
    ),
    "file_names": Rewrite(
        "named files that had no name",
        r"file.?(id|name)",
        _in_messages(messages.with_file_names),
    ),
    "blank_stops": Rewrite(
        "left out stop sequences that are only white space",
        r"stop.{0,80}(whitespace|blank)",
        messages.without_blank_stops,
    ),
    "four_stops": Rewrite(
        "sent only the first four stop sequences",
        r"stop.{0,120}(too long|too many|maximum|at most|more than)",
        messages.with_four_stops,
    ),
    "prefill": Rewrite(
        'followed a final assistant message with "Continue."',
        r"prefill|(last|final).{0,40}(role|message|turn).{0,80}(user|assistant)"
        r"|(end|ends|ending) with an? (user|model|assistant)",
        _in_messages(messages.with_user_last),
    ),
    "system_first": Rewrite(
        "moved later system messages to the start",
        r"system.{0,60}(beginning|first|top-level)|role.{0,10}system.{0,20}after",
        _in_messages(messages.with_system_first),
    ),
    "user_first": Rewrite(
        "began the conversation with a user message",
        r"(start|begin) with a user|first message must|at least one message",
        _in_messages(messages.with_user_first),
    ),
    "null_content": Rewrite(
        "sent empty text in place of null content",
        r"content.{0,80}(null|none|required|string)|(null|none).{0,40}content",
        _in_messages(messages.without_null_content),
    ),
    "plain_text": Rewrite(
        "sent text parts as one string",
        r"content.{0,80}\bstr(ing)?\b",
        _in_messages(messages.as_plain_text),
    ),
    "developer_role": Rewrite(
        "sent developer messages as system messages",
        r"developer|\brole\b",
        _in_messages(messages.without_developer_role),
    ),
    "system_role": Rewrite(
        "moved the system prompt into the first user message",
        r"(system|developer).{0,40}(not (supported|enabled|allowed)|unsupported)"
        r"|(n[o']t support|unsupported).{0,40}system|roles must alternate",
        _in_messages(messages.without_system_role),
    ),
}
