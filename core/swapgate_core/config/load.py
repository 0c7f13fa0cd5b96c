"""Layering the file, the environment and the flags."""

from __future__ import annotations

import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from swapgate_core.config.base import Section
from swapgate_core.config.root import Config
from swapgate_core.errors import UsageError, describe_invalid
from swapgate_core.files import read_text

Settings = dict[str, Any]
DEFAULT_FILE = Path("swapgate.toml")


def load_config(path: Path | None = None, **flags: Any) -> Config:
    """Read the settings. `flags` are nested like the file, and a None among them is not set."""
    if path is None and (named := os.environ.get("SWAPGATE_CONFIG")):
        path = Path(named)
    if path is None and DEFAULT_FILE.exists():
        path = DEFAULT_FILE
    config = _validate({}, "the defaults")
    if path is not None:
        try:
            settings = tomllib.loads(read_text(path))
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{path} is not valid TOML: {error}") from error
        config = _validate(settings, str(path), path.absolute().parent)
    config = override(config, _environment(Config, "SWAPGATE_"), "SWAPGATE_* variables")
    return override(config, flags, "the options")


def override(config: Config, settings: Settings, source: str) -> Config:
    """Return a copy of `config` with `settings` laid over it."""
    return _validate(_merge(config.model_dump(exclude_unset=True), settings), source)


def _validate(settings: Settings, source: str, folder: Path | None = None) -> Config:
    try:
        return Config.model_validate(settings, context=folder)
    except ValidationError as error:
        raise UsageError(
            f"Bad setting in {source}: {describe_invalid(error)}",
            "config.example.toml lists every setting.",
        ) from None


def _environment(section: type[Section], prefix: str) -> Settings:
    """`SWAPGATE_GATE_FAIL_UNDER` sets `fail_under` in `[gate]`."""
    settings: Settings = {}
    for name, field in section.model_fields.items():
        variable, kind = prefix + name.upper(), field.annotation
        if isinstance(kind, type) and issubclass(kind, Section):
            settings[name] = _environment(kind, variable + "_")
        else:
            settings[name] = os.environ.get(variable) or None
    return settings


def _merge(below: Settings, above: Settings) -> Settings:
    merged = dict(below)
    for key, value in above.items():
        if isinstance(value, dict):
            merged[key] = _merge(below.get(key) or {}, value)
        elif value is not None:
            merged[key] = value
    return merged
