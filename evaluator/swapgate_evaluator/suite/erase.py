"""Erasing cases from a suite file, which keeps its approval."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from swapgate_evaluator.case import Case
from swapgate_evaluator.suite.files import is_sealed, notes_of, read_suite, replace_text, sealed
from swapgate_evaluator.suite.hashing import case_hashes, suite_hash
from swapgate_evaluator.suite.layout import render_lines
from swapgate_evaluator.suite.model import FORMAT_VERSION
from swapgate_evaluator.suite.yaml_reader import parse_yaml, read_suite_text


def erase_cases(path: Path, is_erased: Callable[[list[Case]], set[str]]) -> set[str]:
    """Erase the cases whose ids `is_erased` picks from all of them, and return those ids.

    A cluster goes with its last case, since what it shares may be that case's text. A format 1
    suite becomes format 2: it keeps its approval, under another hash.
    """
    text = read_suite_text(path)
    content = parse_yaml(text, path)
    suite = read_suite(path, content)
    ids = is_erased([cluster.case(entry) for cluster in suite.clusters for entry in cluster.cases])
    if not ids:
        return ids
    approved = suite.approval is not None and suite.approval.hash == suite_hash(content)
    content = _without(content | {"version": FORMAT_VERSION}, ids)
    if approved:
        content["approval"] = content["approval"] | {"hash": suite_hash(content)}
    left = read_suite(path, content)
    gone = ids | ({c.id for c in suite.clusters} - {c.id for c in left.clusters})
    notes = {key: lines for key, lines in notes_of(text, suite).items() if key not in gone}
    edited = b"".join(map(str.encode, render_lines(left, notes, content)))
    replace_text(path, sealed(edited) if is_sealed(text.encode()) else edited, over=text)
    return ids


def _without(content: dict[str, Any], ids: set[str]) -> dict[str, Any]:
    clusters, erased = [], dict(content.get("erased", {}))
    for cluster in content["clusters"]:
        erased |= {key: digest for key, digest in case_hashes(cluster) if key in ids}
        cases = [case for case in cluster["cases"] if str(case["id"]) not in ids]
        if cases or not cluster["cases"]:
            clusters.append(cluster | {"cases": cases})
    return content | {"clusters": clusters, "erased": erased}
