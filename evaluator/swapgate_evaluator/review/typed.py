"""What a person has typed into a dialog and not yet submitted. It outlives the command."""

from __future__ import annotations

import hashlib
from pathlib import Path

import msgspec

from swapgate_core.datadir import DataDir
from swapgate_core.files import write_atomic

Values = list[str | bool]
"""Of the dialog's inputs, in order."""


class TypedText:
    def __init__(self, data: DataDir) -> None:
        self._data = data

    def typed(self, dialog: str) -> Values | None:
        try:
            return msgspec.json.decode(self._path(dialog).read_bytes(), type=Values)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def keep_typed(self, dialog: str, values: Values | None) -> None:
        if values is None:
            self._path(dialog).unlink(missing_ok=True)
        else:
            self._data.create()
            write_atomic(self._path(dialog), msgspec.json.encode(values), 0o600)

    def _path(self, dialog: str) -> Path:
        return self._data.root / "reviews" / "typed" / hashlib.sha256(dialog.encode()).hexdigest()
