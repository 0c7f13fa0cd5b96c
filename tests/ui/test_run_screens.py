"""Drafting, starting runs and reading them in a real browser."""

import itertools
import threading

import pytest
from playwright.sync_api import expect

from swapgate_core.config import load_config
from swapgate_evaluator.receipt.erase import erase_cases
from tests.support.browsing import ticket
from tests.support.models import model_server
from tests.support.receipts import cases, issue
from tests.support.reviewing import LABELS, browsing, press, store_calls, write
from tests.support.swaps import TICKETS, label, open_team, tickets, wrong


def configure(project, url):
    model = f'base_url = "{url}"\ninput_price = 1\noutput_price = 1\n'
    project.write("swapgate.toml", f"[models.old]\n{model}[models.new]\n{model}")


def start_dry_run(page, candidate="new"):
    page.get_by_label("Baseline").first.fill("old")
    page.get_by_label("Candidates").first.fill(candidate)
    page.get_by_role("button", name="Start the dry run").click()


def test_from_traffic_to_a_report(project, page):
    asked = []

    def answer(body):
        asked.append(body["model"])
        return LABELS[int(body["messages"][-1]["content"].split('"')[1]) % 3]

    store_calls([ticket(number) for number in range(1, 20)])
    with model_server(answer) as url:
        configure(project, url)
        with browsing(page, "/suites"):
            page.get_by_label("File").fill("support")
            page.get_by_role("button", name="Draft").click()
            page.get_by_text("Review the suite").click()
            page.get_by_role("button", name="Approve").click()
            page.get_by_label("Your name").fill("tester")
            press(page, "Enter")
            page.get_by_text("Start a run").click()
            start_dry_run(page)
            page.get_by_role("button", name="Start the run").wait_for()  # so it is drawn no more
            expect(page.locator(".output")).to_contain_text("Estimated cost")
            assert not asked
            page.set_viewport_size({"width": 390, "height": 800})
            table = page.locator(".output .scroll")
            lines = table.evaluate(
                "t => t.clientHeight / parseFloat(getComputedStyle(t).lineHeight)"
            )
            assert round(lines) == len(table.inner_text().splitlines())
            flags = "flags => flags.map((flag) => flag.getClientRects().length)"
            assert page.locator(".flag").evaluate_all(flags) == [1] * 4
            page.get_by_role("button", name="Start the run").dblclick()
            page.get_by_text("Open the report").click()
            expect(page.locator("#verdict .badge")).to_have_text("PASS")
            expect(page.get_by_text("Signed with this data folder's keys")).to_be_visible()
            page.get_by_role("link", name="Cases", exact=True).click()
            press(page)  # the report has such links too
            page.locator("a.whole").first.click()
            expect(page.locator("[data-role=system]")).to_contain_text("Label the ticket")
    assert asked.count("new") == 19


def test_a_run_shows_its_progress_and_is_stopped_and_resumed(project, page):
    go_on, calls = threading.Event(), itertools.count()

    def answer(body):
        assert next(calls) < 40 or go_on.wait(60)
        return "ok"

    tasks = (f"- {{id: t{n}, description: Question {n}, keywords: [ok]}}\n" for n in range(80))
    project.write("tasks.yaml", "tasks:\n" + "".join(tasks))
    with model_server(answer) as url:
        configure(project, url)
        with browsing(page, "/new-run"):
            start_dry_run(page, "no such model")
            expect(page.get_by_role("heading", level=2)).to_have_text("It did not finish")
            page.get_by_text("Change it").click()
            expect(page.get_by_label("Candidates").first).to_have_value("no such model")
            start_dry_run(page)
            page.get_by_role("button", name="Start the run").click()
            expect(page.locator("progress[max]")).to_be_visible()
            page.get_by_role("button", name="Stop").click()
            expect(page.get_by_role("heading", level=2)).to_contain_text("Stopp")  # -ing or -ed
            go_on.set()
            page.get_by_text("Open the report").click()
            expect(page.locator("#templates")).to_contain_text("That allows for")
            assert "not-made" not in page.locator("main").text_content()
            expect(page.locator(".examples")).to_have_count(0)
            page.go_back()
            page.get_by_role("button", name="Resume").click()
            expect(page.get_by_role("heading", level=2)).to_have_text("Finished PASS")
            expect(page.locator(".output")).to_contain_text("PASS")


def test_every_case_of_a_run_is_searched_and_read_whole(page):
    long = {"output": "Fine. " * 5000 + "But here it breaks." + " Fine." * 5000}
    run = issue(load_config(), cases(pp=70) + cases("chat", pf=1, after=long)).receipt.id
    with browsing(page, f"/cases?run={run}"):
        rows = page.locator(".list tbody tr")
        expect(rows.first).to_contain_text("is not a JSON object")
        page.get_by_role("link", name="Next").click()
        expect(rows).to_have_count(21)
        page.get_by_label("Search cases").fill("HERE IT BREAKS")
        expect(rows).to_have_count(1)
        rows.click()
        expect(page.locator(".answer .text").last).to_have_text(long["output"])


