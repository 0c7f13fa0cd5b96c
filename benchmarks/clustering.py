"""How well templates are recovered: `python -m benchmarks.clustering [--held-out] [--seed N]`.

Prints the adjusted Rand index for each shape of traffic, over scripts and sizes.
"""

from __future__ import annotations

import argparse
import json
import statistics
import tempfile
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from math import comb
from pathlib import Path

import pyarrow as pa

from benchmarks import prompt_shapes
from benchmarks.prompt_shapes import SCRIPTS, Call, Shape, Writer
from swapgate_core.config import Config
from swapgate_core.parallel import in_process
from swapgate_core.store.scan import Part
from swapgate_evaluator.cluster import learn

SIZES = ((4, 100), (25, 200))
"""Applications, and the calls of the busiest. The others have fewer, down to 12."""


def generate(shape: Shape, script: str, apps: int, most: int, seed: int) -> list[tuple[int, Call]]:
    writer = Writer(seed, script)
    make = shape(writer)
    calls = [
        (rank, app())
        for rank, app in enumerate([make() for _ in range(apps)], 1)
        for _ in range(max(most // rank, 12))
    ]
    writer.rng.shuffle(calls)
    return calls


def templates_of(calls: Sequence[Call]) -> list[str]:
    messages = [
        json.dumps(
            [{"role": "system", "content": system}] * bool(system)
            + [{"role": "user", "content": user}]
        )
        for system, user in calls
    ]
    empty = pa.nulls(len(calls), pa.string())
    table = pa.table(
        {
            "id": [str(number) for number in range(len(calls))],
            "ts": pa.array(range(len(calls)), pa.timestamp("us")),
            "messages": messages,
            "tool_calls": empty,
            "prompt_name": empty,
        }
    )
    with tempfile.TemporaryDirectory() as folder:
        config = Config(data_dir=Path(folder))
        return learn(config, [Part(table, "true")], in_process, topics=1).assign(table)


def adjusted_rand(truth: Sequence[Hashable], found: Sequence[Hashable]) -> float:
    def pairs(labels: Iterable[Hashable]) -> int:
        return sum(comb(size, 2) for size in Counter(labels).values())

    first, second, joint = pairs(truth), pairs(found), pairs(zip(truth, found, strict=True))
    expected = first * second / comb(len(truth), 2)
    return (joint - expected) / ((first + second) / 2 - expected)


def score(shape: Shape, script: str, apps: int, most: int, seed: int) -> float:
    labels, calls = zip(*generate(shape, script, apps, most, seed), strict=True)
    return adjusted_rand(labels, templates_of(calls))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    shapes = prompt_shapes.HELD_OUT if options.held_out else prompt_shapes.DEVELOPMENT
    print(f"{'Shape':50} Mean  Worst")
    for number, (name, shape) in enumerate(shapes.items()):
        seed = 1000 * options.seed + number
        scores = [score(shape, script, *size, seed) for script in SCRIPTS for size in SIZES]
        print(f"{name:50} {statistics.mean(scores):.2f}  {min(scores):.2f}", flush=True)


if __name__ == "__main__":
    main()
