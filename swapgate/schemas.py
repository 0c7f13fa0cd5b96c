"""The JSON Schemas that are generated from the models: `python -m swapgate.schemas FOLDER`."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

import msgspec
from pydantic import BaseModel

from swapgate_core.config import Config
from swapgate_core.event import TraceEvent
from swapgate_evaluator.catalog.model import CatalogFile
from swapgate_evaluator.receipt.model import Receipt
from swapgate_evaluator.suite import SuiteFile


def generate() -> dict[str, str]:
    """The text of each schema, by file name."""
    models: dict[str, type[BaseModel]] = {
        "catalog-v1": CatalogFile,
        "config-v1": Config,
        "receipt-v2": Receipt,
        "suite-v2": SuiteFile,
    }
    schemas = {name: model.model_json_schema() for name, model in models.items()}
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.json": json.dumps(dialect | schema, indent=2) + "\n"
        for name, schema in (schemas | {"event-v1": _event()}).items()
    }


def _event() -> dict[str, Any]:
    """A row of the `traces` view, as `swapgate sql --format json` prints it."""
    schema: dict[str, Any] = msgspec.json.schema(TraceEvent)["$defs"]["TraceEvent"]
    schema["properties"]["ts"] = {"type": "string", "description": "ISO 8601, in UTC, no offset."}
    return schema


if __name__ == "__main__":
    for file_name, text in generate().items():
        Path(sys.argv[1], file_name).write_text(text, encoding="utf-8")
