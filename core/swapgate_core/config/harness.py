"""`[eval]`: running catalogs and keeping their baselines."""

from pathlib import Path

from pydantic import Field

from swapgate_core.config.base import ConfigPath, Section


class EvalConfig(Section):
    baselines: ConfigPath = Field(
        Path("baselines"), validate_default=True, description="Where baselines are saved."
    )
