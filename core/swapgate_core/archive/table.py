"""The archive and the local store as one table, in which a resent event counts once.

Of two copies, the one that can be replayed wins: only one collector may have got a span's logs.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds

from swapgate_core.archive.bucket import Archive, ArchivedFile
from swapgate_core.event import STREAMS
from swapgate_core.tables import schema_of

BEST_COPY = "coalesce(min(copy) filter (incomplete is null), min(copy))"
_TIME = pa.timestamp("us")


@dataclass(frozen=True)
class Shipped:
    """Archived files of one stream. DuckDB scans them through Arrow, so needs no extension."""

    archive: Archive
    stream: str
    files: Sequence[ArchivedFile]

    def dataset(self) -> ds.Dataset:
        """The files with a `copy` column that numbers them. A filter on `ts` opens only some."""
        return ds.FileSystemDataset.from_paths(
            [file.path for file in self.files],
            schema=schema_of(STREAMS[self.stream]).append(pa.field("copy", pa.int64())),
            format=ds.ParquetFileFormat(),
            filesystem=self.archive.filesystem,
            partitions=[
                (ds.field("copy") == number)
                & (ds.field("ts") >= pa.scalar(file.first_ts, _TIME))
                & (ds.field("ts") <= pa.scalar(file.last_ts, _TIME))
                for number, file in enumerate(self.files)
            ],
        )


def with_archive(
    database: duckdb.DuckDBPyConnection, archive: Archive, stream: str, local: Sequence[str]
) -> str:
    """A subquery of the stream's rows in these local sources and in the archive."""
    name = f"archived_{stream}"
    database.register(name, Shipped(archive, stream, archive.files(stream)).dataset())
    own = (f"select *, {-n} as copy from {source}" for n, source in enumerate(local, 1))
    copies = "(" + " union all by name ".join([f"from {name}", *own]) + ")"
    # Other records may have the time of their arrival, which differs between collectors.
    key, best = ("id, ts", BEST_COPY) if stream == "traces" else ("id", "min(copy)")
    return (
        f"(select copies.* exclude (copy) from {copies} as copies join "
        f"(select {key}, {best} as copy from {copies} group by {key}) "
        f"using ({key}, copy))"
    )
