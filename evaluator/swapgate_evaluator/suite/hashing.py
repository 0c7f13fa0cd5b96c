"""The hash of a suite: it covers what the file says, not its comments, layout or approval.

It is taken from the parsed file and not from the model, so a field that a later version adds
cannot change it. RFC 8785 would refuse the large integers that a request may hold.

Format 2 hashes each case by itself, together with its salt and its cluster's fields. An erased
case leaves that hash behind under `erased`, so the suite's hash stays the same.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from typing import Any

_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False).encode
_DEPTH_OF_A_CASE = 4


def suite_hash(content: dict[str, Any]) -> str:
    """`content` must be valid as a `SuiteFile`."""
    said = {key: value for key, value in content.items() if key != "approval"}
    if content["version"] != 1:
        hashes = list(said.pop("erased", {}).items())
        for cluster in content["clusters"]:
            hashes += case_hashes(cluster)
        said["clusters"] = [cluster for cluster in content["clusters"] if not cluster["cases"]]
        said["cases"] = _digest(_encode(sorted(hashes)))
    digest = hashlib.sha256()
    for piece in _pieces(said, _DEPTH_OF_A_CASE):
        digest.update(piece.encode())
    return f"sha256:{digest.hexdigest()}"


def case_hashes(cluster: dict[str, Any]) -> list[tuple[str, str]]:
    """The id and hash of each case of a cluster."""
    fields = _digest(_encode({key: value for key, value in cluster.items() if key != "cases"}))
    return [(str(case["id"]), _digest(fields + _encode(case))) for case in cluster["cases"]]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _pieces(value: Any, depth: int) -> Iterator[str]:
    """`_encode(value)` a case at a time, so that a large suite is not copied whole."""
    if not (depth and value and isinstance(value, dict | list)):
        yield _encode(value)
    elif isinstance(value, dict):
        for number, key in enumerate(sorted(value)):
            yield f"{',' if number else '{'}{_encode(key)}:"
            yield from _pieces(value[key], depth - 1)
        yield "}"
    else:
        for number, item in enumerate(value):
            yield "," if number else "["
            yield from _pieces(item, depth - 1)
        yield "]"
