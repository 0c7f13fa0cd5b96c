"""Editing a suite, and keeping both a reviewer's work and anybody else's."""

import pytest

from swapgate_core.errors import InputError, SuiteError
from swapgate_evaluator.review.files import is_receipt
from swapgate_evaluator.review.suite_editor import Place, SuiteEditor
from swapgate_evaluator.review.suite_view import Cursor
from swapgate_evaluator.suite import approve, open_suite, read_suite
from tests.support.project import eventually
from tests.support.reviewing import cluster, write


def at(editor, index=1):
    return Place(revision=editor.status()["revision"], cluster=index)


def rename(path):
    path.write_text(text := path.read_text().replace("name: support", "name: theirs"))
    return text


def test_a_check_is_measured_as_it_is_tried_and_as_it_is_kept(project):
    editor = SuiteEditor(path := write(project))
    tried = editor.try_check(at(editor, 0), {"check": "contains", "text": "ing"})
    assert (tried["applies"], tried["measured"]["recorded_pass"]) == (3, 0.667)
    assert not editor.status()["unsaved"]
    assert editor.view(Cursor())["totals"]["weak"] == 1
    assert editor.put_check(at(editor, 0), {"check": "label"})["totals"]["weak"] == 0
    assert editor.drop(at(editor), "check", 0)["cluster"]["weak"]
    editor.close()
    chat, routing = read_suite(path).clusters
    assert (chat.checks[1].measured.faults_caught, routing.checks) == (1, [])


def test_a_bad_check_changes_nothing(project):
    editor = SuiteEditor(write(project))
    with pytest.raises(InputError, match=r"^Pattern: "):
        editor.put_check(at(editor), {"check": "regex", "pattern": "("})
    assert not editor.status()["can_undo"]


def test_edits_save_themselves_and_undoing_them_restores_the_approved_file(project):
    approve(path := write(project), "tester")
    before, editor = path.read_bytes(), SuiteEditor(path)
    assert editor.status()["approved_by"] == "tester"
    editor.drop(at(editor), "case", 0)
    editor.drop(at(editor, 0), "cluster")
    eventually(lambda: len(read_suite(path).clusters) == 1)
    assert read_suite(path).approval is editor.status()["approved_by"] is None
    editor.undo(2)
    editor.undo(3)
    editor.close()
    assert path.read_bytes() == before


def test_one_case_can_be_spared_from_its_clusters_mark(project):
    editor = SuiteEditor(path := write(project))
    editor.toggle_must_pass(at(editor))
    editor.toggle_must_pass(at(editor), 1)
    editor.approve(2, "tester")
    assert [c.id for c in open_suite(path).cases if c.must_pass] == ["routing-0", "routing-2"]


@pytest.mark.parametrize("mark", ["#", "##", "###"])
def test_comments_outlive_edits_even_of_what_they_describe(project, mark):
    path = write(project)
    text = path.read_text().replace("  - id: chat\n", f"  {mark} on chat\n  - id: chat\n")
    path.write_text(text.replace("id: routing-1", f"id: routing-1  {mark} on a case"))
    editor = SuiteEditor(path)
    editor.drop(at(editor), "case", 1)
    editor.approve(1, "tester")
    assert f"{mark} on chat\n  - id: chat" in path.read_text()
    assert f"{mark} on a case" in path.read_text()
    assert path.read_text().count("of calls") == 2


def test_generated_comments_are_not_doubled_after_an_edit_to_the_file(project):
    path = write(project)
    path.write_text(path.read_text().replace("share: 0.2", "share: 0.1"))
    editor = SuiteEditor(path)
    editor.toggle_must_pass(at(editor))
    editor.close()
    assert (path.read_text().count("of calls"), path.read_text().count("It covers")) == (2, 1)


def test_a_file_changed_on_disk_is_neither_edited_nor_approved_until_it_is_loaded(project):
    editor = SuiteEditor(path := write(project))
    theirs = rename(path)
    for action in (lambda: editor.drop(at(editor), "cluster"), lambda: editor.approve(0, "tester")):
        with pytest.raises(SuiteError, match="changed on disk"):
            action()
    assert path.read_text() == theirs
    assert editor.reload(Cursor())["name"] == "theirs"
    editor.approve(1, "tester")
    assert open_suite(path).name == "theirs"


def test_edits_that_a_change_on_disk_overtakes_go_to_a_private_copy(project):
    (path := write(project)).chmod(0o600)
    editor = SuiteEditor(path)
    theirs = rename(path)
    editor.document.replace(editor.document.suite.model_copy(update={"name": "ours"}))
    with pytest.raises(SuiteError, match="changed on disk"):
        editor.document.approve("tester")
    editor.close()
    [copy] = editor.copies
    assert (path.read_text(), read_suite(copy).name) == (theirs, "ours")
    assert copy.stat().st_mode & 0o777 == 0o600


def test_an_approval_is_of_the_text_that_was_seen(project):
    editor = SuiteEditor(path := write(project))
    theirs = rename(path)
    with pytest.raises(SuiteError, match="changed on disk"):
        editor.document.approve("tester")
    assert path.read_text() == theirs


def test_a_stale_tab_can_neither_edit_nor_approve(project):
    editor = SuiteEditor(write(project))
    editor.drop(stale := at(editor, 0), "cluster")
    for action in (lambda: editor.drop(stale, "cluster"), lambda: editor.approve(0, "tester")):
        with pytest.raises(SuiteError, match="another tab"):
            action()
    editor.close()


def test_only_a_page_of_clusters_and_of_cases_is_sent(project):
    small = [cluster(f"c{number}", number / 10_000, 1) for number in range(60)]
    editor = SuiteEditor(write(project, *small, cluster("large", 0.5, 100)))
    first = editor.view(Cursor(case=50))
    assert [row["name"] for row in first["clusters"]["rows"][:2]] == ["large", "c59"]
    assert [row["at"] for row in first["cluster"]["cases"]["rows"]] == [*range(48, 56)]
    assert [row["at"] for row in editor.view(Cursor(rank=99))["clusters"]["rows"]] == [
        *range(50, 61)
    ]
    assert editor.view(Cursor(search="C5"))["clusters"]["total"] == 11
    assert editor.view(Cursor(search="none"))["cluster"] is None


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("suite.json", '{"version": 1, "clusters": []}', False),
        ("suite.yaml", "version: 1", False),
        ("latest", '\ufeff{"version": 1, "cases": []}', True),
        ("cut.json", '{"version": 1, "cas', True),
    ],
)
def test_a_receipt_is_told_from_a_suite(project, name, text, expected):
    assert is_receipt(project.write(name, text)) == expected


def test_a_copy_of_the_edits_does_not_bring_erased_cases_back(project):
    editor = SuiteEditor(path := write(project))
    editor.toggle_must_pass(at(editor))
    editor.save()
    path.write_text(path.read_text() + "erased: {chat-1: 'sha256:0'}\n")
    editor.close()
    [copy] = editor.copies
    assert [case.id for case in read_suite(copy).clusters[0].cases] == ["chat-0", "chat-2"]
