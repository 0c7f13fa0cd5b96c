"""Redaction of text and of whole tables."""

from __future__ import annotations

import hmac
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import re2

from swapgate_core.config.redaction import RedactionConfig
from swapgate_core.redaction.kinds import KINDS
from swapgate_core.redaction.spelling import canonical
from swapgate_core.tables import JSON_COLUMNS

_PATTERNS = {
    "EMAIL": r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    "API_KEY": r"sk-[\w-]{20,}",
    "PHONE": r"\+\d[\d ()-]{7,16}\d",
    "CARD": r"\d{4}(?:[ -]?\d{4}){3}",
    "IP": r"(?:\d{1,3}\.){3}\d{1,3}",
}
_ANY = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items())
_OWN_COLUMNS = frozenset({"id", "event_id", "trace_id", "span_id"})


class Redactor:
    """Safe to share between threads."""

    def __init__(self, config: RedactionConfig, key: bytes) -> None:
        self._key = key
        self._pattern = None if config.profile == "none" else re2.compile(_ANY)

    @property
    def key_id(self) -> str:
        """Names the key without revealing it."""
        return hmac.digest(self._key, b"key id", "sha256")[:8].hex()

    def text(self, text: str) -> str:
        return self._pattern.sub(self._pseudonym, text) if self._pattern else text

    def value(self, value: Any) -> Any:
        """Redact decoded JSON."""
        if isinstance(value, dict):
            return {self.text(key): self.value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def table(self, table: pa.Table) -> pa.Table:
        """Redact every text column. Only cells in which a pattern occurs are decoded."""
        if not self._pattern:
            return table
        for index, field in enumerate(table.schema):
            if field.type != pa.string() or field.name in _OWN_COLUMNS:
                continue
            column = table[index].combine_chunks()
            hits = pc.match_substring_regex(column, _ANY).fill_null(False)
            if cells := column.filter(hits).to_pylist():
                redact = self._json if field.name in JSON_COLUMNS else self.text
                clean = pa.array(map(redact, cells), pa.string())
                table = table.set_column(index, field, pc.replace_with_mask(column, hits, clean))
        return table

    def _json(self, text: str) -> str:
        return msgspec.json.encode(self.value(msgspec.json.decode(text))).decode()

    def pseudonyms(self, value: str) -> set[str]:
        """Every pseudonym that `value` could have been stored under, by any kind or profile."""
        return {self._name(kind, value) for kind in KINDS}

    def _pseudonym(self, match: Any) -> str:
        return self._name(match.lastgroup, match[0])

    def _name(self, kind: str, value: str) -> str:
        digest = hmac.digest(self._key, f"{kind}:{canonical(kind, value)}".encode(), "sha256")
        return f"<{kind}_{digest[:8].hex()}>"
