"""Importing files through the pipeline."""

from __future__ import annotations

import codecs
import contextlib
import itertools
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from swapgate_core.config import Config
from swapgate_core.progress import Progress, silent
from swapgate_daemon.batch import Batch, Origin, stable_id
from swapgate_daemon.dialects import read_record
from swapgate_daemon.pipeline import Outcome, Pipeline

_BATCH_RECORDS = 1024


def capture(
    config: Config, source: str, paths: Sequence[Path], progress: Progress = silent
) -> Outcome:
    """Import files of JSON lines in the format `source`. The path `-` is standard input."""
    total = Outcome()
    with Pipeline(config) as pipeline:
        for done, path in enumerate(paths):
            progress("Importing", done, len(paths))
            records = _records(path)
            while chunk := list(itertools.islice(records, _BATCH_RECORDS)):
                batch = Batch(source)
                for record, origin in chunk:
                    read_record(record, origin, batch)
                total.add(pipeline.submit(batch).result())
    return total


def _records(path: Path) -> Iterator[tuple[bytes, Origin]]:
    mark = ""
    with contextlib.nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if record := line.removeprefix(codecs.BOM_UTF8).strip():
                mark = stable_id(mark, record)
                yield record, Origin(f"{path}:{number}", mark)
