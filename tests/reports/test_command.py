import shutil
from pathlib import Path

import pytest

from swapgate_core.config import load_config
from swapgate_core.errors import InvalidReceiptError, UsageError
from swapgate_evaluator.receipt.verify import read_intact
from swapgate_evaluator.report import check_report_paths
from swapgate_evaluator.report.block import update_block
from tests.support.project import REPOSITORY
from tests.support.receipts import cases, issue
from tests.support.reports import MARKUP, evaluation, filled_with

FIXTURES = REPOSITORY / "tests" / "receipts" / "fixtures"
BEGIN, END = "<!-- swapgate:begin -->\n", "<!-- swapgate:end -->\n"


def test_a_failed_run_is_rendered_with_no_key(project):
    shutil.copy(issue(load_config(), cases(pf=9)).path, "r.json")
    shutil.rmtree(project.data)
    project.run("report", "r.json", "--out", "a/r.HTML", "--out", "r.md", "--out", "r.xml")
    assert Path("a/r.HTML").read_text().lstrip().startswith("<!doctype html>")
    assert project.run("report", "r.json").stdout == Path("r.md").read_text()
    project.run("report", "r.json", "--format", "junit", "--out", "r.txt")
    assert Path("r.txt").read_text() == Path("r.xml").read_text()
    assert not project.data.exists()


def test_a_changed_receipt_is_refused(project):
    text = issue(load_config(), cases(pf=9)).path.read_text()
    project.write("r.json", text.replace("an answer", "another", 1))
    assert "has been changed" in project.run("report", "r.json", "--out", "r.md", code=2).stderr
    assert not Path("r.md").exists()


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("broken/[1-36-8]-*")), ids=lambda p: p.stem)
def test_what_needs_no_key_to_refuse_is_refused(path):
    with pytest.raises(InvalidReceiptError, match=f"step {path.name[0]}"):
        read_intact(path)


def test_the_receipt_is_never_overwritten(project):
    path = evaluation().path
    project.run("report", path, "--format", "html", "--out", path, code=1)
    assert read_intact(path)


@pytest.mark.parametrize("name", ["r.pdf", "report", "folder.html", "file/r.html"])
def test_a_report_that_could_not_be_written_is_refused_early(project, name):
    project.write("folder.html/x", "")
    project.write("file", "")
    check_report_paths([Path("new/folder/r.html"), Path("r.MD")])
    with pytest.raises(UsageError, match=name):
        check_report_paths([Path(name)])


def test_check_fails_until_the_block_is_updated_and_needs_no_history(project):
    evaluation()
    shutil.copy(evaluation().path, "saved.json")
    document = project.write("doc.md", f"Ours\n{BEGIN}{END}Also ours")
    command = ("report", "saved.json", "--update", "doc.md")
    assert "out of date" in project.run(*command, "--check", code=2).stderr
    assert document.read_text() == f"Ours\n{BEGIN}{END}Also ours"
    project.run(*command)
    shutil.rmtree(project.data)
    document.write_text(document.read_text().replace("\n", " \r\n"))
    project.run(*command, "--check")
    document.write_text(document.read_text().replace("4 of 5", "5 of 5"))
    project.run(*command, "--check", code=2)


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize("start", [b"\xef\xbb\xbf", b"caf\xe9\n"])
def test_nothing_outside_the_block_changes(newline, start):
    head, tail = (part.replace(b"\n", newline) for part in (start + BEGIN.encode(), END.encode()))
    document, receipt = Path("doc.md"), filled_with("".join(MARKUP))
    document.write_bytes(head + b"old\n" + tail)
    document.chmod(0o600)
    assert update_block(document, receipt)
    assert not update_block(document, receipt)
    text = document.read_bytes()
    assert (text[: len(head)], text[-len(tail) :]) == (head, tail)
    assert text.count(b"\n") == text.count(newline)
    assert document.stat().st_mode & 0o777 == 0o600


def test_a_block_can_be_named_for_its_suite(project):
    other = f"<!-- swapgate:begin sales -->\ntheirs\n{END}{BEGIN}spare\n{END}"
    document = project.write("doc.md", f"{other}<!--swapgate:begin support-->\n{END}")
    update_block(document, evaluation().receipt)
    assert document.read_text().startswith(f"{other}<!--swapgate:begin support-->\n\n## ")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no block"), (BEGIN, "pairs"), (END + BEGIN, "pairs"), ((BEGIN + END) * 2, "2 blocks")],
)
def test_unclear_markers_are_refused(project, text, cause):
    with pytest.raises(UsageError, match=cause):
        update_block(project.write("doc.md", text), evaluation().receipt)