def test_one_run_is_set_against_another_and_trends_keep_baselines_apart(page):
    config, results = load_config(), cases(pp=20)
    issue(config, results)
    issue(config, results, baseline="other")
    results[3].candidate = cases(pf=1)[0].candidate
    issue(config, results)
    with browsing(page, "/runs"):
        expect(page.locator(".plot circle:not(.plain)")).to_have_count(2)
        page.get_by_role("link", name="old → new").first.click()
        expect(page.locator("#trend h2")).to_have_text("Pass rate over 2 runs")
        page.get_by_label("Compare with another run").select_option(index=2)
        expect(page.locator("main")).to_contain_text("1 stopped passing and 0 began to pass")
        expect(page.locator(".case summary")).to_have_text("Worse Question 3")


def test_a_run_that_could_not_tell_has_no_height_in_a_trend(page):
    for results in (cases(pp=5, uu=15), cases(pp=20)):
        issue(load_config(), results)
    with browsing(page, "/runs"):
        expect(page.locator(".plot line.inconclusive")).to_have_count(1)
        expect(page.locator(".plot circle:not(.plain)")).to_have_count(1)
        expect(page.locator("main")).to_contain_text("An upright line is a run that did not")


def test_a_changed_receipt_is_flagged_and_erased_text_is_gone_at_once(page):
    receipt, path = issue(load_config(), cases(pp=5, pf=2))
    with browsing(page, f"/case?run={receipt.id}&id=orders-pf-1") as go:
        expect(page.locator("h1")).to_have_text("Question 1")
        erase_cases(path, lambda case: case["id"] == "orders-pf-1")
        page.reload()
        expect(page.locator("h1")).to_have_text("An erased case")
        expect(page.get_by_text("Signed with")).to_be_visible()
        go(f"/review?run={receipt.id}")
        expect(page.locator("#tools")).to_contain_text("0 of 1 ruled")
        path.write_text(path.read_text().replace("an answer", "another"))
        go(f"/run?id={receipt.id}")
        expect(page.get_by_role("alert").last).to_contain_text("Do not trust what follows")
        go("/run?id=../keys/signing")
        expect(page.locator("main")).to_contain_text("There is no such run")


def test_a_new_prompt_is_tried_on_the_baseline_and_a_repair_makes_a_plan(project, page):
    project.write("old.txt", TICKETS)
    project.write("new.txt", "Name the queue for a ticket of {shop}.")
    with open_team(project) as team:
        team.approve(tickets(20))
        with browsing(page, "/new-run"):
            page.get_by_text("Change the prompt").click()
            page.get_by_label("Today's prompt").fill("old.txt")
            page.get_by_label("New prompt").fill("new.txt")
            page.get_by_label("Repair").check()
            start_dry_run(page)
            page.get_by_role("button", name="Start the run").wait_for()
            expect(page.locator("main code")).to_contain_text("plan --suite")
            expect(page.locator("main code")).to_contain_text("--repair")
            page.get_by_text("Change it").click()
            expect(page.get_by_label("New prompt")).to_have_value("new.txt")
            expect(page.get_by_label("Repair")).to_be_checked()
            page.get_by_label("Repair").uncheck()
            start_dry_run(page, "")
            page.get_by_role("button", name="Start the run").click()
            page.get_by_text("Open the report").click()
            expect(page.locator("h1")).to_contain_text("to new.txt on old")
    sent = {request["messages"][0]["content"] for request in team.requests}
    assert "Name the queue for a ticket of Shop1." in sent


@pytest.mark.parametrize("file", [".env", "../outside.txt", "link.txt", "missing.txt"])
def test_a_hidden_file_or_one_from_elsewhere_is_not_sent_as_a_prompt(
    project, page, file, monkeypatch
):
    outside = project.write("outside.txt", "private")
    (inner := project.root / "inner").mkdir()
    write(project).rename(inner / "suite.yaml")
    (inner / ".env").write_text("private")
    (inner / "link.txt").symlink_to(outside)
    monkeypatch.chdir(inner)
    with browsing(page, f"/new-run?old=suite.yaml&new={file}"):
        start_dry_run(page)
        expect(page.locator(".problem")).to_contain_text(f"There is no prompt file {file}")


def test_a_cell_of_a_plan_leads_to_that_model_s_answers_beside_the_baseline_s(project, page):
    with open_team(project) as team:
        team.approve(tickets(70))
        team.models["tiny"] = wrong(one_in=2)
        plan = team.plan("tiny", "small")
    with browsing(page, f"/run?id={plan.id}"):
        page.locator(".routes a.fail").click()
        page.locator("tr:has(.tag.fail) a.whole").first.click()
        expect(page.locator(".byline")).to_be_visible()
        number = int(page.locator("h1").inner_text().split()[1].rstrip(":"))
        answers = page.locator(".card:has(.answer.fail) .answer .text")
        expect(answers).to_have_text([label(number), label(number + 1)])
