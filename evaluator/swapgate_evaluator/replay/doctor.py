"""A few tiny calls that show what works on a model, before a run spends money on it."""

from __future__ import annotations

import asyncio
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from swapgate_core.chat.values import as_object
from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_core.escape import one_line
from swapgate_evaluator.case import Request
from swapgate_evaluator.replay.budget import Budget
from swapgate_evaluator.replay.call import ModelCall
from swapgate_evaluator.replay.checkpoint import Checkpoint
from swapgate_evaluator.replay.endpoint import Endpoint
from swapgate_evaluator.replay.halt import Halt
from swapgate_evaluator.replay.models import Model, resolve_model
from swapgate_evaluator.replay.privacy import Privacy
from swapgate_evaluator.replay.reply import Reply
from swapgate_evaluator.replay.session import budget_of

_TINY_CAP = 16
_ROOM_FOR_REASONING = 4096
_TIMEOUT_S = 60.0
_CITY = {
    "type": "object",
    "properties": {"city": {"type": "string"}},
    "required": ["city"],
    "additionalProperties": False,
}


def _request(text: str, tools: Sequence[dict[str, object]] = (), **params: object) -> Request:
    return Request([{"role": "user", "content": text}], list(tools), {"max_tokens": 64} | params)


_HELLO = _request("Reply with one word: ready", max_tokens=_TINY_CAP)
_TOOL = _request(
    "What is the weather in Oslo? Use the tool.",
    [{"type": "function", "function": {"name": "get_weather", "parameters": _CITY}}],
)
_SCHEMA = _request(
    "What is the capital of Norway?",  # only the schema asks for JSON
    response_format={
        "type": "json_schema",
        "json_schema": {"name": "capital", "schema": _CITY, "strict": True},
    },
)
_ENDLESS = _request("Count from 1 to 100, with commas between the numbers.", max_tokens=_TINY_CAP)


@dataclass(frozen=True)
class Finding:
    about: str
    works: bool | None  # None if the calls do not show it
    detail: str


@dataclass
class Diagnosis:
    model: str
    findings: list[Finding] = field(default_factory=list)
    adaptations: list[str] = field(default_factory=list)
    spend_usd: float | None = None

    @property
    def healthy(self) -> bool:
        return all(finding.works is not False for finding in self.findings)


def diagnose(specs: Sequence[str], config: Config) -> list[Diagnosis]:
    """The models share the budget. One with no price is still called, for a few hundred tokens."""
    models = [resolve_model(spec, config) for spec in dict.fromkeys(specs)]
    left_usd = budget_of(config)
    diagnoses = []
    for model in models:
        diagnoses.append(diagnosis := asyncio.run(_diagnose(model, config, left_usd)))
        left_usd = left_usd and max(left_usd - (diagnosis.spend_usd or 0), 0)
    return diagnoses


async def _diagnose(model: Model, config: Config, budget_usd: float | None) -> Diagnosis:
    privacy, halt = Privacy(config), Halt()
    privacy.guard(model)
    try:
        model.require_credentials()
        endpoint = Endpoint(
            replace(model, stream=model.stream is not False), 1, halt, privacy.message
        )
    except UsageError as error:
        return Diagnosis(model.label, [Finding("access", False, str(error)), _price(model, config)])

    with tempfile.TemporaryFile() as journal:
        budget = Budget(budget_usd, Checkpoint(journal), halt)

        async def ask(request: Request, room: int = _ROOM_FOR_REASONING) -> Reply:
            limits = {"retries": 1, "max_output_tokens": room, "timeout_s": _TIMEOUT_S}
            settings = config.replay.model_copy(update=limits)
            return await ModelCall(request, endpoint, budget, halt, settings, None, None).run()

        try:
            hello = await ask(_HELLO)
            findings = [_access(hello), _price(model, config)]
            if hello.answer:
                findings += [_usage(hello), _streaming(hello)]
                findings += [_cap(await ask(_ENDLESS, room=0), counted=bool(hello.output_tokens))]
                findings += [_tools(await ask(_TOOL)), _schema(await ask(_SCHEMA))]
        finally:
            await endpoint.transport.close()
    return Diagnosis(
        model.label,
        [Finding(f.about, f.works, privacy.message(f.detail)) for f in findings],
        sorted(endpoint.adapter.notes),
        budget.spent_usd if model.price else None,
    )


def _access(reply: Reply) -> Finding:
    if reply.answer is None:
        return Finding("access", False, _error(reply))
    served = f" as {reply.served_model}" if reply.served_model else ""
    return Finding("access", True, f"Answered{served} in {reply.latency_ms:.0f} ms")


def _price(model: Model, config: Config) -> Finding:
    if price := model.price:
        rates = f"${price.input:g} in and ${price.output:g} out a million tokens"
        return Finding("price", True, f"{rates} ({price.source})")
    remedy = "Unknown. Set input_price and output_price under [models], or run with --budget none."
    return Finding("price", None if budget_of(config) is None else False, remedy)


def _usage(reply: Reply) -> Finding:
    if reply.input_tokens is None:
        return Finding("usage", None, "Not reported, so each call is charged a token a byte")
    return Finding("usage", True, f"{reply.input_tokens} tokens in and {reply.output_tokens} out")


def _streaming(reply: Reply) -> Finding:
    if reply.first_token_ms is None:
        return Finding("streaming", None, "Not streamed, so replay.timeout_s limits a whole answer")
    return Finding("streaming", True, f"First token after {reply.first_token_ms:.0f} ms")


def _cap(reply: Reply, *, counted: bool) -> Finding:
    """`counted` if the server reports usage: an answer without it was then cut off by us."""
    if reply.status == "withheld":
        return Finding("output cap", True, "Kept. Reasoning counts against it.")
    if reply.answer is None:
        return Finding("output cap", False, _error(reply))
    tokens = reply.output_tokens
    if tokens is None and not counted:
        tokens = len(reply.answer.output.split())
    if tokens is None or tokens > _TINY_CAP + 1:  # some servers count the end of the text
        return Finding("output cap", False, f"Ignored: it wrote on past {_TINY_CAP} tokens")
    if reply.answer.finish_reason != "length":
        return Finding("output cap", None, "The answer ended before the cap")
    return Finding("output cap", True, f"Stopped at {tokens} tokens")


def _tools(reply: Reply) -> Finding:
    if reply.answer is None:
        return Finding("tools", False, _error(reply))
    for call in reply.answer.tool_calls:
        function = call["function"]
        works = function["name"] == "get_weather" and "city" in as_object(function["arguments"])
        return Finding("tools", works, f"Called {function['name']}({function['arguments']})")
    as_text = "get_weather" in reply.answer.output
    hint = " The server may need its tool-call parser turned on." if as_text else ""
    return Finding("tools", False, f"No call, but {_quoted(reply.answer.output)}.{hint}")


def _schema(reply: Reply) -> Finding:
    if reply.answer is None:
        return Finding("schemas", False, _error(reply))
    works = isinstance(as_object(reply.answer.output).get("city"), str)
    said = _quoted(reply.answer.output)
    return Finding("schemas", works, f"Answered {said}" if works else f"Not kept to: {said}")


def _error(reply: Reply) -> str:
    return (reply.error or "No answer").replace(", then add --resume", "")


def _quoted(text: str) -> str:
    return f"`{one_line(text, 60)}`"
