"""Settings: flag, then `SWAPGATE_*` variable, then `swapgate.toml`, then default."""

from swapgate_core.config.load import load_config
from swapgate_core.config.root import Config

__all__ = ["Config", "load_config"]
