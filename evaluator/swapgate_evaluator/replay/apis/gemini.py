"""Gemini's own API, at Google AI and on Vertex AI."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar
from urllib.parse import quote

from pydantic.alias_generators import to_camel

from swapgate_core.chat import Message, Tool, as_text, text_of
from swapgate_core.chat.values import as_object
from swapgate_evaluator.case import Request
from swapgate_evaluator.replay.apis.base import (
    Api,
    Completion,
    Delta,
    Host,
    Json,
    answer_in,
    counted,
    parts_of,
    turns,
    without_none,
)
from swapgate_evaluator.replay.media import require_media
from swapgate_evaluator.replay.prices import Usage
from swapgate_evaluator.replay.rewrites.messages import SYSTEM_ROLES, stops_of
from swapgate_evaluator.replay.rewrites.schemas import schema_of
from swapgate_evaluator.replay.rewrites.tools import FOREIGN_SIGNATURE

_IN_CAMEL_CASE = (
    *("temperature", "top_p", "top_k", "seed"),
    *("frequency_penalty", "presence_penalty", "media_resolution"),
)
_MODES = {"auto": "AUTO", "none": "NONE", "required": "ANY"}
_MODALITIES = {
    "promptTokensDetails": "input_{}_tokens",
    "cacheTokensDetails": "cache_{}_read_tokens",
    "candidatesTokensDetails": "output_{}_tokens",
}


class Gemini(Api):
    hosts: ClassVar[Mapping[str, Host]] = {
        "gemini-native": Host("https://generativelanguage.googleapis.com/v1beta", "GEMINI_API_KEY"),
        "vertex": Host("{location}/publishers/google", None, "google"),
    }
    params = frozenset(
        {*_IN_CAMEL_CASE, "stop", "tool_choice", "response_format", "safety_settings"}
        | {"reasoning_effort", "thinking_config"}
    )

    def path(self, model: str, *, stream: bool) -> str:
        method = "streamGenerateContent?alt=sse" if stream else "generateContent"
        return f"/models/{quote(model.removeprefix('models/'), safe='@')}:{method}"

    def headers(self, key: str | None) -> dict[str, str]:
        return {"x-goog-api-key": key} if key else {}

    def rewrites(self, model: str) -> Iterable[str]:
        return ("cache_marks", "tool_names", "text_files", "system_first", "user_first")

    def body(self, model: str, request: Request, cap: int | None, *, stream: bool) -> Json:
        given = request.params
        wants_json = as_object(given.get("response_format")).get("type", "text") != "text"
        config = without_none(
            maxOutputTokens=cap,
            stopSequences=stops_of(given) or None,
            responseMimeType="application/json" if wants_json else None,
            responseJsonSchema=schema_of(given),
            thinkingConfig=_thinking(given),
            **{to_camel(name): given.get(name) for name in _IN_CAMEL_CASE},
        )
        system = [m for m in request.messages if m["role"] in SYSTEM_ROLES]
        rules = [part for message in system for part in _parts(message, {})]
        names: dict[str, str] = {}  # of the tools that were called, by the id of the call
        spoken = turns([m for m in request.messages if m not in system], lambda m: _parts(m, names))
        declared = list(map(_declaration, request.tools))
        return without_none(
            contents=[
                {"role": "model" if role == "assistant" else role, "parts": parts}
                for role, parts in spoken
            ],
            systemInstruction={"parts": rules} if rules else None,
            tools=[{"functionDeclarations": declared}] if declared else None,
            toolConfig=_tool_config(given.get("tool_choice")),
            safetySettings=given.get("safety_settings"),
            generationConfig=config or None,
        )

    def read(self, reply: Json) -> Completion:
        candidate = _candidate(reply)
        if not candidate and not reply["promptFeedback"]["blockReason"]:
            raise ValueError("the reply has no candidate")
        return Completion(
            answer_in(reply, candidate.get("finishReason")),
            _usage(reply.get("usageMetadata") or {}),
            reply.get("modelVersion"),
            bool(self.delta(reply).reasoning),
        )

    def delta(self, event: Json) -> Delta:
        parts = _said(event)
        texts = [as_text(part.get("text") or part.get("functionCall") or "") for part in parts]
        thought = [bool(part.get("thought")) for part in parts]
        return Delta(
            "".join(text for text, hidden in zip(texts, thought, strict=True) if not hidden),
            "".join(text for text, hidden in zip(texts, thought, strict=True) if hidden),
        )

    def join(self, events: list[Json]) -> Json:
        reply = {key: value for event in events for key, value in event.items()}
        if "candidates" not in reply:
            return reply
        (*_, finish) = filter(None, (_candidate(event).get("finishReason") for event in events))
        content = {"role": "model", "parts": [part for event in events for part in _said(event)]}
        return reply | {"candidates": [{"content": content, "finishReason": finish}]}


def _candidate(reply: Json) -> Json:
    return next(iter(reply.get("candidates") or ()), {})


def _said(reply: Json) -> list[Json]:
    return list((_candidate(reply).get("content") or {}).get("parts") or ())


def _usage(usage: Json) -> Usage | None:
    if not (asked := usage.get("promptTokenCount")):
        return None
    thoughts = usage.get("thoughtsTokenCount") or 0
    by_modality = {
        name.format(each["modality"].lower()): each.get("tokenCount")
        for key, name in _MODALITIES.items()
        for each in usage.get(key) or ()
        if each.get("modality") in ("AUDIO", "IMAGE", "VIDEO")
    }
    return Usage(
        int(asked + (usage.get("toolUsePromptTokenCount") or 0)),
        int((usage.get("candidatesTokenCount") or 0) + thoughts),
        int(usage.get("cachedContentTokenCount") or 0),
        details=counted(output_reasoning_tokens=thoughts, **by_modality),
    )


def _thinking(given: Json) -> Json | None:
    if config := given.get("thinking_config"):
        return {to_camel(name): value for name, value in config.items()}
    if (effort := given.get("reasoning_effort")) == "none":
        return {"thinkingBudget": 0}
    return {"thinkingLevel": "HIGH" if effort == "max" else effort.upper()} if effort else None


def _parts(message: Message, names: dict[str, str]) -> list[Json]:
    if message["role"] == "tool":
        text = text_of(message)
        result = as_object(text) or {"output": text}
        return [{"functionResponse": {"name": names[message["tool_call_id"]], "response": result}}]
    parts = list(map(_part, parts_of(message)))
    for call in message.get("tool_calls") or ():
        name = names[call["id"]] = call["function"]["name"]
        function = {"name": name, "args": as_object(call["function"]["arguments"])}
        parts.append({"functionCall": function, "thoughtSignature": FOREIGN_SIGNATURE})
    return parts


def _part(part: Json) -> Json:
    if part["type"] == "text":
        return {"text": part["text"]}
    media = require_media(part)
    if media.url:
        return {"fileData": {"mimeType": media.mime_type, "fileUri": media.url}}
    return {"inlineData": {"mimeType": media.mime_type, "data": media.data}}


def _declaration(tool: Tool) -> Json:
    function = tool["function"]
    return without_none(
        name=function["name"],
        description=function.get("description"),
        parametersJsonSchema=function.get("parameters"),
    )


def _tool_config(choice: Any) -> Json | None:
    match choice:
        case None:
            return None
        case {"allowed_tools": {"mode": mode, "tools": tools}}:
            mode = "ANY" if mode == "required" else "VALIDATED"
        case {"function": _}:
            mode, tools = "ANY", [choice]
        case _:
            mode, tools = _MODES[choice], []
    names = [tool["function"]["name"] for tool in tools]
    return {"functionCallingConfig": without_none(mode=mode, allowedFunctionNames=names or None)}


API = Gemini()
