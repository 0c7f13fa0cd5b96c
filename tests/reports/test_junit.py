from xml.etree import ElementTree

import pytest

from swapgate_core.config import load_config
from swapgate_evaluator.report import render
from tests.support.receipts import cases
from tests.support.reports import MARKUP, filled_with, receipt_of


def parsed(receipt):
    return ElementTree.fromstring(render(load_config(), receipt, "junit").encode())


@pytest.mark.parametrize(
    ("kind", "counts", "verdict", "failures", "errors", "skipped"),
    [
        ("compare", {"pp": 95, "pf": 2, "ff": 2, "pe": 1}, "pass", 0, 0, 5),
        ("compare", {"pp": 10, "pf": 5, "ff": 2}, "fail", 6, 0, 2),
        ("compare", {"pp": 1, "ff": 4}, "fail", 5, 0, 0),
        ("compare", {"pp": 5, "pe": 3, "ep": 1}, "inconclusive", 0, 5, 0),
        ("compare", {}, "inconclusive", 0, 1, 0),
        ("eval", {"-p": 4, "-f": 1}, "pass", 0, 0, 1),
        ("eval", {"-p": 1, "-f": 4}, "fail", 5, 0, 0),
        ("eval", {"pp": 9, "pf": 1, "ff": 4}, "fail", 2, 0, 4),
        ("eval", {"-p": 1, "-u": 1}, "inconclusive", 0, 2, 0),
    ],
)
def test_it_is_red_exactly_when_the_run_did_not_pass(
    kind, counts, verdict, failures, errors, skipped
):
    receipt = receipt_of(cases(**counts), kind=kind)
    assert receipt.verdict == verdict
    root = parsed(receipt)
    expected = [sum(counts.values()) + 1, failures, errors, skipped]
    tags = ("testcase", "failure", "error", "skipped")
    assert [len(list(root.iter(tag))) for tag in tags] == expected
    assert [int(root.get(key)) for key in ("tests", "failures", "errors", "skipped")] == expected
    for form in ("html", "markdown"):
        assert verdict.upper() in render(load_config(), receipt, form)


@pytest.mark.parametrize("text", MARKUP)
def test_text_stays_text(text):
    root = parsed(filled_with(text))
    assert [e.tag for e in root.iter()] == [e.tag for e in parsed(filled_with("plain")).iter()]
    quoted = list(root.iter("failure"))[-1].text
    assert ("\\x00\\x08\\x1b[31m" if "\x00" in text else text) in quoted
