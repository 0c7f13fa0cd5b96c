"""`[oracles.NAME]`: a database or a command that decides whether an answer is right."""

from datetime import timedelta
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from swapgate_core.config.base import ConfigPath, Duration, Section


class OracleConfig(Section):
    templates: tuple[str, ...] = Field(
        (),
        description="Ids or names of the templates that it decides. By default: those that answer "
        "in SQL for a database, and all for a command.",
    )
    database: ConfigPath | None = Field(None, description="A DuckDB or SQLite file to query.")
    command: tuple[str, ...] = Field(
        (),
        description="A program and its arguments. It exits 0 to pass an answer and 1 to fail it.",
    )
    cwd: ConfigPath = Field(Path(), description="Where the command runs: beside the config file.")
    pass_env: tuple[str, ...] = Field((), description="More variables that the command inherits.")
    time_limit: Duration = Field(timedelta(seconds=10), description="For one query or command.")

    @model_validator(mode="before")
    @classmethod
    def _beside_the_file(cls, given: Any) -> Any:
        return {"cwd": "."} | given if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.database is None) == (not self.command):
            raise ValueError("give either database or command")
        if self.time_limit <= timedelta(0):
            raise ValueError("time_limit must be above zero")
        return self
