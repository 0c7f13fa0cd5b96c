"""`[[jobs]]`: what `swapgate schedule` runs, and when."""

from datetime import UTC, datetime, timedelta, tzinfo
from typing import Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, SecretStr, field_validator, model_validator

from swapgate_core.config.base import Budget, ConfigPath, Duration, Section, Share
from swapgate_core.config.draft import DraftConfig
from swapgate_core.config.gate import GateConfig
from swapgate_core.config.judge import JudgeConfig

Event = Literal["pass", "fail", "inconclusive", "error", "draft"]

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}


class JobConfig(Section):
    name: str = Field(
        pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$",
        description="Letters, digits, dots, dashes and underscores.",
    )
    cron: str = Field(description="When it runs, such as `0 3 * * *` or @daily.")
    timezone: str = Field("UTC", description="The zone of `cron`, such as Europe/Berlin.")
    suite: ConfigPath = Field(
        description="NAME.yaml, which names the suite. Later drafts go beside it as NAME.2.yaml."
    )
    baseline: str | None = Field(None, min_length=1, description="The model in production.")
    candidate: str | None = Field(None, min_length=1, description="The model to move to.")
    candidates: tuple[str, ...] = Field((), description="Several to choose among, for a plan.")
    routes: ConfigPath | None = Field(None, description="Where a plan's routes are written.")
    watch: Duration | None = Field(None, description="Watch this much live traffic, such as 1d.")
    since: Duration = Field(timedelta(days=7), description="How much traffic counts as recent.")
    where: str | None = Field(None, description="Only traffic that meets this SQL condition.")
    new_template_share: Share = Field(
        0.01, description="Draft again when a new template has this share of recent calls."
    )
    coverage_drop: Share = Field(
        0.05, description="Draft again when the suite's coverage has fallen by more than this."
    )
    resume_within: Duration = Field(
        timedelta(days=3), description="An interrupted run older than this starts afresh."
    )
    reports: tuple[ConfigPath, ...] = Field((), description="Reports to write after each gate.")
    webhook_url: SecretStr | None = Field(None, description="Where to POST a run's outcome.")
    webhook_url_env: str | None = Field(
        None,
        pattern=r"^[A-Za-z_][A-Za-z0-9_]*$",
        description="The variable that holds the webhook's URL.",
    )
    notify_on: tuple[Event, ...] = Field(
        ("fail", "inconclusive", "error"), description="What calls the webhook."
    )
    budget_usd: Budget | None = Field(None, description="In place of the top-level budget_usd.")
    gate: GateConfig = Field(default_factory=GateConfig, description="Laid over [gate].")
    judge: JudgeConfig = Field(default_factory=JudgeConfig, description="Laid over [judge].")
    draft: DraftConfig = Field(default_factory=DraftConfig, description="Laid over [draft].")

    @field_validator("cron")
    @classmethod
    def _fires(cls, given: str) -> str:
        from cronsim import CronSim, CronSimError

        cron = _SHORTHANDS.get(given.strip().lower(), given)
        try:
            next(CronSim(cron, datetime.now(UTC)))
        except (CronSimError, StopIteration) as error:
            problem = str(error).lower() or "it never fires"
            raise ValueError(f"{problem}; write minute, hour, day, month and weekday") from error
        return cron

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            _zone(name)
        except (KeyError, ValueError, OSError) as error:
            raise ValueError("no such zone; write one like Europe/Berlin") from error
        return name

    @model_validator(mode="after")
    def _one_webhook(self) -> Self:
        if self.webhook_url and self.webhook_url_env:
            raise ValueError("set webhook_url or webhook_url_env, not both")
        return self

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(map(bool, (self.candidate, self.candidates, self.watch))) != 1:
            raise ValueError("set one of candidate, candidates and watch")
        if not (self.baseline or self.watch):
            raise ValueError("set baseline")
        if self.routes and not self.candidates:
            raise ValueError("routes are written by a plan, which needs candidates")
        return self

    @property
    def kind(self) -> Literal["compare", "plan", "watch"]:
        return "watch" if self.watch else "plan" if self.candidates else "compare"

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.candidate, *self.candidates])))

    def next_after(self, moment: datetime) -> datetime:
        """The first time after `moment` at which the job fires, in UTC."""
        from cronsim import CronSim

        local = CronSim(self.cron, moment.astimezone(_zone(self.timezone)))
        # In the hour that the clocks repeat, cronsim can answer with a time already past.
        return next(at for at in (time.astimezone(UTC) for time in local) if at > moment)


def _zone(name: str) -> tzinfo:
    return UTC if name.upper() == "UTC" else ZoneInfo(name)
