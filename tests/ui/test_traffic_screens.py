"""Looking at traffic in a real browser."""

import pytest
from playwright.sync_api import expect

from swapgate_core.config import load_config
from swapgate_evaluator.cluster.index import open_index
from swapgate_evaluator.draft import build_suite
from swapgate_evaluator.question import question_of
from swapgate_evaluator.suite import approve, open_suite, read_suite
from swapgate_evaluator.ui.app import App
from tests.support.browsing import QUESTION, store_traffic, ticket
from tests.support.collecting import collecting
from tests.support.project import eventually
from tests.support.reviewing import browsing, press, store_calls
from tests.support.stores import event
from tests.support.traffic import export, export_request

PASSAGES = "Returns are accepted within thirty days of delivery, in the original box. " * 9


def test_an_empty_store_says_how_to_begin_and_then_shows_the_first_call(page):
    with browsing(page):
        expect(page.locator(".welcome")).to_contain_text("OTEL_EXPORTER_OTLP_ENDPOINT")
        with collecting() as collector:
            export(collector.grpc, export_request([1, 2]))
            expect(page.get_by_role("figure", name="Calls").locator("b")).to_have_text("2")


def test_figures_are_filtered_and_lead_to_their_calls(page):
    store_traffic()
    with browsing(page):
        figures = page.locator(".charts .figure")
        expect(figures).to_have_text(["63", "$0.60", "3", "200 ms"])
        expect(page.get_by_role("figure", name="Spend")).to_contain_text("3 calls of unknown cost")
        expect(page.get_by_label("By template").locator("tbody tr").first).to_contain_text("Label")
        legend = page.get_by_label("Legend").locator("> span")
        expect(legend).to_contain_text(["Label the ticket", "You look after"])
        expect(page.get_by_role("figure", name="Calls")).to_contain_text("each bar is")
        page.get_by_label("All models").select_option("agent")
        expect(figures).to_have_text(["3", "-", "0", "900 ms"])
        page.go_back()
        expect(figures.first).to_have_text("63")
        page.get_by_role("figure", name="Errors").locator("a:has(.s0)").first.click()
        expect(page.locator("#rows tr")).to_contain_text(["Rate limit reached"] * 3)


def test_calls_are_paged_and_searched_and_a_search_has_a_link(page):
    store_traffic()
    with browsing(page, "/calls"):
        rows = page.locator("#rows a.whole")
        page.get_by_text("Show older calls").click()
        expect(rows).to_have_count(63)
        press(page, "/")
        page.keyboard.type('"41" FROM ZÜRICH')
        expect(rows).to_have_text(['Ticket "41" from Zürich'])
        page.reload()
        expect(rows).to_have_count(1)
        page.get_by_label("Search calls").fill("span-6")
        expect(rows).to_have_text([f"{QUESTION} → yes please"])
        page.get_by_label("Search calls").fill("'%(")
        expect(page.locator("#rows")).to_have_text("No call matches.")


def test_keys_typed_while_a_search_is_being_answered_are_searched_for_too(page):
    store_traffic()
    page.clock.install()
    with browsing(page, "/calls"):
        rows, box, held = page.locator("#rows a.whole"), page.get_by_label("Search calls"), []
        expect(rows.first).to_be_visible()
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 3600)
        page.route("**/api/screen", lambda route: held.append(route), times=1)
        box.fill("Ticket")
        page.clock.run_for(1000)
        eventually(lambda: page.title() and held)  # Playwright calls back only during a call
        box.fill('Ticket "41"')
        held[0].continue_()
        press(page)
        page.clock.run_for(1000)
        expect(rows).to_have_count(1)


def test_a_search_reads_all_the_way_back():
    store_calls([event(n, "A needle" if n % 9000 == 0 else "Hay") for n in range(40_000)])
    app, query, found = App(load_config()), {"q": "a NEEDLE"}, 0
    eventually(lambda: "Overview" in app.screen("calls", {})["html"])
    while query:
        html = app.screen("calls", query)["html"]
        found += html.count("A needle")
        before = html.partition("before=")[2].partition('"')[0].replace("%3A", ":")
        query = before and query | {"before": before}
    assert found == 5


def test_a_conversation_is_read_as_a_whole(page):
    store_traffic()
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with browsing(page, "/call?id=agent-6"):
        page.get_by_text("Whole conversation, 3 calls").click()
        roles = ["settings", "system", "user", "answer", "tool", "answer", "user", "answer"]
        expect(page.locator(".role")).to_have_text([*roles, "feedback"])
        expect(page.locator("[data-role=tool]")).to_contain_text("Result of find_order(")
        expect(page.locator(".call")).to_be_visible()
        expect(page.locator(".gap summary")).to_have_text("1,800 more characters")
        expect(page.locator("[data-role=feedback]")).to_contain_text("thumbs: 1 Quick")
        for text in ("temperature: 0.2", "Tool find_order", "Parameter response_format"):
            expect(page.locator("[data-role=settings]")).to_contain_text(text)
        expect(page.locator(".turn img")).to_have_js_property("naturalWidth", 1)
        expect(page.locator(".attachment")).to_contain_text("not fetched https://example.test/")
    assert all(url.startswith(("http://127.0.0.1:", "data:")) for url in requests)


def test_calls_are_added_to_a_suite(project, page):
    project.write("swapgate.toml", "[draft]\nmedia = true\n")
    store_calls([ticket(number) for number in range(100, 130)])
    build_suite(load_config(draft={"cases": 5}), project.root / "suite.yaml")
    before = {case.id: case for case in approved(project).cases}
    store_traffic()
    open_index(load_config(), relearn=True)
    with browsing(page) as go:
        for call, text in ((ticket(7).id, 'Ticket "7"'), ("agent-4", "delivered")):
            go(f"/call?id={call}")
            page.get_by_role("button", name="Add").click()
            expect(page.locator(".example")).to_contain_text(text)
        go("/call?id=agent-4")
        page.get_by_role("button", name="Add").click()
        expect(page.locator(".problem")).to_contain_text("in that suite already")
    assert read_suite(project.root / "suite.yaml").approval is None
    after = {case.id: case for case in approved(project).cases}
    assert after.keys() - before.keys() == {ticket(7).id, "agent-4"}
    assert all(after[key].request == case.request for key, case in before.items())
    assert after[ticket(7).id].request.messages == ticket(7).messages


def approved(project):
    approve(project.root / "suite.yaml", "tester")
    return open_suite(project.root / "suite.yaml")


@pytest.mark.parametrize(
    ("texts", "title"),
    [
        (["Where is my order?"], "Where is my order?"),
        (["Can I return the blue kettle?", "ok", "yes"], "Can I return the blue kettle? → yes"),
        ([f"{PASSAGES}\n\nQuestion: How long have I?\nAnswer:"], "Question: How long have I?"),
        ([f"Is v1.2 covered?\n\n{PASSAGES}"], "Is v1.2 covered?"),
        ([f"{PASSAGES} How long have I?"], "How long have I?"),
        ([f"{PASSAGES}\nTell me the deadline for returns."], "Tell me the deadline for returns."),
        ([""], ""),
    ],
)
def test_a_request_is_titled_by_its_question(texts, title):
    asked = [{"role": "user", "content": text} for text in texts]
    assert question_of([*asked, {"role": "tool", "content": "{}"}]) == title
