"""Lines of tickets, chats, tables, code and logs: model-written, model-labelled and made up.

In `samples/PROFILE.txt`, `«value»` must be hidden, all else must stay, and `⏎` is a line break.
"""

import json
import re
from pathlib import Path

import pytest

from swapgate_core.redaction import PSEUDONYM
from tests.support.redaction import redactor

VALUE = re.compile("«(.*?)»", re.DOTALL)
SAMPLES = [
    (path.stem, line.replace("⏎", "\n"))
    for path in sorted(Path(__file__).with_name("samples").iterdir())
    for line in path.read_text("utf-8").splitlines()
]


@pytest.mark.parametrize(("profile", "sample"), SAMPLES, ids=lambda text: text[:30])
def test_only_the_marked_values_go_as_text_and_inside_json(profile, sample):
    text, hide = VALUE.sub(r"\1", sample), redactor(profile).text
    clean = hide(text)
    assert PSEUDONYM.sub("§", clean) == VALUE.sub("§", sample)
    assert hide(clean) == clean
    assert json.loads(hide(json.dumps([text, "x"]))) == [clean, "x"]
