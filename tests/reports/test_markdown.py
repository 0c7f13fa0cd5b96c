import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from swapgate_core.config import load_config
from swapgate_core.history.ledger import ledger_path
from swapgate_evaluator.receipt.issue import recording
from swapgate_evaluator.report import markdown, render
from tests.support.receipts import cases, suite
from tests.support.reports import MARKUP, evaluation, filled_with, receipt_of, rendered

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def structure(text):
    """Its blocks, once it is shown that no prose holds anything that a host would act on."""
    text = re.sub(r"<!-- swapgate markdown [\w =]+ -->\n\Z", "", text)
    assert "<!--" not in text
    blocks = PARSER.parse(text)
    for inline in (child for block in blocks for child in block.children or ()):
        assert inline.type in ("text", "code_inline", "strong_open", "strong_close")
        if inline.type == "text":
            assert not re.search(r"[@#<&\[*_~`\\]|://|www\.\w|GH-\d|:[a-z]+:|\$\D", inline.content)
    return [(block.type, block.content if block.type == "html_block" else "") for block in blocks]


def of_text(text, kind="compare"):
    return markdown.render(filled_with(text, kind))


@pytest.mark.parametrize("kind", ["compare", "eval"])
@pytest.mark.parametrize("text", MARKUP)
def test_text_adds_no_markup(text, kind):
    assert structure(of_text(text, kind)) == structure(of_text("plain", kind))


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([*"`|\\*_[]()<>!#@&-+.:$\n\r a1", "www.", "```"]), min_size=1))
def test_no_mix_of_punctuation_adds_markup(parts):
    found = structure(markdown.render(filled_with("".join(parts))))
    assert found == structure(markdown.render(filled_with("plain")))


def test_a_failed_run_says_why_and_shows_both_answers():
    broken = cases("orders", pf=10, before={"output": "42"}, after={"output": "forty-two"})
    text = rendered(
        "markdown", broken + cases("chat", pp=10), shares={"orders": 0.25, "chat": 0.75}
    )
    assert text.startswith("## ❌ FAIL: Do not swap from old to new\n")
    assert "| The orders prompt | 25.0% | 10 | 10 (fails the gate) | 100.0% | 0.0% | -100.0" in text
    assert "- 42\n+ forty-two\n" in text
    assert "stand for 100.0% of the recorded calls" in text


@pytest.mark.parametrize("filler", ["word ", "😀", "\x01", "`", "\n"])
def test_it_fits_a_comment(filler):
    long = filler * 3000
    after = {"output": long, "reasons": [long]}
    results = [
        case
        for number in range(40)
        for case in cases(f"{number}{long[:200]}", pf=1, ff=1, after=after)
    ]
    text = rendered("markdown", results)
    assert len(text.encode()) < 65_536
    assert "15 more rows" in text
    assert structure(text)[-1] == ("html_block", "</details>\n")


def test_a_large_template_does_not_hide_a_small_one_or_a_must_pass_case():
    results = cases("big", pf=200) + cases("small", pf=1) + cases("vital", must_pass=True, pf=1)
    shown = re.findall(r"\*\*Case (\S+)", rendered("markdown", results))
    assert shown[:3] == ["vital-pf-0", "big-pf-0**", "small-pf-0**"]


def test_an_eval_counts_repeats_as_executions_only():
    text = render(load_config(), evaluation().receipt, "markdown")
    for line in (
        "| Executions | 7 (including 2 repeats) |",
        "| Passed | 4 of 5 (single 3 of 3, swarm 1 of 2) |",
        "| Average score | 0.66 |",
        "| Spend | $1.25 (of a $5.00 cap) |",
        "| Agent model | new |",
        "| Judge model | none |",
        "| sales | 5 | 3 of 3 | ██████████ | 0.90 |",
        "| research | 2 | 1 of 2 | █████░░░░░ | 0.30 |",
        '- 1 task ended with the status "timeout"',
        "- 1 flaky task both passed and failed",
    ):
        assert line in text


def test_the_trend_has_this_candidates_earlier_runs():
    config = load_config()
    first = receipt_of(cases(pp=10))
    receipt_of(cases(pf=10), candidate="another")
    with pytest.raises(KeyboardInterrupt), recording(config, suite(), "new"):
        raise KeyboardInterrupt
    second = receipt_of(cases(pp=7, pf=3))
    receipt_of(cases(pp=10))
    rows = re.findall(r"UTC \| (\w+) \| \S+ \| (\S+) \|", render(config, second, "markdown"))
    assert rows == [("pass", "100.0%"), ("unfinished", "-"), ("fail", "70.0%")]
    assert "Trend" not in render(config, first, "markdown")
    ledger_path(config.data).write_text("damaged")
    assert "Trend" not in render(config, second, "markdown")
