"""Which recorded answers may be references."""

import base64

import pytest

from swapgate_core.errors import UsageError
from swapgate_evaluator.suite import approve, open_suite
from tests.draft.test_conversations import turn
from tests.support.drafting import cases_of, draft
from tests.support.traffic import START, logged_call

BAD = "the answer got bad feedback"


def items(numbers, **fields):
    return [logged_call(n, f"Item {n}", system="Say ok.") | fields for n in numbers]


def asked(suite):
    return sorted(int(case.request.messages[-1]["content"][5:]) for case in cases_of(suite))


def rate(project, *ratings):
    project.capture(ratings, source="feedback")


def test_bad_feedback_is_read_on_its_own_scale(project):
    project.capture([*items(range(10)), *items([0], id="again")])
    scores = [("thumbs", 0), ("thumbs", 1), ("stars", 2), ("stars", 5), ("stars", 3)]
    scores += [("hallucination", 1), ("hallucination", 0), ("vote", -1)]
    rate(
        project,
        *({"response_id": f"call-{n}", "name": k, "score": v} for n, (k, v) in enumerate(scores)),
    )
    suite = draft(project)
    assert asked(suite) == [1, 3, 4, 6, 8, 9]
    assert suite.traffic.left_out == {BAD: 5}
    own_rule = draft(project, bad_feedback="name = 'stars' and score < 4")
    assert asked(own_rule) == [0, 1, 3, 5, 6, 7, 8, 9]
    with pytest.raises(UsageError, match="bad_feedback"):
        draft(project, bad_feedback="rating < 4")


def test_bad_feedback_takes_the_whole_turn(project):
    project.capture(turn(1) + turn(2))
    rate(project, {"response_id": "1-2", "name": "thumbs", "score": 0})
    suite = draft(project)
    assert [case.request.messages[1]["content"] for case in cases_of(suite)] == [
        "Where is order 2?"
    ]
    assert suite.traffic.left_out == {BAD: 3}


def ended(records, reason):
    for record in records:
        record["response"]["choices"][0]["finish_reason"] = reason
    return records


def test_an_unfinished_answer_is_no_reference_unless_the_limit_is_meant(project):
    filtered, cut = ended(items([5]), "content_filter"), ended(items([6]), "length")
    project.capture(items(range(5)) + filtered + cut)
    assert asked(draft(project)) == [0, 1, 2, 3, 4]
    assert asked(draft(project, where="finish_reason = 'length'")) == [6]


def test_a_candidates_answers_are_not_mixed_in_unasked(project):
    replays = [
        r | {"id": f"{r['id']}-{k}", "startTime": START + 99}
        for k in range(3)
        for r in items(range(8), model="new")
    ]
    project.capture(items(range(8)) + replays + items([8, 9], model="new"))
    suite = draft(project)
    assert (asked(suite), suite.recorded_by) == (list(range(8)), ["production"])
    assert suite.traffic.left_out == {"answered by new; add --model": 26}
    assert "answers are by production." in " ".join(
        (project.root / "suite.yaml").read_text().replace("##", "").split()
    )
    assert draft(project, models=["new"]).recorded_by == ["new"]
    assert asked(draft(project, models=["all"])) == list(range(10))


def attached(n, mime, data):
    url = f"data:{mime};base64,{base64.b64encode(data).decode()}"
    part = {"type": "file", "file": {"file_data": url}}
    return logged_call(n, [{"type": "text", "text": f"Item {n}"}, part], system="Say ok.")


def test_what_cannot_be_read_stays_out_unless_asked(project):
    project.capture([*items(range(3)), attached(3, "application/pdf", b"%PDF-1.7\x00\xff")])
    said = project.run("build-evals", "--out", "suite.yaml").stdout
    assert "1 (has images, audio or PDFs; add --media)" in " ".join(said.split())
    assert len(cases_of(draft(project, media=True))) == 4


def test_todays_rules_reach_old_rows_and_text_files(project):
    records = [
        attached(0, "text/csv", b"ada@example.org,1"),
        *turn(1, question="I am bo@example.org"),
    ]
    project.capture(records, "--redact", "none")
    assert "bo@example.org" in repr(cases_of(draft(project)))
    project.write("swapgate.toml", '[redaction]\nprofile = "default"')
    suite = draft(project)
    [filed] = [case for case in cases_of(suite) if not case.later_steps]
    url = filed.request.messages[-1]["content"][1]["file"]["file_data"]
    assert base64.b64decode(url.partition(",")[2]).startswith(b"<EMAIL")
    assert "@example" not in (project.root / "suite.yaml").read_text()
    assert suite.coverage == 1


def test_a_strict_draft_uses_the_model_or_refuses(project):
    project.write("swapgate.toml", '[redaction]\nner_model = "./absent"')
    project.capture(items(range(3)), "--redact", "dpdp-strict")
    assert "--no-ner" in project.run("build-evals", "--out", "suite.yaml", code=1).stderr
    assert not (project.root / "suite.yaml").exists()
    project.run("build-evals", "--out", "suite.yaml", "--no-ner")


def test_monthly_calls_follow_the_recorded_rate_despite_a_wrong_clock(project):
    times = [0, *(START + n * 3600 for n in range(239))]
    records = items(range(240))
    project.capture(
        [r | {"startTime": t + 1, "endTime": t + 2} for r, t in zip(records, times, strict=True)]
    )
    draft(project, cases=5)
    approve(project.root / "suite.yaml", "Ana")
    [template] = open_suite(project.root / "suite.yaml").templates.values()
    assert template.monthly_calls == pytest.approx(720, rel=0.02)
