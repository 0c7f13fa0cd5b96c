"""Lines of tickets, chats, tables, code and logs: model-written, model-labelled and made up.

In `samples/PROFILE.txt`, `«value»` must be hidden, all else must stay, and `⏎` is a line break.
"""

import json
import random
import re
import textwrap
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


@pytest.mark.parametrize("profile", ["default", "dpdp-strict"])
def test_no_earlier_message_or_layer_of_json_lets_a_value_through(profile):
    samples = [sample for own, sample in SAMPLES if own == profile]
    hide, chance = redactor(profile).text, random.Random(0)
    lures = ["| Phone | 5 |", "Give name, phone, email.", "id  phone  city", "a:b@tcp(db)"]
    for sample in samples:
        for earlier in (sample, *lures, *chance.sample(samples, 5)):
            turns = [{"role": "user", "content": VALUE.sub(r"\1", t)} for t in (earlier, sample)]
            nested = json.dumps([json.dumps(turns)])
            clean = json.loads(json.loads(hide(nested))[0])[1]["content"]
            others = VALUE.sub("§", sample)
            assert not [v for v in VALUE.findall(sample) if clean.count(v) > others.count(v)], (
                earlier
            )


@pytest.mark.parametrize(
    "wrap",
    [
        lambda text: f"\ufeff{text}",
        lambda text: f"<document>{text}</document>",
        lambda text: repr({"text": text, "page": 1}),
        lambda text: textwrap.indent(text, "> "),
        lambda text: textwrap.indent(text, "    "),
    ],
    ids=["bom", "tag", "repr", "reply", "indented"],
)
@pytest.mark.parametrize(
    "sample",
    [
        "customer_name,phone\n«Meera Iyer»,«4155550123»\n«Jon Doe»,«4155550124»",
        "id | ssn\n---+----\n 1 | «536221234»\n 2 | «536221235»",
        "id       phone\n1   «4155550123»\n2   «4155550124»",
        "| Name | Email |\n|---|---|\n| «Ana Ruiz» | «ana@example.com» |",
        "| Who | Phone |\n|---|---|\n| <b>Ops</b> | «4155550123» |",
        "| Password | «Tr0ub4dor» |",
        "Agent: And your password?\nUser: «Wq7!zzPl» it is",
        "Kind regards\n«Anita Desai»",
    ],
)
def test_a_wrapper_changes_nothing(wrap, sample):
    clean = redactor("dpdp-strict").text(wrap(VALUE.sub(r"\1", sample)))
    assert PSEUDONYM.sub("§", clean) == wrap(VALUE.sub("§", sample))
