"""The key that pseudonyms are made under."""

from __future__ import annotations

import codecs
import logging
from pathlib import Path

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_core.files import ensure_secret, random_key

log = logging.getLogger(__name__)

MIN_KEY_LENGTH = 32


def pseudonym_key(config: Config) -> bytes:
    """The supplied key, or else the store's own, made at random along with a new store."""
    if key := existing_key(config):
        config.data.create()
        return key
    path = _own_key(config)
    if config.data.has_store:
        raise UsageError(
            f"The store's pseudonym key {path} is missing",
            "Restore it from a backup, supply the key that the store was made with in "
            "SWAPGATE_REDACTION_KEY, or start a new data folder.",
        )
    config.data.create()
    ensure_secret(path, random_key)
    return _read(path)


def key_for_reading(config: Config) -> bytes:
    """The store's key, or else one for this run only. Writes nothing."""
    if key := existing_key(config):
        return key
    if config.data.has_store:
        log.warning(
            "The store's pseudonym key %s is missing, so new pseudonyms will not match its own. "
            "Restore it, or set SWAPGATE_REDACTION_KEY.",
            _own_key(config),
        )
    return random_key()


def existing_key(config: Config) -> bytes | None:
    """The supplied key or the store's own, if there is one. Writes nothing."""
    if config.redaction.key is not None:
        return _checked(config.redaction.key.get_secret_value().encode(), "redaction.key")
    if config.redaction.key_file is not None:
        return _read(config.redaction.key_file)
    path = _own_key(config)
    return _read(path) if path.exists() else None


def _own_key(config: Config) -> Path:
    return config.data.keys / "pseudonym.key"


def _read(path: Path) -> bytes:
    try:
        return _checked(path.read_bytes().removeprefix(codecs.BOM_UTF8), str(path))
    except OSError as error:
        raise UsageError(
            f"Cannot read the pseudonym key {path}: {error.strerror}",
            "Check the path and who may read it.",
        ) from error


def _checked(key: bytes, source: str) -> bytes:
    key = key.strip()
    if len(key) < MIN_KEY_LENGTH:
        raise UsageError(
            f"The pseudonym key in {source} is too short: it needs {MIN_KEY_LENGTH} characters",
            "Make one with `openssl rand -hex 32`, or restore it if the file was damaged.",
        )
    return key
