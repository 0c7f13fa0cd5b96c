"""Spring AI, which writes the prompt and the completion as lists of texts without roles."""

from __future__ import annotations

from typing import Any

from swapgate_daemon.decode import gaps
from swapgate_daemon.decode.call import RawCall
from swapgate_daemon.decode.otlp.records import Span
from swapgate_daemon.decode.shapes import maybe_json
from swapgate_daemon.decode.spans.dialect import Dialect, Via


def _texts(value: Any) -> list[str] | None:
    if type(value) is str and value.startswith('["') and value.endswith('"]'):
        decoded = maybe_json(value)
        value = value[2:-2].split('", "') if decoded is value else decoded  # it escapes nothing
    is_texts = type(value) is list and value and all(type(item) is str for item in value)
    return value if is_texts and not value[0].startswith('{"role"') else None


def _unwrap(call: RawCall, span: Span) -> None:
    """A real prompt or answer can be a JSON list too, but hardly both, with a single answer."""
    if not (texts := _texts(span.get("gen_ai.prompt"))) or "gen_ai.input.messages" in span.keys:
        return
    completion = span.get("gen_ai.completion")
    answers = _texts(completion)
    if completion not in (None, "[]") and len(answers or ()) != 1:
        return
    roles = ["system"] * (1 - len(texts) % 2) + ["user", "assistant"] * len(texts)
    call.messages = [{"role": r, "content": text} for r, text in zip(roles, texts, strict=False)]
    call.answers, call.output = None, answers[0] if answers else None
    if len(texts) > 2:
        call.lost.append(gaps.ROLES_LOST)


def _undefined(names: Any) -> Any:
    return [{}] if names and names != "[]" else None


DIALECT = Dialect(
    rank=60,
    namespaces=["spring."],
    sources={"tools": [Via("spring.ai.model.request.tool.names", _undefined)]},
    fixes={"gen_ai.prompt": _unwrap},
)
