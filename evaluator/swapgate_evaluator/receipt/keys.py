"""Signing keys."""

from __future__ import annotations

import hmac

from swapgate_evaluator.receipt.model import Signature

HMAC_KEY_FILE = "receipt-hmac.key"


def hmac_signature(key: bytes, content_hash: str) -> Signature:
    return Signature(
        scheme="hmac-sha256",
        key_id=hmac.digest(key, b"key id", "sha256")[:8].hex(),
        value=hmac.digest(key, content_hash.encode(), "sha256").hex(),
    )
