"""Made-up applications whose right and wrong answers are known by construction."""

from __future__ import annotations

import json
import random
from collections.abc import Callable
from typing import Any, NamedTuple

from swapgate_core.chat import Tool, ToolCall, tool_call

Reply = str | ToolCall

_TOWNS = (
    "Bergen",
    "Cusco",
    "Durban",
    "Graz",
    "Izmir",
    "Leeds",
    "Nantes",
    "Osaka",
    "Porto",
    "Turin",
)
_GOODS = ("lamps", "chairs", "kettles", "rugs", "clocks", "mirrors", "desks", "vases")
_GOODS_IN_GERMAN = ("Lampen", "Stühle", "Kessel", "Teppiche", "Uhren", "Spiegel", "Tische", "Vasen")
_COMPLAINTS = {
    "payment": "I was charged twice for the",
    "delivery": "Nobody has brought my",
    "damage": "There are cracks in the",
    "cancellation": "I no longer want the",
}


class Facts(NamedTuple):
    order: int
    town: str
    goods: str
    units: int
    price: int
    topic: str

    @classmethod
    def draw(cls, order: int, rng: random.Random) -> Facts:
        town, goods, topic = map(rng.choice, (_TOWNS, _GOODS, tuple(_COMPLAINTS)))
        return cls(order, town, goods, rng.randrange(3, 60), rng.randrange(11, 900), topic)

    def mistaken(self, rng: random.Random) -> Facts:
        """The same order, with the count and the topic misread."""
        topic = rng.choice([topic for topic in _COMPLAINTS if topic != self.topic])
        return self._replace(units=self.units + rng.randrange(1, 9), topic=topic)


class Application(NamedTuple):
    instructions: str
    closed: bool
    question: Callable[[Facts], str]
    answers: Callable[[Facts], tuple[Reply, Reply]]
    """In production's style, and in another. Both are wrong if the facts are mistaken."""
    tools: tuple[Tool, ...] = ()


def _complaint(f: Facts) -> str:
    return f"Order {f.order}, {f.town}. {_COMPLAINTS[f.topic]} {f.goods}."


def _purchase(f: Facts) -> str:
    return f"Order {f.order}: {f.units} {f.goods} at {f.price} euros each, for our {f.town} shop."


def _extracted(f: Facts) -> tuple[Reply, Reply]:
    fields: dict[str, Any] = {"town": f.town, "count": f.units, "unit_price": f.price}
    return json.dumps(fields), json.dumps(dict(reversed(fields.items())), indent=2)


def _reserved(f: Facts) -> tuple[Reply, Reply]:
    arguments = {"goods": f.goods, "count": f.units, "town": f.town}
    other = arguments | {"goods": f.goods.title(), "express": False}
    return tool_call("call_1", "reserve", arguments), tool_call("call_1", "reserve", other)


def _total(f: Facts) -> tuple[Reply, Reply]:
    total = f.units * f.price
    return (
        f"There are {f.units} of them, so {f.units} * {f.price} = {total}.\nTotal: {total}",
        f"Each costs {f.price} euros. Multiplying by {f.units} gives **{total:,}** euros in all.",
    )


def _query(f: Facts) -> tuple[Reply, Reply]:
    return (
        f"SELECT id FROM orders WHERE town = '{f.town}' AND count > {f.units} AND id < {f.order}",
        f"select o.id from orders o\nwhere o.id < {f.order} and o.count >= {f.units + 1}\n"
        f"  and o.town in ('{f.town}');",
    )


def _program(f: Facts) -> tuple[Reply, Reply]:
    head = f"def price_{f.order}(count):\n"
    return (
        f"{head}    if count > {f.units}:\n        return count * {f.price} * 0.9\n"
        f"    return count * {f.price}",
        f"{head}    rate = 1 if count <= {f.units} else 0.9\n    return {f.price} * count * rate",
    )


def _confirmation(f: Facts) -> tuple[Reply, Reply]:
    return (
        f"Thank you for order {f.order}. We will send {f.units} {f.goods} to your shop in "
        f"{f.town}, and the invoice is on its way.",
        f"All set! {f.town} can expect {f.units} {f.goods} shortly. Your reference is {f.order}.",
    )


def _german(f: Facts) -> tuple[Reply, Reply]:
    goods = _GOODS_IN_GERMAN[_GOODS.index(f.goods)]
    return (
        f"Bestellung {f.order}: {f.units} {goods} zu je {f.price} Euro für den Laden in {f.town}.",
        f"Auftrag {f.order}: für das Geschäft in {f.town} {f.units} {goods}, das Stück zu "
        f"{f.price} Euro.",
    )


_RESERVE: Tool = {
    "type": "function",
    "function": {
        "name": "reserve",
        "parameters": {
            "type": "object",
            "required": ["goods", "count", "town"],
            "properties": {
                "goods": {"type": "string"},
                "count": {"type": "integer"},
                "town": {"type": "string"},
                "express": {"type": "boolean"},
            },
        },
    },
}

APPLICATIONS = {
    "labels": Application(
        f"Name the topic of the complaint, one of: {', '.join(_COMPLAINTS)}.",
        True,
        _complaint,
        lambda f: (f.topic, f"{f.topic.title()}."),
    ),
    "extraction": Application("Extract the purchase as JSON.", True, _purchase, _extracted),
    "tool calls": Application("Reserve the goods.", True, _purchase, _reserved, (_RESERVE,)),
    "arithmetic": Application("Work out what the order costs.", True, _purchase, _total),
    "SQL": Application(
        "Write a query on orders(id, town, count). Reply with SQL only.",
        False,
        lambda f: f"Which orders before {f.order} took more than {f.units} items to {f.town}?",
        _query,
    ),
    "code": Application(
        "Write the Python function. Reply with code only.",
        False,
        lambda f: f"price_{f.order}(count): {f.price} each, less 10% for more than {f.units}.",
        _program,
    ),
    "replies": Application("Confirm the order to the customer.", False, _purchase, _confirmation),
    "translation": Application("Translate the text into German.", False, _purchase, _german),
}
