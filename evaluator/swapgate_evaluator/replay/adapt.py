"""Fitting recorded requests to one server. Every change is named in the receipt."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from swapgate_core.chat import as_text
from swapgate_evaluator.case import Answer, Request
from swapgate_evaluator.replay import answers
from swapgate_evaluator.replay.apis import Api, Completion, all_apis
from swapgate_evaluator.replay.apis.base import Json
from swapgate_evaluator.replay.caps import asks_for_fewer_tokens
from swapgate_evaluator.replay.models import Model
from swapgate_evaluator.replay.params import CAPS, Params, cap_in, effort_of
from swapgate_evaluator.replay.rewrites import REWRITES
from swapgate_evaluator.replay.rewrites.messages import prefill_of, stops_of
from swapgate_evaluator.replay.rewrites.schemas import schema_in_prompt
from swapgate_evaluator.replay.rewrites.tools import renamed, valid_names, with_call_ids

_NOT_REPLAYED = ("user", "metadata", "store")  # these concern accounts, not the answer or the bill
_NEVER_SENT = (*CAPS, "stream", "stream_options", "n")  # one answer is budgeted and read
_NEED_TOOLS = ("tool_choice", "parallel_tool_calls")
_SHORT_CAP = 512  # an answer of at most so many tokens is quick on any server

_UNSUPPORTED = (
    r"(?i)unsupported|n[o']t (be )?(support|permit|allow|accept|both|available|enabled)|unknown"
    r"|unrecogni[sz]ed|unexpected|unavailable|extra.(input|field|forbidden)|deprecated"
    r"|only .{0,40}(supported|allowed|works)|invalid (param|argument|field|value|schema)"
    r"|input should be|must be (one of|between|less|greater)|too (complex|large)|recursive"
)
_WIRE_NAMES = {
    "reasoning_effort": r"reasoning.effort|effort|thinking(.?(level|budget|config))?",
    "reasoning_mode": r"reasoning.mode",
    "response_format": r"response.?format|text.?format|output.?config.format|json.?schema"
    r"|response.?mime.?type|json mode",
    "stop": r"stop|stop.?sequences",
    "thinking_config": r"thinking.?(level|budget|config)",
}


class Adapter:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.api: Api = all_apis()[model.api]
        self.notes: set[str] = set()
        self.revision = 0
        """Grows with each change, so that a call prepared before one knows to start again."""
        self.can_stream = model.stream is not False and self.api.can_stream
        host = model.host
        self._host_params = host.params if host and not model.baseline else None
        self._newer_cap_name = bool(host and host.newer_cap_name and model.at_own_host)
        self._defaults = {"store": False} if self._newer_cap_name and model.api == "chat" else {}
        self._stream_options = True
        self._refused: dict[str, set[str]] = {}  # the names of parameters, by `_settings_of`
        known = {*self.api.rewrites(model.name), *(host.rewrites if host else ())}
        self._rewrites = [] if model.baseline else [name for name in REWRITES if name in known]

    def prepare(self, request: Request) -> tuple[Request, int | None]:
        """The request as this server takes it, and apart from it the request's own output cap."""
        own = self._model.params
        refused = self._refused.get(_settings_of(request), set()) if self._refused else set()
        recorded = {k: v for k, v in request.params.items() if k not in _NOT_REPLAYED}
        params = {
            name: value
            for name, value in (self._defaults | recorded | own).items()
            if value is not None
            and name not in _NEVER_SENT
            and (request.tools or name not in _NEED_TOOLS)
        }
        request = Request(with_call_ids(request.messages), request.tools, params)
        for rewrite in map(REWRITES.__getitem__, self._rewrites):
            if (changed := rewrite.apply(request)) is not request and changed != request:
                self.notes.add(rewrite.note)
                request = changed
        if request.params:
            request = self._with_accepted_params(request, refused)
        return request, cap_in(own) or cap_in(recorded)

    def streams(self, cap: int | None, *, bounded: bool) -> bool:
        """Whether the call may be long. If its spend is `bounded`, also if the cap is in doubt."""
        in_doubt = bounded and not self._model.at_own_host
        long = cap is None or cap > _SHORT_CAP
        return self.can_stream and bool(self._model.stream or long or in_doubt)

    def body(self, request: Request, cap: int | None, *, stream: bool) -> Json:
        body = self.api.body(self._model.name, request, cap, stream=stream)
        if self.api.params is not None:  # the user's own, under the API's names
            for name in request.params.keys() - self.api.params:
                given = request.params[name]
                nested = isinstance(given, dict) and isinstance(body.get(name), dict)
                body[name] = body[name] | given if nested else given
        if self._newer_cap_name and "max_tokens" in body:
            body["max_completion_tokens"] = body.pop("max_tokens")
        if not self._stream_options:
            body.pop("stream_options", None)
        return body

    def learn(self, complaint: str, asked: Request, sent: Request, *, streamed: bool) -> bool:
        """Change what a refusal asks for. False if it asks for nothing that we can do."""
        learnt = (
            (streamed and self._learn_streaming(complaint))
            or self._learn_chat_dialect(complaint)
            or self._learn_rewrite(complaint, sent)
            or self._learn_param(complaint, asked, sent)
        )
        self.revision += learnt
        return learnt

    def restore(
        self, completion: Completion, asked: Request, sent: Request, recorded: Answer | None
    ) -> Completion:
        """Undo in the answer what was changed in the request."""
        answer = answers.without_thinking(completion.answer)
        if reasoned := answer is not completion.answer:
            self.notes.add("removed <think> blocks from answers")
        if answer.tool_calls and "tool_names" in self._rewrites:
            names = {new: old for old, new in valid_names(asked).items()}
            answer = replace(answer, tool_calls=[renamed(c, names) for c in answer.tool_calls])
        if "stop" in asked.params and "stop" not in self._model.params:
            unsent = [s for s in stops_of(asked.params) if s not in stops_of(sent.params)]
            if (stopped := answers.stopped_at(answer, unsent)) is not answer:
                self.notes.add("cut answers at stop sequences that the server does not take")
                answer = stopped
        if (
            recorded
            and (prefill := prefill_of(asked.messages).strip())
            and answers.after_prefill(recorded, prefill) is recorded
            and (rest := answers.after_prefill(answer, prefill)) is not answer
        ):
            self.notes.add("removed the prefill from answers that repeated it")
            answer = rest
        if answer is completion.answer:
            return completion
        return completion._replace(answer=answer, reasoned=reasoned or completion.reasoned)

    def _with_accepted_params(self, request: Request, refused: set[str]) -> Request:
        kept = {k: v for k, v in request.params.items() if not self._objection(k, v, refused)}
        for name in sorted(request.params.keys() - kept.keys()):
            value = request.params[name]
            why = self._objection(name, value, refused)
            effort = None if "reasoning_effort" in request.params else effort_of(name, value)
            if effort and not self._objection("reasoning_effort", effort, refused):
                kept["reasoning_effort"] = effort
                self.notes.add(f"sent reasoning_effort {effort} in place of {name}")
            elif name == "response_format" and value != {"type": "text"}:
                request = schema_in_prompt(request, value)
                self.notes.add(f"asked in the prompt for a response_format {why}")
            else:
                self.notes.add(f"left out {name}, {why}")
        return replace(request, params=kept)

    def _objection(self, name: str, value: Any, refused: set[str]) -> str | None:
        if name in refused:
            return "which the server refused"
        if name in self._model.params or name in self._defaults:
            return None
        if name == "service_tier" and not self._model.baseline:
            return "which was chosen for the baseline"
        accepted = self._host_params is None or name in self._host_params
        if accepted and self.api.carries(name, value, as_recorded=self._model.baseline):
            return None
        return "which this API lacks"

    def _learn_streaming(self, complaint: str) -> bool:
        """How an answer is delivered does not change it, so this is no adaptation."""
        if self._stream_options and "stream_options" in complaint:
            self._stream_options = False
            return True
        if re.search(r"(?i)(?<!up)(?<!down)stream", complaint):
            self.can_stream = False
            return True
        return False

    def _learn_chat_dialect(self, complaint: str) -> bool:
        apis = all_apis()
        if self.api is not apis["chat"]:
            return False
        if re.search(r"(?i)v1/responses|responses api", complaint):
            self.api, self._defaults, self._host_params = apis["responses"], {}, None
            self.notes.add("used the Responses API, as the server asked")
            return True
        if (
            not self._newer_cap_name
            and "max_tokens" in complaint
            and (re.search(_UNSUPPORTED, complaint) or "max_completion_tokens" in complaint)
            and not asks_for_fewer_tokens(complaint)
        ):
            self._newer_cap_name = True
            self.notes.add("sent max_completion_tokens in place of max_tokens")
            return True
        return False

    def _learn_rewrite(self, complaint: str, sent: Request) -> bool:
        for name, rewrite in REWRITES.items():
            cued = name not in self._rewrites and re.search(rewrite.cue, complaint, re.IGNORECASE)
            if cued and rewrite.apply(sent) != sent:
                self._rewrites = [n for n in REWRITES if n == name or n in self._rewrites]
                return True
        return False

    def _learn_param(self, complaint: str, asked: Request, sent: Request) -> bool:
        name = _first_named(complaint, sent.params) if re.search(_UNSUPPORTED, complaint) else None
        if name is None or name in self._refused.get(_settings_of(asked), ()):
            return False
        self._refused.setdefault(_settings_of(asked), set()).add(name)
        return True


def _settings_of(request: Request) -> str:
    """A parameter may be refused only for its value, or beside another or beside tools.

    So what one request shows is applied only to those with the same settings.
    """
    params = {k: v for k, v in request.params.items() if k not in (*CAPS, *_NOT_REPLAYED, "seed")}
    return as_text([params, bool(request.tools)])


def _first_named(complaint: str, params: Params) -> str | None:
    def pattern(name: str) -> str:
        return _WIRE_NAMES.get(name) or re.escape(name).replace("_", "_?")  # or in camel case

    places = {
        found.start(): name
        for name in params
        if (found := re.search(rf"(?i)\b({pattern(name)})\b", complaint))
    }
    return places[min(places)] if places else None
