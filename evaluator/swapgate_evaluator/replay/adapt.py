"""Fitting recorded requests to one server. Each change is learnt once, and named in the receipt."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from swapgate_evaluator.case import Answer, Request
from swapgate_evaluator.replay.apis import Api, all_apis
from swapgate_evaluator.replay.apis.base import Json
from swapgate_evaluator.replay.models import Model
from swapgate_evaluator.replay.rewrites import REWRITES, Rewrite, with_call_ids

_CAPS = ("max_completion_tokens", "max_tokens", "max_output_tokens")
_NO_CAP = 10**9  # no model writes so many tokens: the sender meant "unlimited"
# These concern delivery, accounts or extra charges, not what the answer says.
_NOT_REPLAYED = ("user", "metadata", "store", "service_tier")
_NEVER_SENT = ("stream", "stream_options", "n")  # one whole answer is what is budgeted and read
_NEED_TOOLS = ("tool_choice", "parallel_tool_calls")
_UNSUPPORTED = re.compile(
    r"unsupported|n[o']t (be )?(support|permit|allow|accept|both|available)|unknown|unrecogni[sz]ed"
    r"|unexpected|extra.(input|field|forbidden)|deprecated|only .{0,40}(supported|allowed)"
    r"|invalid (param|argument|field)",
    re.IGNORECASE,
)
_TOO_MANY_TOKENS = re.compile(
    r"max_\w*tokens.{0,200}(too large|at most|less than|maximum|exceed|range|<=)"
    r"|context.{0,200}(in the completion|output tokens|max_\w*tokens)",
    re.IGNORECASE | re.DOTALL,
)
_NEEDS_RESPONSES = re.compile(r"v1/responses|responses api", re.IGNORECASE)
# Some chat templates open the block in the prompt, so that only its end is in the answer.
_THINKING = re.compile(
    r"\s*<(think|thinking)>.*?(</\1>\s*|\Z)|(?:(?!<think>).)*?\n</think>\n\s*", re.DOTALL
)
_WIRE_NAMES = {
    "reasoning_effort": "reasoning_effort|reasoning.effort|effort",
    "response_format": "response_format|text.format|output_config.format",
    "stop": "stop|stop_sequences",
}


class Adapter:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.api: Api = all_apis()[model.api]
        self.notes: set[str] = set()
        self.lessons = 0
        """Grows with each change, so that a call sent before one knows to try again."""
        host = urlsplit(model.base_url).hostname or ""
        at_openai = host.endswith((".openai.com", ".openai.azure.com"))
        self._defaults = {"store": False} if at_openai and model.api == "chat" else {}
        self._newer_cap_name = at_openai
        self._dropped: set[str] = set()
        self._rewrites: list[Rewrite] = []

    def prepare(self, request: Request) -> tuple[Request, int | None]:
        """The request as this server takes it, and apart from it the request's own output cap."""
        params = {k: v for k, v in request.params.items() if k not in _NOT_REPLAYED}
        cap = _cap_in(self._model.params) or _cap_in(params)
        params = {
            name: value
            for name, value in (self._defaults | params | self._model.params).items()
            if value is not None
            and name not in (*_CAPS, *_NEVER_SENT, *self._dropped)
            and (request.tools or name not in _NEED_TOOLS)
        }
        for name, value in list(params.items()):
            if name not in self._model.params and not self.api.carries(name, value):
                del params[name]
                self.notes.add(f"left out {name}, which this API lacks")
        messages = with_call_ids(request.messages)
        for rewrite in self._rewrites:
            messages = rewrite.apply(messages)
        return Request(messages, request.tools, params), cap

    def body(self, request: Request, cap: int | None) -> Json:
        body = self.api.body(self._model.name, request, cap)
        if self.api.params is not None:  # the user's own, under the API's names
            body |= {k: v for k, v in request.params.items() if k not in self.api.params}
        if self._newer_cap_name and "max_tokens" in body:
            body["max_completion_tokens"] = body.pop("max_tokens")
        return body

    def learn(self, complaint: str, sent: Request) -> bool:
        """Change what a refusal asks for. False if it asks for nothing that we can do."""
        note = self._lesson(complaint, sent)
        if note:
            self.notes.add(note)
            self.lessons += 1
        return bool(note)

    def tidy(self, answer: Answer) -> Answer:
        """Drop reasoning that the server left in front of the answer."""
        if "think" not in answer.output or not (thinking := _THINKING.match(answer.output)):
            return answer
        self.notes.add("removed <think> blocks from answers")
        return replace(answer, output=answer.output[thinking.end() :])

    def _lesson(self, complaint: str, sent: Request) -> str | None:
        apis = all_apis()
        if self.api is apis["chat"] and _NEEDS_RESPONSES.search(complaint):
            self.api, self._defaults = apis["responses"], {}
            return "used the Responses API, as the server asked"
        unsupported = _UNSUPPORTED.search(complaint)
        if (
            self.api is apis["chat"]
            and not self._newer_cap_name
            and (unsupported or "max_completion_tokens" in complaint)
            and "max_tokens" in complaint
            and not asks_for_fewer_tokens(complaint)
        ):
            self._newer_cap_name = True
            return "sent max_completion_tokens in place of max_tokens"
        for rewrite in REWRITES:
            fits = rewrite not in self._rewrites and re.search(
                rewrite.cue, complaint, re.IGNORECASE
            )
            if fits and rewrite.apply(sent.messages) != sent.messages:
                self._rewrites.append(rewrite)
                return rewrite.note
        if unsupported and (name := _first_named(complaint, sent.params)):
            self._dropped.add(name)
            return f"left out {name}, which the server refused"
        return None


def asks_for_fewer_tokens(complaint: str) -> bool:
    return bool(_TOO_MANY_TOKENS.search(complaint))


def _cap_in(params: dict[str, Any]) -> int | None:
    caps = (params.get(name) for name in _CAPS)
    real = (cap for cap in caps if isinstance(cap, int | float) and 1 <= cap < _NO_CAP)
    return next(map(int, real), None)


def _first_named(complaint: str, params: dict[str, Any]) -> str | None:
    places = {
        found.start(): name
        for name in params
        if (found := re.search(rf"\b({_WIRE_NAMES.get(name) or re.escape(name)})\b", complaint))
    }
    return places[min(places)] if places else None
