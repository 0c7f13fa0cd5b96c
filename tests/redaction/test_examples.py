"""The examples that stand beside each rule."""

import json

import pytest

from swapgate_core.redaction.rules import rules
from tests.support.redaction import PROFILES, expected, kinds, raw, redactor

FIRST_PROFILE = {
    example: profile
    for profile in reversed(PROFILES)
    for rule in rules(profile)
    for example in rule.examples
}


@pytest.mark.parametrize("example", FIRST_PROFILE, ids=lambda text: text[:40])
def test_a_rule_does_what_its_example_shows(example):
    hide = redactor(FIRST_PROFILE[example]).text
    clean = hide(raw(example))
    assert kinds(clean) == expected(example)
    assert hide(clean) == clean
    assert json.loads(hide(json.dumps([raw(example)]))) == [clean]
