"""The whole configuration."""

from __future__ import annotations

from pathlib import Path

from pydantic import Field, field_validator

from swapgate_core.config.archive import ArchiveConfig
from swapgate_core.config.base import Budget, ConfigPath, Section
from swapgate_core.config.collector import CollectorConfig
from swapgate_core.config.draft import DraftConfig
from swapgate_core.config.gate import GateConfig
from swapgate_core.config.harness import EvalConfig
from swapgate_core.config.jobs import JobConfig
from swapgate_core.config.judge import JudgeConfig
from swapgate_core.config.mcp import McpConfig
from swapgate_core.config.oracles import OracleConfig
from swapgate_core.config.redaction import RedactionConfig
from swapgate_core.config.replay import ModelConfig, ReplayConfig
from swapgate_core.config.store import StoreConfig
from swapgate_core.config.variants import PlanConfig, VariantConfig
from swapgate_core.config.watch import WatchConfig
from swapgate_core.datadir import DataDir


class Config(Section):
    data_dir: ConfigPath = Field(
        Path(".swapgate"), validate_default=True, description="The store, keys and receipts."
    )
    budget_usd: Budget = Field(5.0, description="Hard cap on one run's spend.")
    scheduler: str | None = Field(None, description="A Dask scheduler to run long passes on.")
    trial: bool = Field(
        False, description="Receipts name the suite trial:NAME, so `latest` does not count them."
    )
    run_group: str | None = Field(
        None,
        pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$",
        description="Runs in a group keep their checkpoints apart from all other runs'.",
    )
    keep_runs: int = Field(
        400,
        ge=0,
        description="Runs of each suite and candidate whose receipts are kept; 0 for all.",
    )
    collector: CollectorConfig = Field(default_factory=CollectorConfig)
    redaction: RedactionConfig = Field(default_factory=RedactionConfig)
    store: StoreConfig = Field(default_factory=StoreConfig)
    archive: ArchiveConfig = Field(default_factory=ArchiveConfig)
    draft: DraftConfig = Field(default_factory=DraftConfig)
    replay: ReplayConfig = Field(default_factory=ReplayConfig)
    judge: JudgeConfig = Field(default_factory=JudgeConfig)
    gate: GateConfig = Field(default_factory=GateConfig)
    oracles: dict[str, OracleConfig] = Field(default_factory=dict)
    watch: WatchConfig = Field(default_factory=WatchConfig)
    eval: EvalConfig = Field(default_factory=EvalConfig)
    models: dict[str, ModelConfig] = Field(default_factory=dict)
    variants: dict[str, VariantConfig] = Field(default_factory=dict)
    plan: PlanConfig = Field(default_factory=PlanConfig)
    jobs: tuple[JobConfig, ...] = Field((), description="What `swapgate schedule` runs.")
    mcp: McpConfig = Field(default_factory=McpConfig)

    @field_validator("jobs")
    @classmethod
    def _named_once(cls, jobs: tuple[JobConfig, ...]) -> tuple[JobConfig, ...]:
        if len({job.name.lower() for job in jobs}) < len(jobs):
            raise ValueError("two jobs have the same name")
        return jobs

    @property
    def data(self) -> DataDir:
        return DataDir(self.data_dir, self.run_group)
