"""The input formats. Each is a module here, whose `read` adds one JSON document to a `Batch`.

The command line lists them, so this module imports none of them.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple


class Format(NamedTuple):
    signs: tuple[str, ...]
    """Sets of keys, in the spelling of `fold`, any one of which marks a record of the format."""

    has_tables: bool = False
    """Whether it also comes as CSV or Parquet."""

    def has(self, keys: Collection[str]) -> bool:
        return any(all(key in keys for key in sign.split()) for sign in self.signs)


# From the most distinctive records to the least: a file is taken for the first format that fits.
FORMATS = {
    "secmcp": Format(("v tool",)),
    "bedrock": Format(("modelid requestid", "logstreamname message")),
    "langsmith": Format(("runtype", "runid key"), has_tables=True),
    "langfuse": Format(
        (
            *("traceid type starttime", "traceid observationid", "name datatype"),
            *("id observations", "id timestamp tags projectid"),
        ),
        has_tables=True,
    ),
    "phoenix": Format(("spankind context", "context.spanid", "annotatorkind"), has_tables=True),
    "otel": Format(
        (
            *("resourcespans", "resourcelogs", "batches", "traceid spans"),
            *("attributes", "spanattributes", "body eventname"),
        )
    ),
    "litellm": Format(("calltype", "messages", "model response", "kwargs", "request response")),
    "openai": Format(
        ("customid", "preferredoutput", "object choices", "object output", "messages", "role id")
    ),
    "feedback": Format(
        tuple(
            f"{call} {rating}"
            for call in ("responseid", "traceid", "spanid")
            for rating in ("score", "label", "value", "rating")
        ),
        has_tables=True,
    ),
}
