"""Run the benchmarks, and print a Markdown table for each."""

from __future__ import annotations

import contextlib
import inspect
import os
import platform
import tempfile
import time
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path

import click
import psutil

from benchmarks import (
    commands,
    features,
    gate,
    ingest,
    interfaces,
    redaction,
    repair,
    review,
    store,
    ui,
    verdicts,
)
from benchmarks.lab import Lab
from benchmarks.process import BenchmarkError, Row

BENCHMARKS: dict[str, Callable[[Lab], Iterator[Row]]] = {
    "commands": commands.small_jobs,
    "ingest": ingest.routes,
    "shapes": ingest.shapes,
    "endurance": ingest.endurance,
    "idle": ingest.idle,
    "redaction": redaction.profiles,
    "store": store.queries,
    "archive": store.archive,
    "compare": gate.compare,
    "plan": gate.plan,
    "repair": repair.gain,
    "verdicts": verdicts.accuracy,
    "receipts": gate.receipts,
    "features": features.at_two_sizes,
    "interfaces": interfaces.embedded,
    "review": review.page,
    "ui": ui.screens,
}
LIBRARIES = ("swapgate", "duckdb", "pyarrow", "grpcio", "google-re2")


@click.command(epilog=f"NAME is one of: {', '.join(BENCHMARKS)}. The default is all of them.")
@click.argument("names", metavar="[NAME]...", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option(
    "--scale",
    type=click.FloatRange(0, min_open=True),
    default=1.0,
    help="Multiply the size of every large input by this.",
)
@click.option(
    "--peers",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="Also measure the peers that benchmarks/peers/install.sh put in this folder.",
)
def main(names: tuple[str, ...], scale: float, peers: Path | None) -> None:
    """Time swapgate, and print Markdown tables. Exits 1 if any work was not really done."""
    click.echo(_setting(scale))
    failed = []
    for name in names or BENCHMARKS:
        benchmark, rows, started = BENCHMARKS[name], list[Row](), time.monotonic()
        with tempfile.TemporaryDirectory(prefix="swapgate-bench-") as folder:
            try:
                rows.extend(benchmark(Lab(Path(folder), scale, peers)))
            except BenchmarkError as error:
                failed.append(name)
                click.echo(f"{name}: {error}", err=True)
        click.echo(f"\n## {name.capitalize()}\n\n{inspect.getdoc(benchmark)}\n\n{_table(rows)}")
        click.echo(f"{name} took {time.monotonic() - started:.0f} s", err=True)
    if failed:
        raise click.ClickException(f"These did not finish: {', '.join(failed)}")


def _setting(scale: float) -> str:
    processor = platform.machine()
    with contextlib.suppress(OSError, IndexError):
        described = Path("/proc/cpuinfo").read_text().split("model name")[1]
        processor = described.splitlines()[0].lstrip("\t :")
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return (
        f"{os.cpu_count()} cores of {processor}, {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()}, load {os.getloadavg()[0]:.1f} at the start. Scale {scale:g}.\n"
        f"Python {platform.python_version()}, {versions}.\n"
        "CPU time and memory include child processes. Senders and models share the same cores."
    )


def _table(rows: list[Row]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [columns, ["---", *["--:"] * (len(columns) - 1)]]
    lines += [[_cell(row.get(column, "")) for column in columns] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if isinstance(value, int) or value >= 100 else f"{value:.2f}"


if __name__ == "__main__":
    main()
