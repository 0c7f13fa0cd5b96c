"""The key that pseudonyms are made under."""

from __future__ import annotations

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_core.files import ensure_secret, random_key


def pseudonym_key(config: Config) -> bytes:
    """The store's key, made at random along with a new store."""
    path = config.data.keys / "pseudonym.key"
    if config.data.live.exists() and not path.exists():
        raise UsageError(
            f"The store's pseudonym key {path} is missing",
            "Restore it from a backup, or start a new data folder.",
        )
    config.data.create()
    return ensure_secret(path, random_key).strip()
