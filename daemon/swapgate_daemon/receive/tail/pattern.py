"""Which files a `FORMAT=GLOB` names."""

from __future__ import annotations

import fnmatch
import glob
import itertools
import re
from pathlib import Path
from typing import NamedTuple

from swapgate_core.errors import UsageError
from swapgate_daemon.decode.formats import FORMATS

_ROTATED = re.compile(r"[.-]\d[\d._:TZ-]*(?:\.gz)?$")


class Pattern(NamedTuple):
    source: str
    root: Path  # the longest leading folder without a wildcard
    below: Path

    @classmethod
    def parse(cls, text: str) -> Pattern:
        source, _, expression = text.partition("=")
        if source not in FORMATS or not expression:
            raise UsageError(
                f"{text!r} is not FORMAT=GLOB",
                f"FORMAT is one of {', '.join(sorted(FORMATS))}, as in litellm='logs/*.jsonl'.",
            )
        path = Path(expression).expanduser()
        path = path / "*" if path.is_dir() else path
        folders = itertools.takewhile(lambda part: part == glob.escape(part), path.parent.parts)
        root = Path(*folders)
        return cls(source, root.absolute(), path.relative_to(root))

    @property
    def recursive(self) -> bool:
        return len(self.below.parts) > 1 or self.below.name == "**"

    def listing(self) -> list[Path]:
        """Everything in the folders that can hold a match."""
        folders = self.below if self.below.name == "**" else self.below.parent
        names = folders / (".*" if self.below.name.startswith(".") else "*")
        # Path.glob would enter hidden folders, which a shell's glob does not.
        found = glob.glob(str(names), root_dir=self.root, recursive=True)  # noqa: PTH207
        return [self.root / name for name in found]

    def matches(self, name: str) -> bool:
        """Rotations such as `calls.log.1` match too: they hold what was written last."""
        if fnmatch.fnmatchcase(name, self.below.name):
            return True
        starts = (n for n, char in enumerate(name) if char in ".-" and _ROTATED.match(name, n))
        return any(fnmatch.fnmatchcase(name[:n], self.below.name) for n in starts)
