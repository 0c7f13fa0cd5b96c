"""Imports point one way: swapgate, then the daemon or the evaluator, then core."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

from tests.support.project import REPOSITORY

ALLOWED = {
    "core": {"swapgate_core"},
    "daemon": {"swapgate_core", "swapgate_daemon"},
    "evaluator": {"swapgate_core", "swapgate_evaluator"},
}


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.split(".")[0]


@pytest.mark.parametrize("folder", ALLOWED)
def test_imports_point_one_way(folder):
    found = {p for path in (REPOSITORY / folder).rglob("*.py") for p in imported_packages(path)}
    assert {package for package in found if package.startswith("swapgate")} == ALLOWED[folder]


def subpackage(module):
    """`a.b.c` belongs to `a.b`."""
    return ".".join(module.split(".")[:2])


def test_no_subpackages_import_each_other():
    """Imports inside functions count too. Those for type checkers alone do not."""
    graph = defaultdict(set)
    for root in (REPOSITORY, *(REPOSITORY / folder for folder in ALLOWED)):
        for path in root.glob("swapgate*/**/*.py"):
            own = subpackage(".".join(path.relative_to(root).with_suffix("").parts))
            imported = map(subpackage, imported_modules(ast.parse(path.read_bytes())))
            graph[own] |= {name for name in imported if name.startswith("swapgate")} - {own}
    assert len(graph) > 40
    TopologicalSorter(graph).prepare()  # which raises on a cycle, and names it


def imported_modules(node):
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module:
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported_modules(child)
