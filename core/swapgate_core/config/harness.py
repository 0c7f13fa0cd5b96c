"""`[eval]` and `[eval.swarm]`: running catalogs and keeping their baselines."""

import shlex
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from swapgate_core.config.base import ConfigPath, Dollars, Section


class SwarmConfig(Section):
    command: list[str] | None = Field(
        None, min_length=1, description="The program that does swarm tasks, and its arguments."
    )
    cwd: ConfigPath | None = Field(
        None, description="Where the command runs. By default, the config file's folder."
    )
    pass_env: list[str] = Field(
        default_factory=list, description="Variables, such as model keys, that the command gets."
    )
    url: str | None = Field(
        None, pattern=r"^https?://[^/\s]", description="An endpoint to POST swarm tasks to."
    )
    api_key_env: str | None = Field(
        None, description="The variable that holds the endpoint's bearer token."
    )
    budget_usd: Dollars = Field(0.5, description="The budget of a swarm task that states none.")
    timeout_s: float = Field(600, gt=0, description="The limit of a swarm task that states none.")

    @model_validator(mode="before")
    @classmethod
    def _run_beside_the_config(cls, given: Any) -> Any:
        return {"cwd": "."} | given if isinstance(given, dict) and "command" in given else given

    @field_validator("command", "pass_env", mode="before")
    @classmethod
    def _words(cls, given: Any) -> Any:
        return shlex.split(given) if isinstance(given, str) else given

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.command and self.url:
            raise ValueError("set command or url, not both")
        return self


class EvalConfig(Section):
    baselines: ConfigPath = Field(
        Path("baselines"), validate_default=True, description="Where baselines are saved."
    )
    tools: bool = Field(False, description="Run single tasks as an agent with Read and Write.")
    max_turns: int = Field(8, ge=1, description="The most model calls in one agent task.")
    safe_root: ConfigPath | None = Field(
        None, description="Holds each agent task's folder. By default, `work` in the data folder."
    )
    burn_passes: int = Field(100, ge=1, description="The most times that --burn repeats a task.")
    free_burn_passes: int = Field(
        3, ge=1, description="How often it does when calls are free or there is no budget."
    )
    swarm: SwarmConfig = Field(default_factory=SwarmConfig)
