import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swapgate_evaluator.report.diff import answer_text, differences
from tests.support.receipts import result


def marked(pieces):
    return [text for kind, text in pieces if kind == "changed"]


@pytest.mark.parametrize(
    ("before", "after", "removed", "added"),
    [
        ("Refund in 30 days.", "Refund in 35 days.", ["30"], ["35"]),
        ('{"a": 1}', 'Sure! {"a": 1}', [], ["Sure! "]),
        ("the red fox ran", "the grey wolf ran", ["red fox"], ["grey wolf"]),
        ("退款需要三天时间", "退款需要五天时间", ["三"], ["五"]),
        ("पैसे कल मिलेंगे", "पैसे कल मिलेगा", ["मिलेंगे"], ["मिलेगा"]),
        ("same", "same", [], []),
        ("", "new", [], ["new"]),
    ],
)
def test_whole_words_are_marked(before, after, removed, added):
    assert list(map(marked, differences(before, after, 1000))) == [removed, added]


@given(st.text("ab \n.é三", max_size=60), st.text("ab \n.é三", max_size=60))
def test_short_answers_are_shown_whole(before, after):
    old, new = differences(before, after, 1000)
    assert ["".join(text for _, text in side) for side in (old, new)] == [before, after]
    assert [p for p in old if p.kind == "same"] == [p for p in new if p.kind == "same"]


def test_changes_deep_in_a_long_answer_are_found():
    words = [f"w{number}" for number in range(20_000)]
    changed = [*words[:9000], "one", *words[9000:10_000], "two", *words[10_001:]]
    old, new = differences(" ".join(words), " ".join(changed), 2500)
    assert (marked(old), marked(new)) == (["w10000"], ["one ", "two"])
    assert new[-2].text.endswith("characters not shown] ")
    assert new[-1].text.endswith("w19999")


@pytest.mark.parametrize("alphabet", ["ab ", "a", "abcdefgh   ."])
def test_what_is_shown_of_long_answers_is_bounded(alphabet):
    before, after = ("".join(random.Random(n).choices(alphabet, k=100_000)) for n in (1, 2))
    for side in differences(before, after + "!", 2500):
        assert len(side) < 130
        assert sum(len(text) for _, text in side) < 3200


def test_tool_calls_differ_only_by_name_and_values():
    def text(call_id, arguments):
        call = {"id": call_id, "function": {"name": "find", "arguments": arguments}}
        return answer_text(result("p", output=None, tool_calls=[call]))

    assert text("1", '{"b":2,"a":"é"}') == text("2", {"a": "é", "b": 2})
    assert text("1", '{"a": ') == 'find({"a": )'
    assert text("1", '"\\ud800"').encode()
