"""What a screen is: HTML made on the server, which the browser puts in the page."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from swapgate_evaluator.question import question_of
from swapgate_evaluator.report.html import GLOBALS
from swapgate_evaluator.report.templating import environment, visible

PAGE_SIZE = 50


class Screen(NamedTuple):
    title: str
    section: str  # the entry of the menu that it belongs to
    html: str


def link(screen: str, *inherited: dict[str, Any], **query: object) -> str:
    """A screen's address. `query` overrides what is inherited, and empty values are left out."""
    merged = {name: value for given in (*inherited, query) for name, value in given.items()}
    encoded = urlencode({name: value for name, value in merged.items() if value})
    return f"/{screen}?{encoded}" if encoded else f"/{screen}"


templates = environment(Path(__file__).with_name("templates"))
templates.globals.update(GLOBALS, link=link, zip=zip, page_size=PAGE_SIZE, question_of=question_of)
templates.filters["labelled"] = lambda keys, names: [(key, names.get(key, key)) for key in keys]


def draw(template: str, title: str, section: str, /, **values: object) -> Screen:
    html = templates.get_template(f"{template}.html").render(title=title, **values)
    return Screen(title, section, visible(html))
