"""Three applications whose traffic can be made worse in one way at a time."""

import asyncio
import json
import random
from datetime import UTC, datetime, timedelta

from swapgate_core.chat import tool_call
from swapgate_core.config import load_config
from swapgate_evaluator.watch import watch
from tests.support.prompts import prose
from tests.support.traffic import START, logged_call

DAY = 86_400
LABELS = ("billing", "shipping", "returns", "account")
SORT = "Sort the ticket into billing, shipping, returns or account. Reply with the bare word."
EXTRACT = "Extract the order's details as JSON with the keys urgent and summary."
AGENT = "You look after orders. Use a tool whenever you can."
TOOLS = [{"type": "function", "function": {"name": name}} for name in ("find", "refund")]
REFUSAL = "I'm sorry, I can't help with that."


def call(rng, day, number, model):
    """As in production, a few calls fail, refuse or are cut short."""
    system = rng.choices([SORT, EXTRACT, AGENT], [5, 3, 2])[0]
    answer, extra = None, {}
    if system == SORT:
        answer = rng.choices([*LABELS, REFUSAL], [40, 30, 20, 8, 2])[0]
    elif system == EXTRACT:
        answer = json.dumps({"urgent": rng.random() < 0.3, "summary": prose(rng)})
        answer = answer[:20] if rng.random() < 0.03 else answer
    else:
        name = rng.choices(["find", "refund"], [3, 1])[0]
        extra = {"tool_calls": [tool_call("c", name, {})], "tools": TOOLS}
    record = logged_call(day * DAY + number, prose(rng), answer, system=system, **extra)
    record["endTime"] = record["startTime"] + rng.lognormvariate(0, 0.5)
    record["response"] |= {"id": record["id"], "model": f"{model}-v1"}
    record |= {
        "model": model,
        "response_cost": rng.uniform(1, 3) / (100 if model == "old" else 400),
    }
    return record | (
        {"status": "failure", "error_str": "overloaded"} if rng.random() < 0.02 else {}
    )


def day_of_calls(day, count=400, model="new", seed=0):
    rng = random.Random(1000 * seed + day)
    return [call(rng, day, number, model) for number in range(count)]


def system_of(record):
    return record["messages"][0]["content"]


def message_of(record):
    return record["response"]["choices"][0]["message"]


def watch_day(day, **settings):
    """The receipt of a watch at the end of that day."""
    until = datetime.fromtimestamp(START + (day + 1) * DAY, UTC).replace(tzinfo=None)
    config = load_config(None, **settings)
    suite = config.data_dir.parent / "suite.yaml"
    return asyncio.run(watch(config, suite, timedelta(days=1), until=until)).receipt


def alarms(receipt):
    return {s.name for s in receipt.watch.signals if s.verdict in ("fail", "inconclusive")}
