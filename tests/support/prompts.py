"""Made-up applications whose calls are labelled with their template."""

import json
import random

import pyarrow as pa

from swapgate_core.config import load_config
from swapgate_core.parallel import in_process
from swapgate_core.store.scan import Part
from swapgate_evaluator.cluster import COLUMNS, learn

_SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
_WORDS = [
    "".join(random.Random(n).choices(_SYLLABLES, k=1 + (n > 30) + n % 2)) for n in range(3000)
]
_ZIPF = [sum(1 / rank for rank in range(1, n + 2)) for n in range(len(_WORDS))]
NAMES = ("Ada Lovelace", "Bo", "Chen Wei", "Dara O'Neill", "Émile Zola", "Femi", "Greta van Dijk")
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")


def words(rng, count):
    return " ".join(rng.choices(_WORDS, cum_weights=_ZIPF, k=count))


def prose(rng, sentences=1):
    return " ".join(words(rng, rng.randint(6, 14)).capitalize() + "." for _ in range(sentences))


def letters(rng, first, last, count):
    """Text in a script without spaces."""
    return "".join(chr(rng.randint(first, last)) for _ in range(count))


def date(rng):
    return f"{rng.choice(DAYS)}, {rng.choice(('May', 'June'))} {rng.randint(1, 28)}, 2026"


def pseudonym(rng):
    return f"<EMAIL_{rng.getrandbits(48):012x}>"


def chat(system, *turns):
    """Messages that alternate between the user and the assistant."""
    messages = [{"role": "system", "content": system}] if system else []
    roles = ("user", "assistant")
    return messages + [{"role": roles[n % 2], "content": text} for n, text in enumerate(turns)]


def traffic(apps, calls, seed=0):
    """Labels and messages of `calls` calls to each application, a function of a generator."""
    rng = random.Random(seed)
    rows = [(label, app(rng)) for label, app in enumerate(apps) for _ in range(calls)]
    rng.shuffle(rows)
    return [label for label, _ in rows], [messages for _, messages in rows]


def table_of(conversations, tool_calls=None):
    def column(values):
        return pa.array([value and json.dumps(value) for value in values], pa.string())

    return pa.table(
        {
            "id": pa.array([f"e{n}" for n in range(len(conversations))], pa.string()),
            "ts": pa.array(range(len(conversations)), pa.timestamp("us")),
            "prompt_name": pa.nulls(len(conversations), pa.string()),
            "messages": column(conversations),
            "tool_calls": column(tool_calls or [None] * len(conversations)),
        }
    )


def learned(*tables, topics=None):
    return learn(load_config(None), [Part(t, "true") for t in tables], in_process, topics)


def clustered(conversations, topics=None, tool_calls=None):
    """The cluster of each conversation."""
    table = table_of(conversations, tool_calls)
    clusterer = learned(table, topics=topics)
    return [clusterer.clusters[key] for key in clusterer.assign(table.select(COLUMNS))]
