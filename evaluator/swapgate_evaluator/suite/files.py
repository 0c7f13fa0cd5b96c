"""Suites as YAML."""

from __future__ import annotations

from pathlib import Path

import yaml
from pydantic import ValidationError

from swapgate_core.errors import SuiteError, describe_invalid
from swapgate_core.files import read_text, write_atomic
from swapgate_evaluator.suite.model import SuiteFile


def read_suite(path: Path) -> SuiteFile:
    try:
        return SuiteFile.model_validate(yaml.load(read_text(path), yaml.CSafeLoader))
    except yaml.YAMLError as error:
        raise SuiteError(f"{path} is not valid YAML: {error}") from error
    except ValidationError as error:
        raise SuiteError(f"{path} is not a suite: {describe_invalid(error)}") from error


def write_suite(path: Path, suite: SuiteFile) -> None:
    content = suite.model_dump(mode="json")
    text = yaml.dump(content, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True)
    write_atomic(path, text)
