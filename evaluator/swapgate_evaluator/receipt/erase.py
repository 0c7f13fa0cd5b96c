"""Taking the text of cases out of a receipt's file. What is left still verifies."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec

from swapgate_core.errors import InvalidReceiptError
from swapgate_core.files import read_text, write_atomic
from swapgate_evaluator.receipt.text import Json, erased


class Erasure(NamedTuple):
    cases: int  # that matched and still had their text
    possible: bool  # False for format 1, whose signature covers the text: it can only be deleted
    content_hash: str
    erased_ids: list[str]  # of all the cases without text, earlier ones included


def erase_cases(path: Path, doomed: Callable[[Json], bool]) -> Erasure:
    """`doomed` is given each case as JSON, with its `id`, `events`, `prompt` and answers."""
    try:
        receipt = msgspec.json.decode(read_text(path))
        possible, content_hash = receipt["version"] > 1, str(receipt["content_hash"])
        cases = receipt["cases"]
        found = [
            n for n, case in enumerate(cases) if case.get("salt", "") is not None and doomed(case)
        ]
        earlier = [str(case["id"]) for case in cases if case.get("salt", "") is None]
        ids = earlier + [str(cases[place]["id"]) for place in found]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InvalidReceiptError(f"{path} is not a receipt", "Delete it by hand.") from error
    if found and possible:
        for place in found:
            cases[place] = erased(cases[place])
        write_atomic(path, as_file(receipt), path.stat().st_mode & 0o777)
    return Erasure(len(found), possible, content_hash, ids)


def as_file(receipt: Json) -> bytes:
    return msgspec.json.format(msgspec.json.encode(receipt), indent=1) + b"\n"
