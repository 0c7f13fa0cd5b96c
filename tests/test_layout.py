"""Imports point one way: swapgate, then the daemon or the evaluator, then core."""

import ast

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
