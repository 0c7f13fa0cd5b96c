"""The Jinja environment of the HTML report, which the browser application extends."""

from __future__ import annotations

import re
from pathlib import Path

import jinja2
from markupsafe import Markup

from swapgate_core.escape import one_line, printable
from swapgate_evaluator.gate import words
from swapgate_evaluator.report.conversation import is_code

PAGE = Path(__file__).with_name("page")
_FLAG = re.compile(r"(?<!\S)(--[a-z]\S*)")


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
        "whole_flags": _whole_flags,
        "rate": words.rate,
        "dollars": words.dollars,
        "duration": words.duration,
        "moment": words.moment,
        "number": "{:,}".format,
    }
    made.tests["code"] = is_code
    made.globals["words"] = words
    return made


def _whole_flags(text: str) -> Markup:
    """A browser would break a line after either hyphen of `--resume`."""
    flag = Markup('<span class="flag">{}</span>')
    parts = enumerate(_FLAG.split(text))
    return Markup().join(flag.format(part) if at % 2 else part for at, part in parts)


def visible(page: str) -> str:
    """With control characters, such as those that reverse text, spelled out."""
    return printable(page.replace("\r\n", "\n"))
