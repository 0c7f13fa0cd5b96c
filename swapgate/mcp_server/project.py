"""The files and models that an agent may name, and errors that quote none of a file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from swapgate_core.config import Config
from swapgate_core.config.replay import ModelConfig
from swapgate_core.errors import ForbiddenError, SuiteError, UsageError
from swapgate_evaluator.case import Suite
from swapgate_evaluator.harness.perform import is_swarm
from swapgate_evaluator.load import load_suite

SUITE_SUFFIXES = (".yaml", ".yml")
Unfit = Literal["pending", "edited", "swarm", "invalid"]

_SUITE_KEY = re.compile(rb"\b(?:clusters|tasks)\"?\s*:")
_HEAD_BYTES = 2**16
_PASSED_OVER = {"node_modules", "site-packages", "__pycache__"}
_WHY: dict[Unfit, str] = {
    "pending": "is pending approval, which only a person can give",
    "edited": "has been edited since it was approved, and only a person can approve it again",
    "swarm": "has swarm tasks, which start programs and are never run for an agent",
    "invalid": "is not a valid suite or catalog",
}


class UnfitSuiteError(SuiteError):
    def __init__(self, status: Unfit, where: str = "") -> None:
        super().__init__(f"That file {_WHY[status]}{where}.")
        self.status = status


class Project:
    def __init__(self, config: Config, root: Path) -> None:
        self.root = root.resolve()
        if self.root in (Path.home().resolve(), Path(self.root.anchor)):
            raise UsageError(
                f"{self.root} is too wide a folder to show to an agent",
                "Name the project's folder with --project.",
            )
        self._data = config.data_dir.resolve()
        self.models = sorted(
            name for name, entry in config.models.items() if _is_callable(name, entry)
        )

    def model(self, name: str) -> str:
        if name not in self.models:
            raise ForbiddenError(
                "Only models under [models] in the config may be named",
                f"They are: {', '.join(self.models) or 'none'}.",
            )
        return name

    def file(self, given: str, suffixes: tuple[str, ...]) -> Path:
        """Every refusal reads alike, so that none tells what exists elsewhere."""
        try:
            path = (self.root / given).resolve()
            if path.suffix.lower() in suffixes and self._shows(path) and path.is_file():
                return path
        except (OSError, ValueError, RuntimeError):  # too long, a NUL, or a loop of links
            pass
        raise ForbiddenError(f"That is not a {suffixes[0]} file of the project.")

    def suite_files(self) -> Iterator[Path]:
        for folder, children, names in os.walk(self.root):
            children[:] = sorted(
                name
                for name in children
                if name not in _PASSED_OVER and self._shows(Path(folder, name))
            )
            for path in sorted(Path(folder, name) for name in names):
                try:
                    with self.file(str(path), SUITE_SUFFIXES).open("rb") as file:
                        if _SUITE_KEY.search(file.read(_HEAD_BYTES)):
                            yield path
                except (ForbiddenError, OSError):
                    continue

    def _shows(self, path: Path) -> bool:
        if not path.is_relative_to(self.root):
            return False
        if self._data.is_relative_to(self.root) and path.is_relative_to(self._data):
            return False
        return not any(part.startswith(".") for part in path.relative_to(self.root).parts)


def open_for_agent(config: Config, path: Path) -> Suite:
    try:
        suite = load_suite(config, path)
    except (SuiteError, UsageError) as error:
        raise unfit(error, path) from None
    if any(map(is_swarm, suite.cases)):
        raise UnfitSuiteError("swarm")
    return suite


def unfit(error: SuiteError | UsageError, path: Path) -> UnfitSuiteError:
    """The reader's own message can quote the file, so no more than a line number is kept."""
    problem = error.problem.removeprefix(str(path))
    if problem.startswith(" is pending"):
        return UnfitSuiteError("pending")
    if problem.startswith(" has been edited"):
        return UnfitSuiteError("edited")
    line = re.match(r", line \d+", problem)
    return UnfitSuiteError("invalid", f" (see{line[0][1:]})" if line else "")


def _is_callable(name: str, entry: ModelConfig) -> bool:
    """A table named MODEL@URL may hold credentials, and one with no host only sets a price."""
    return "://" not in name and bool(entry.base_url or entry.provider or ":" in name)
