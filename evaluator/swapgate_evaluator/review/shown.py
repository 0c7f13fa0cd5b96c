"""Conversations as HTML, for the screens that the browser draws itself."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from swapgate_core.chat import Message
from swapgate_evaluator.case import Case, Request
from swapgate_evaluator.report.conversation import as_message, conversation
from swapgate_evaluator.report.templating import environment, visible

View = dict[str, Any]

_templates = environment()


def macro_html(name: str, *arguments: object) -> str:
    macros = _templates.get_template("conversation.html").module
    return visible(str(getattr(macros, name)(*arguments)))


def request_html(request: Request, after: Sequence[Message] = ()) -> str:
    return macro_html("conversation", conversation(request, after))


def recording_of(case: Case) -> list[Message]:
    """What production did after the request, to the end of its turn."""
    answers = [([], case.recorded), *((step.results, step.answer) for step in case.later_steps)]
    messages: list[Message] = []
    for results, answer in answers:
        messages += results
        if answer:
            messages.append(as_message(answer.output, answer.tool_calls, "recorded"))
    return [*messages, as_message(None, case.denied, "denied")] if case.denied else messages
