"""Four small applications, each with a prompt and a rule that plays its model."""

from __future__ import annotations

import json
import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from swapgate_core.chat import Tool, tool_call
from swapgate_evaluator.case import Answer

Style = Literal["recorded", "reworded", "sloppy"]

_ITEMS = ("kettle", "desk lamp", "headset", "backpack", "monitor", "rain jacket")
_COMPLAINTS = (
    "I was charged twice for the {item} in order {order}.",
    "The courier never came with the {item} from order {order}.",
    "The {item} from order {order} stopped working after a week.",
)


@dataclass(frozen=True)
class App:
    service: str
    system: str
    question: Callable[[random.Random], str]
    answer: Callable[[str, Style], Answer]  # from the question
    tools: list[Tool] = field(default_factory=list)


def _order(rng: random.Random) -> str:
    return f"ORD-{rng.randint(10_000, 99_999)}"


def _find(pattern: str, text: str) -> str:
    return str(re.findall(pattern, text)[0])


def _order_question(rng: random.Random) -> str:
    wish = rng.choice(("Where is", "Please cancel"))
    return f"{wish} order {_order(rng)}? Reach me at buyer{rng.randint(1, 999)}@example.com."


def _order_answer(question: str, style: Style) -> Answer:
    name = "cancel_order" if "cancel" in question and style != "sloppy" else "track_order"
    return Answer(tool_calls=[tool_call("call_1", name, {"order": _find(r"ORD-\d+", question)})])


def _order_tool(name: str, description: str) -> Tool:
    schema = {"type": "object", "properties": {"order": {"type": "string"}}, "required": ["order"]}
    function = {"name": name, "description": description, "parameters": schema}
    return {"type": "function", "function": function}


def _invoice_question(rng: random.Random) -> str:
    return (
        f"Invoice {rng.randint(1000, 9999)}: one {rng.choice(_ITEMS)}, total "
        f"{rng.randint(20, 900)} EUR, paid with card 4111 1111 1111 1111."
    )


def _invoice_answer(question: str, style: Style) -> Answer:
    fields = {
        "invoice": _find(r"Invoice (\d+)", question),
        "total": int(_find(r"total (\d+)", question)),
        "currency": "EUR",
    }
    return Answer(("Sure! Here it is: " if style == "sloppy" else "") + json.dumps(fields))


def _ticket_question(rng: random.Random) -> str:
    return rng.choice(_COMPLAINTS).format(item=rng.choice(_ITEMS), order=_order(rng))


def _ticket_answer(question: str, style: Style) -> Answer:
    return Answer(
        "billing" if "charged" in question else "shipping" if "courier" in question else "quality"
    )


def _returns_question(rng: random.Random) -> str:
    return (
        f"Can I return the {rng.choice(_ITEMS)} from order {_order(rng)}? "
        f"My number is +1 202 555 01{rng.randint(10, 99)}."
    )


def _returns_answer(question: str, style: Style) -> Answer:
    item, order = _find(r"return the (.+) from", question), _find(r"ORD-\d+", question)
    if style != "recorded":
        return Answer(
            f"Of course: order {order} can come back within {90 if style == 'sloppy' else 30} "
            f"days. Take the {item} to a post office with the label from your account, and you "
            "will have your money 5 days later."
        )
    return Answer(
        f"Yes, you can return the {item} from order {order} within 30 days. Print the label from "
        "your account and hand the parcel to any post office. The refund follows in 5 days."
    )


APPS = (
    App(
        "order-agent",
        "You look after customers' orders. Always act through one of your tools.",
        _order_question,
        _order_answer,
        [_order_tool("track_order", "Find a parcel."), _order_tool("cancel_order", "Cancel it.")],
    ),
    App(
        "invoice-reader",
        "Extract the invoice number, total and currency. Reply with JSON and nothing else.",
        _invoice_question,
        _invoice_answer,
    ),
    App(
        "ticket-router",
        "Label the ticket with one word: billing, shipping or quality.",
        _ticket_question,
        _ticket_answer,
    ),
    App(
        "returns-help",
        "Answer questions about returns politely. Goods can come back within 30 days.",
        _returns_question,
        _returns_answer,
    ),
)
