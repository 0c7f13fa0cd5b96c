"""Ratings from a file or a request."""

from pathlib import Path

import pytest

from swapgate_core.errors import InputError
from tests.support.collecting import JSON, collecting
from tests.support.importing import import_files, stored_feedback


def ratings():
    return sorted((given.response_id, given.name, given.score) for given in stored_feedback())


def test_a_file_as_people_save_it_gives_the_same_ratings():
    clean = "response_id,name,score\nr1,tone,0.5\nr2,thumbs,1\n"
    saved = [
        "\ufeff" + clean.replace("\n", "\r\n"),
        "Ratings, March\n\nResponse ID; Name ;Score;\nr1;tone;0,5;\n;;;\nr2;thumbs;TRUE;\n",
        'response_id, name, score\nr1, "tone", 0.5\nr2, "thumbs", 1\nTotal, , 1.5',
        'sep=\t\nresponseId\tname\tvalue\n r1 \t"tone"\t50%\nr2\tthumbs\t1.0',
        '{"response_id": "r1", "name": "tone", "score": "0.5"}\n'
        '{"response_id": "r2", "name": "thumbs", "score": true}',
    ]
    for number, text in enumerate([clean, *saved]):
        Path(f"votes{number}").write_bytes(text.encode())
    outcome = import_files("feedback", *sorted(Path().glob("votes*")))
    assert (outcome.feedback, outcome.duplicates, outcome.rejected) == (2, 2 * len(saved), 0)
    assert ratings() == [("r1", "tone", 0.5), ("r2", "thumbs", 1)]


def test_a_row_that_is_unclear_is_rejected_with_its_line():
    rows = ['r1,down,"Ask ann@example.com\nfirst"', "", ",1", "r3,3/5", "r4,0,5,x"]
    Path("votes").write_text("\n".join(["response_id,score,comment", *rows]))
    outcome = import_files("feedback", "votes")
    assert [
        (reason.split(".")[0], found.first_place) for reason, found in outcome.reasons.items()
    ] == [
        ("The feedback names no call", "votes:5"),
        ("The score is not a plain number", "votes:6"),
        ("the row has more cells than the header", "votes:7"),
    ]
    given = next(given for given in stored_feedback() if given.response_id == "r1")
    assert (given.label, given.comment[:11]) == ("down", "Ask <EMAIL_")


def test_a_file_without_the_columns_says_which_it_needs():
    Path("votes").write_text("id,stars\n1,5\n")
    with pytest.raises(InputError, match="score and one of response_id and trace_id"):
        import_files("feedback", "votes")


def test_feedback_is_posted_once_and_needs_the_token():
    vote = b'{"response_id": "r1", "name": "thumbs", "score": 0}'
    known = JSON | {"authorization": "Bearer secret"}
    with collecting(token="secret") as at:
        assert at.post(vote, "/v1/feedback", JSON).status_code == 401
        for body in (vote, b"[%b]" % vote):
            assert at.post(body, "/v1/feedback", known).json()["accepted"] == 1
        refused = at.post(b'{"score": 1}', "/v1/feedback", known)
        assert (refused.status_code, "response_id" in refused.text) == (400, True)
    assert ratings() == [("r1", "thumbs", 0)]
