"""Checking a receipt."""

from __future__ import annotations

import hmac
import json
from pathlib import Path

from swapgate_core.config import Config
from swapgate_core.errors import InvalidReceiptError, UsageError
from swapgate_core.files import read_text
from swapgate_evaluator.canonical import content_hash
from swapgate_evaluator.receipt.keys import HMAC_KEY_FILE, hmac_signature
from swapgate_evaluator.receipt.model import Receipt


def verify_file(config: Config, path: Path, key: Path | None = None) -> Receipt:
    """Return the receipt if its hash and signature hold. Never creates a key."""
    key = key or config.data.keys / HMAC_KEY_FILE
    if not key.exists():
        raise UsageError(f"There is no signing key at {key}", "Name one with --key.")
    try:
        content = json.loads(read_text(path))
        receipt = Receipt.model_validate(content)
        del content["content_hash"], content["signatures"]
        actual = content_hash(content)
    except ValueError as error:
        raise InvalidReceiptError(f"{path} is not a receipt") from error
    if actual != receipt.content_hash:
        raise InvalidReceiptError(f"{path} has been changed since it was signed")
    expected = hmac_signature(key.read_bytes().strip(), actual).value.encode()
    if not any(hmac.compare_digest(expected, s.value.encode()) for s in receipt.signatures):
        raise InvalidReceiptError(f"{path} is not signed with the key {key}")
    return receipt
