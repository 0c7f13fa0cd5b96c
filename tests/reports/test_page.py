from pathlib import Path

import pytest

from swapgate_core.config import load_config
from swapgate_evaluator.report import write_reports
from tests.support.browser import browser, open_page, page  # noqa: F401
from tests.support.receipts import cases
from tests.support.reports import MARKUP, evaluation, filled_with, receipt_of

# ruff: noqa: F811 - a fixture is used by naming it again
TAGS = "[...document.querySelectorAll('*:not(ins, del)')].map(e => e.tagName)"


def show(page, receipt):
    path = Path(f"{receipt.id}.html").absolute()
    write_reports(load_config(), receipt, [path])
    page.goto(path.as_uri())
    return path


def failed_run():
    answers = {"before": {"output": "Refund in 30 days."}, "after": {"output": "Refund in 5 days."}}
    return receipt_of(cases("orders", pf=10, pp=10, **answers) + cases("chat", pp=20))


@pytest.mark.parametrize("kind", ["compare", "eval"])
def test_text_stays_text_and_nothing_is_fetched(page, kind):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    paths = [show(page, filled_with("plain", kind))]
    plain = page.evaluate(TAGS)
    for text in MARKUP:
        paths.append(show(page, filled_with(text, kind)))
        assert page.evaluate(TAGS) == plain
        shown = page.locator(".answer + .answer .text").first.text_content()
        assert shown.startswith("\\x00\\x08\\x1b[31m" if "\x00" in text else text)
    assert requests == [path.as_uri() for path in paths]


def test_the_page_allows_no_script(browser):
    with browser.new_page() as bare:
        path = show(bare, failed_run())
        path.write_bytes(path.read_bytes() + b"<script>document.title = 'ran'</script>")
        bare.reload()
        assert bare.title() == "FAIL: Do not swap from old to new"


def test_answers_stand_side_by_side_with_their_differences_marked(page):
    show(page, failed_run())
    removed, added = page.locator("del").first, page.locator("ins").first
    assert (removed.inner_text(), added.inner_text()) == ("30", "5")
    assert removed.bounding_box()["y"] == added.bounding_box()["y"]


def test_intervals_are_drawn_to_one_scale(page):
    receipt = failed_run()
    show(page, receipt)
    ends = "bars => bars.flatMap(bar => [bar.x1.baseVal.value, bar.x2.baseVal.value])"
    drawn = page.locator(".interval .range").evaluate_all(ends)
    values = [end for t in receipt.templates for end in (t.interval.low, t.interval.high)]
    scale = (drawn[1] - drawn[0]) / (values[1] - values[0])
    assert drawn == pytest.approx([drawn[0] + (v - values[0]) * scale for v in values], abs=1)
    assert scale > 100


def test_the_trend_has_a_dot_for_each_run(page):
    receipt_of(cases(pp=10))
    show(page, failed_run())
    passed, failed = (page.locator(f"#trend circle.{v}").bounding_box() for v in ("pass", "fail"))
    assert passed["x"] < failed["x"]
    assert passed["y"] < failed["y"]


def test_an_eval_has_a_bar_for_each_layer(page):
    show(page, evaluation().receipt)
    bars = page.locator(".score line + line").evaluate_all("l => l.map(e => e.getAttribute('x2'))")
    assert bars == ["100.0%", "50.0%"]
    assert "timeout" in page.locator("#notes").inner_text()


@pytest.mark.parametrize(("scheme", "ink"), [("light", "25, 29, 39"), ("dark", "230, 232, 238")])
def test_it_fits_a_phone(browser, scheme, ink):
    with open_page(browser, viewport={"width": 360, "height": 700}, color_scheme=scheme) as phone:
        for receipt in (failed_run(), failed_run(), evaluation().receipt, filled_with("x" * 300)):
            show(phone, receipt)
            phone.locator("details").evaluate_all("all => all.forEach(d => d.open = true)")
            assert phone.evaluate("document.documentElement.scrollWidth") == 360
        assert phone.evaluate("getComputedStyle(document.body).color") == f"rgb({ink})"


def test_a_large_run_makes_a_small_page(page):
    results = [case for number in range(2000) for case in cases(f"t{number}", pp=4, pf=1)]
    assert show(page, receipt_of(results)).stat().st_size < 1_200_000
    assert page.locator(".interval svg").count() == 2000
    assert "60 of 2,000" in page.locator(".examples h2").inner_text()


def test_what_matters_in_an_unfinished_run_is_in_view(page):
    after = {"score": 0.68, "reasons": ["names no deadline"], "output": "word " * 900 + "THE END"}
    results = [case for n in range(50) for case in cases(f"t{n}", pp=2)]
    results += cases("t0", pf=1, after=after) + cases("unreached", uu=99)
    shares = {"unreached": 0.5} | {f"t{n}": 0.01 for n in range(50)}
    show(page, receipt_of(results, shares=shares, stopped="The budget ran out."))
    figures = page.locator(".tiles .figure").all_inner_texts()
    assert (figures[0], figures[-1]) == ("99.0%", "50.0%")
    assert "99 undecided" in page.locator("#templates tbody tr").first.inner_text()
    assert "--resume" in page.locator(".next").inner_text()
    case = page.locator(".case").first.inner_text()
    for words in ("names no deadline", "a score of 0.68 out of 1", "not shown]", "THE END"):
        assert words in case


def test_an_undecided_case_is_not_said_to_be_decided_by_anything(page):
    results = cases(pp=5, pf=1, pr=1)
    for case in results:
        case.decided_by = "recording"
    show(page, receipt_of(results))
    notes = page.locator(".case > .note").all_text_contents()
    assert ["decided by" in note for note in notes] == [True, False]
