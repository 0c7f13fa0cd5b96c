import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swapgate_daemon.decode import framing
from swapgate_daemon.decode.framing import START, Kind, read_pieces

A, B = {"a": ['}"{\\', {"n": []}]}, {"b": {"c": "[\n"}}
LINE_A, LINE_B = json.dumps(A), json.dumps(B)


def frames_of(data):
    return [frame for piece in read_pieces(io.BytesIO(data).read) for frame in piece.frames]


def objects(data):
    return [json.loads(f.data) for f in frames_of(data) if f.kind is Kind.RECORD]


LAYOUTS = {
    "lines": f"{LINE_A}\n{LINE_B}\n",
    "no final newline": f"{LINE_A}\n{LINE_B}",
    "blank lines": f"\n\n{LINE_A}\n \n\t{LINE_B}\n\n",
    "concatenated": LINE_A + LINE_B,
    "concatenated with marks": f"\ufeff{LINE_A}\n\ufeff{LINE_B}",
    "array": json.dumps([A, B]),
    "array with scalars": json.dumps([1, A, None, "x", B, 2]),
    "pretty array": json.dumps([A, B], indent=2),
    "array on each line": f"[{LINE_A}]\n[{LINE_B}]\n",
    "pretty among logs": f'[INFO] "x {{\n{json.dumps(A, indent=4)}\nup\n{json.dumps(B, indent=1)}',
    "tabs": json.dumps(A, indent="\t") + json.dumps(B, indent="\t"),
    "hole": f"\0\0\0{LINE_A}\n{LINE_B}\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_layout_gives_the_same_records(layout, newline):
    assert objects(LAYOUTS[layout].replace("\n", newline).encode("utf-8-sig")) == [A, B]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_record_cut_anywhere_does_not_cost_the_next(indent):
    whole = json.dumps(A, indent=indent)
    for length in range(1, len(whole)):
        broken, following = frames_of(f"{whole[:length]}\n{json.dumps(B, indent=indent)}".encode())
        assert broken.data == whole[:length].rstrip().encode()
        assert json.loads(following.data) == B


@pytest.mark.parametrize("half", ['{"b": "some wo', '{"b": 12', '{"b": {"b": "x"}, "c'])
def test_a_record_appended_to_a_half_written_line_is_found(half):
    frames = frames_of(f"{half}{LINE_B}\n{LINE_A}\n".encode())
    assert [frame.data.decode() for frame in frames] == [half, LINE_B, LINE_A]


def test_frames_know_their_line():
    data = f"x\n\n{json.dumps(B, indent=1)}\n{LINE_A}\n".encode()
    assert [frame.line for frame in frames_of(data)] == [1, 3, 8]


def test_identical_records_get_different_marks():
    assert len({frame.mark for frame in frames_of(b"{}\n{}\n{}")}) == 3


@pytest.mark.parametrize("ending", ['"}', ""])
def test_a_record_over_the_limit_is_passed_over(monkeypatch, ending):
    monkeypatch.setattr(framing, "MAX_RECORD_BYTES", 1000)
    monkeypatch.setattr(framing, "READ_BYTES", 100)
    frames = frames_of(f'{LINE_A}\n{{"a": "{"x" * 5000}{ending}\n{LINE_B}\n'.encode())
    assert [(f.kind, f.line) for f in frames] == [
        (Kind.RECORD, 1),
        (Kind.OVERSIZE, 2),
        (Kind.RECORD, 3),
    ]


SCRAPS = st.sampled_from([*LAYOUTS.values(), *'{}[]",\\\n\r x', "\n  {", '{\n"', '{"a": "'])


@given(st.lists(SCRAPS, max_size=12), st.integers(1, 9))
def test_a_growing_file_gives_the_frames_of_the_finished_one(scraps, step):
    data = "".join(scraps).encode()
    frames, at = [], START
    for size in [*range(0, len(data), step), None]:
        rest = io.BytesIO(data[at.offset : size])
        for piece in read_pieces(rest.read, at, final=size is None):
            frames += piece.frames
            at = piece.end
    assert frames == frames_of(data)
