"""A value that is found once is hidden throughout its record, and in no other."""

import base64
import json
import random

import pytest

from swapgate_core.chat import tool_call
from swapgate_core.event import TraceEvent
from swapgate_core.redaction import PSEUDONYM
from swapgate_core.redaction.kinds import Part, part_of
from swapgate_core.redaction.media import media_kinds
from swapgate_core.redaction.names import likely_names
from swapgate_core.tables import from_table, to_table
from tests.support.redaction import custom, expected, kinds, raw, redactor


def stored(*events):
    table = redactor().table(to_table(TraceEvent, events))
    table.validate(full=True)
    return from_table(TraceEvent, table)


def event(asked, output=None, system="Be brief.", **more):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": asked}]
    return TraceEvent(id="1", source="otlp", messages=messages, output=output, **more)


def data_url(content, mime="text/csv"):
    return f"data:{mime};base64,{base64.b64encode(content).decode()}"


def attached(url):
    return [{"type": "file", "file": {"file_data": url}}]


@pytest.mark.parametrize(
    "sample",
    [
        '{"last_name": "«NAME Wieczorek»", "note": "«NAME Wieczorek» asked, not Wieczorekowa"}',
        "Name: «NAME Will Stone». «NAME STONE» will throw a stone. Ask «NAME will stone».",
        "Ask «NAME José». My name is «NAME José García»",
        "passport no. «PASSPORT C01X00T47». Is «PASSPORT C01X00T47» still valid?",
        '{"user_id": "«USER 48213»", "q": "Find «USER 48213», not 148213 or 48213.5"}',
        "password: «SECRET admin»\nLog in as admin",
    ],
)
def test_other_mentions_go_too(sample):
    assert kinds(redactor().text(raw(sample))) == expected(sample)


def test_the_parts_of_a_name_keep_one_identity_across_the_columns():
    arguments = {"first_name": "Ingrid", "note": "for Halvorsen"}
    call = event(
        "My name is Ingrid Halvorsen", "Hi Ingrid!", tool_calls=[tool_call("c", "f", arguments)]
    )
    [clean] = stored(call)
    whole = PSEUDONYM.search(clean.messages[1]["content"])[0]
    first, last = part_of(whole, Part.FIRST), part_of(whole, Part.LAST)
    assert whole in redactor().pseudonyms("ingrid halvorsen")
    assert clean.output == f"Hi {first}!"
    arguments = json.loads(clean.tool_calls[0]["function"]["arguments"])
    assert arguments == {"first_name": first, "note": f"for {last}"}
    assert stored(clean) == [clean]


def test_a_shared_surname_belongs_to_neither():
    clean = redactor().text("Name: Ana Moyo\nName: Tendai Moyo\nMoyo")
    assert clean.splitlines()[-1] in redactor().pseudonyms("Moyo")


def test_the_parts_of_an_address_are_linked_and_its_town_stays_in_prose():
    text = 'I live at 5 Elm St, Leeds LS1 4AB. Leeds is wet. {"a": "5 Elm St", "b": "Leeds"}'
    clean = redactor().text(text)
    whole, street, town = (match[0] for match in PSEUDONYM.finditer(clean))
    assert (street, town) == (part_of(whole, Part.FIRST), part_of(whole, Part.MIDDLE))
    assert "Leeds is wet" in clean


def test_one_record_says_nothing_about_another_even_under_a_shared_prompt():
    system = "Quote Halvorsen's law."
    events = [event("Name: Ingrid Halvorsen" if n == 7 else "hi", system=system) for n in range(20)]
    prompts = [clean.messages[0]["content"] for clean in stored(*events)]
    assert [n for n, prompt in enumerate(prompts) if prompt != system] == [7]
    lines = '{"first_name": "Ingrid"}\n{"film": "Ingrid Goes West"}\n'
    assert kinds(redactor().text(lines)) == lines.replace("Ingrid", "<NAME>", 1)


def test_a_rows_user_id_is_hidden_where_its_text_mentions_it():
    own, other = stored(
        *(event("Look up u-48213", user_id=user) for user in ("u-48213", "u-777777"))
    )
    assert own.messages[1]["content"] == f"Look up {own.user_id}"
    assert other.messages[1]["content"] == "Look up u-48213"


def test_an_allowed_part_stays():
    clean = custom(allow=["Paris"]).text("Name: Paris Moyo. Fly Moyo to Paris")
    assert kinds(clean) == "Name: <NAME>. Fly <NAME> to Paris"


@pytest.mark.parametrize("count", [3, 300])
def test_few_and_many_people_are_found_alike(count):
    rng = random.Random(count)
    people = [
        ["".join(rng.choices("bdklmnaeiou", k=9)).title() for _ in "ab"] for _ in range(count)
    ]
    text = "".join(f"Name: {a} {b}\nfirst_name: {a}\nAsk {b} now\n" for a, b in people)
    found = [match[0] for match in PSEUDONYM.finditer(redactor().text(text))]
    assert found[1::3] == [part_of(whole, Part.FIRST) for whole in found[::3]]
    assert found[2::3] == [part_of(whole, Part.LAST) for whole in found[::3]]
    assert len(found) == 3 * count


def test_an_inline_text_file_is_redacted_as_part_of_its_record():
    url = data_url(b"last_name,email\nOkafor,ada@example.com\n")
    [clean] = stored(event(attached(url), "Okafor owes nothing"))
    content = clean.messages[1]["content"][0]["file"]["file_data"].partition(",")[2]
    assert kinds(base64.b64decode(content).decode()) == "last_name,email\n<NAME>,<EMAIL>\n"
    assert kinds(clean.output) == "<NAME> owes nothing"
    assert not media_kinds(clean.messages)


@pytest.mark.parametrize(
    ("content", "want"),
    [
        (attached(data_url(b"%PDF", "application/pdf")), ["file"]),
        (attached(data_url("ada@example.com".encode("utf-16"))), ["file"]),
        (attached("data:text/plain;base64,A"), ["file"]),
        ([{"type": "image_url", "image_url": {"url": "https://example.com/a.png"}}], ["image"]),
        ([{"type": "input_audio", "input_audio": {"data": "AAAA"}}], ["audio"]),
        (json.dumps({"screenshot": data_url(b"x" * 99, "image/png")}), ["image"]),
        ("How do I use data:image/png;base64,AAAA in CSS?", []),
    ],
)
def test_what_cannot_be_read_is_left_as_it_is_and_counted_as_media(content, want):
    [clean] = stored(event(content))
    assert clean.messages[1]["content"] == content
    assert media_kinds(clean.messages) == want


def test_likely_names_need_no_cue():
    assert likely_names("Refund Ingrid Halvorsen. The Kettle broke, said Priya") == [
        "Ingrid Halvorsen",
        "Priya",
    ]


def test_a_table_of_many_megabytes_is_redacted_as_each_row_would_be_alone():
    events = [
        event(f"{'word ' * 4000}I am buyer{n}@example.com, u-{n:05}", user_id=f"u-{n:05}")
        for n in range(201)
    ]
    clean = stored(*events)
    assert clean[::50] == [stored(each)[0] for each in events[::50]]
    assert {kinds(each.messages[1]["content"])[20_000:] for each in clean} == {
        "I am <EMAIL>, <USER>"
    }
