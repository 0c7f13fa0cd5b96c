"""Content hashes."""

from __future__ import annotations

import hashlib
from typing import Any

import rfc8785


def content_hash(value: Any) -> str:
    """`sha256:` and the hex digest of the RFC 8785 form of a JSON value."""
    return "sha256:" + hashlib.sha256(rfc8785.dumps(value)).hexdigest()
