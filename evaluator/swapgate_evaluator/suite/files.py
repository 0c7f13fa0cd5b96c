"""Suites as YAML."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from swapgate_core.errors import SuiteError
from swapgate_core.files import write_atomic
from swapgate_evaluator.suite.model import SuiteFile
from swapgate_evaluator.suite.yaml_reader import describe_mistakes, read_yaml


def read_suite(path: Path, content: Any = None) -> SuiteFile:
    try:
        return SuiteFile.model_validate(read_yaml(path) if content is None else content)
    except ValidationError as error:
        raise SuiteError(describe_mistakes(path, error)) from error


def write_suite(path: Path, suite: SuiteFile) -> None:
    content = suite.model_dump(mode="json")
    text = yaml.dump(content, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True)
    write_atomic(path, text)
