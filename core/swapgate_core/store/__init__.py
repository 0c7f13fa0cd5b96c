"""The store: a private hot database, sealed Parquet segments, and a published snapshot.

DuckDB locks a file against every other process, so the one writer (`live`) keeps its database to
itself and everyone else (`reader`, `scan`, any DuckDB client) opens the snapshot.
"""
