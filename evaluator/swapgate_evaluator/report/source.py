"""Reading a receipt or saved baseline where there may be no key."""

from __future__ import annotations

from pathlib import Path

from pydantic import ValidationError

from swapgate_core.errors import describe_invalid
from swapgate_evaluator.receipt.model import VERSION, Receipt
from swapgate_evaluator.receipt.verify import RefusedError, _check_findings, _checked_hash, _parse


def read_intact(path: Path) -> Receipt:
    """Every step of verifying but the signatures: the file is whole, whoever wrote it."""
    content = _parse(path.read_bytes())
    if (version := content.get("version")) != VERSION or version is True:
        raise RefusedError(2, f"it has version {version!r:.20}, and this swapgate reads {VERSION}")
    _checked_hash(content)
    try:
        receipt = Receipt.model_validate(content, strict=True)
    except ValidationError as error:
        raise RefusedError(6, describe_invalid(error)) from error
    _check_findings(receipt)
    return receipt
