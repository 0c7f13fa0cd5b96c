"""The Jinja environment of the HTML report, which the browser application extends."""

from __future__ import annotations

from pathlib import Path

import jinja2

from swapgate_core.escape import one_line, printable
from swapgate_evaluator.gate import words
from swapgate_evaluator.report.conversation import is_code

PAGE = Path(__file__).with_name("page")


def environment(*folders: Path) -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, PAGE]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters |= {
        "line": one_line,
        "rate": words.rate,
        "dollars": words.dollars,
        "duration": words.duration,
        "number": "{:,}".format,
    }
    made.tests["code"] = is_code
    made.globals["words"] = words
    return made


def visible(page: str) -> str:
    """With control characters, such as those that reverse text, spelled out."""
    return printable(page.replace("\r\n", "\n"))
