import json
import re
import subprocess
import sys
import time

import pyarrow.compute as pc
import pytest

from swapgate_core.errors import UsageError
from swapgate_core.event import Feedback, Fragment
from swapgate_core.store.feedback import feedback_by_event
from swapgate_core.store.rewrite import rewrite_store
from swapgate_core.store.tombstones import erased
from swapgate_daemon import forget
from swapgate_daemon.decode.batch import Batch
from swapgate_daemon.pipeline import Pipeline
from swapgate_daemon.receive.capture import capture
from tests.support.project import eventually
from tests.support.stores import event, files_holding, rows, store_events
from tests.support.traffic import export, export_request, logged_call

HERS = "Mail ada@example.com about the zebra {}"
HIS = "Mail bob@example.com about the walrus {}"

KILL_AT = """
import os, sys
from swapgate.cli import main
from swapgate_core.store.live import Store

def die(store, *args, **kwargs):
    if store.data.erasing.exists():
        os._exit(9)

setattr(Store, sys.argv.pop(1), die)
main()
"""


@pytest.fixture
def pseudonym(config):
    """Fills the store with events of two people, sealed and hot, and returns her pseudonym."""
    with Pipeline(config) as pipeline:
        for start, sealed in ((0, True), (10, False)):
            numbers = range(start, start + 10)
            events = (event(n, (HIS if n % 2 else HERS).format(n)) for n in numbers)
            store_events(pipeline, events, sealed=sealed)
    return re.search(r"EMAIL_\w+", rows(config, "select messages from traces order by ts")[0][0])[0]


def assert_only_his(project, config, pseudonym):
    assert rows(config, "select count(*), bool_and(messages like '%walrus%') from traces") == [
        (10, True)
    ]
    assert files_holding(project.data, "zebra") == files_holding(project.data, pseudonym) == []


def test_forget_leaves_no_byte_and_a_resend_does_not_bring_her_back(project, config, pseudonym):
    assert "10 events" in project.run("forget", "ADA@Example.com", stdin="y\n").stdout
    with Pipeline(config) as pipeline:
        assert store_events(pipeline, [event(0, HERS)]).stored == 0
    assert_only_his(project, config, pseudonym)


def test_forget_erases_nothing_unless_confirmed(project, config, pseudonym):
    assert "--yes" in project.run("forget", "ada@example.com", code=1).stderr
    assert rows(config, "select count(*) from traces") == [(20,)]


def test_forget_goes_through_a_running_collector(project, config, pseudonym):
    with project.collector() as collector:
        export(collector.grpc, export_request([50], HERS))
        project.run("forget", "ada@example.com", "--yes")
        assert_only_his(project, config, pseudonym)
        export(collector.grpc, export_request([51], HIS))
        eventually(lambda: len(project.query("from traces")) == 11)


@pytest.mark.parametrize("step", ["swap_segments", "delete_replaced", "rebuild"])
def test_a_killed_erasure_is_finished_by_the_next_command(project, config, pseudonym, step):
    command = [sys.executable, "-c", KILL_AT, step, "forget", "ada@example.com", "--yes"]
    assert subprocess.run(command).returncode == 9
    assert_only_his(project, config, pseudonym)


def test_forget_erases_her_cases_from_suites(project):
    project.capture(logged_call(n, HERS.format(n)) for n in range(3))
    suite = project.approved_suite()
    report = json.loads(project.run("forget", "ada@example.com", "--yes", "--json").stdout)
    assert report["events"] == 3
    assert str(suite) in report["erased_from"]
    assert "zebra" not in suite.read_text()


def test_unredacted_text_goes_only_when_asked_and_only_as_a_whole(project, config):
    names = ["From\nJo Tester.", "jo tester again", "Jo Testerson"]
    project.capture(logged_call(n, name) for n, name in enumerate(names))
    assert "2 more hold it" in project.run("forget", "Jo Tester", "--yes", code=1).stderr
    assert rows(config, "select count(*) from traces") == [(3,)]
    project.run("forget", "Jo Tester", "--yes", "--text")
    assert rows(config, "select messages->>'$[0].content' from traces") == [("Jo Testerson",)]


@pytest.mark.parametrize(
    ("value", "hers", "his"),
    [
        ("Jo Tester", "Ask Jo Tester.", "Ask Jo Tester-Smith"),
        ("member-7", "(member-7)", "member-7_b"),
        ("José Tester", json.dumps({"name": "JOSÉ Tester"}), "Jose Tester"),
        ('Jo "Ace" T', json.dumps(['Jo "Ace" T']), "Jo Ace T"),
        ("1234", "room 1234", "room 12345"),
    ],
)
def test_text_is_found_however_it_is_escaped_and_spares_other_names(config, value, hers, his):
    with Pipeline(config) as pipeline:
        store_events(pipeline, [event(0, hers), event(1, his, input_tokens=1234)])
    found = forget.find(config, value, text=True)
    forget.erase_everywhere(config, found)
    assert (found.events, rows(config, "select id from traces")) == (1, [(event(1).id,)])


PHONES = [
    "Call +91 98765 43210",
    "Call 0091-9876543210",
    "Phone: 098765 43210",
    "Call +1 987 654 3210",
    "Call +1 987 654 3210, I repeat, phone 9876543210",
    "Call +91 98765 43211",
]


def store_texts(config, texts):
    with Pipeline(config) as pipeline:
        events = [event(number, text) for number, text in enumerate(texts)]
        store_events(pipeline, events[::2], sealed=True)
        store_events(pipeline, events[1::2])


def left(config, texts):
    ids = {id_ for (id_,) in rows(config, "select id from traces")}
    return [text for number, text in enumerate(texts) if event(number).id in ids]


def test_a_number_goes_with_its_national_spellings_and_spares_other_countries(project, config):
    store_texts(config, PHONES)
    said = project.run("forget", "+91 98765 43210", "--yes").stdout
    assert "Found 3 events" in said
    assert "2 as PHONE +91 98765 43210\n  1 as PHONE without a country code" in said
    assert left(config, PHONES) == PHONES[3:]


def test_a_national_number_finds_its_country_unless_there_are_two(config):
    store_texts(config, PHONES)
    with pytest.raises(UsageError, match=r"\+1 9876543210 and \+91 9876543210"):
        forget.find(config, "98765 43210")
    assert forget.find(config, "098765 43211").matched == {"PHONE +91 9876543211": 1}


def test_waiting_log_records_are_spared_by_the_same_rule(config):
    bodies = [
        Fragment(id=str(number), event_id=str(number), sequence=0, body={"content": text})
        for number, text in enumerate(PHONES[2:5])
    ]
    with Pipeline(config) as pipeline:
        pipeline.submit(Batch("otlp", fragments=bodies)).result()
    terms = forget.find(config, "+919876543210").terms
    with Pipeline(config) as pipeline:
        pipeline.forget(terms)
        query = "select event_id from fragments order by 1"
        assert pipeline.call(lambda store: store.sql.execute(query).fetchall()) == [("1",), ("2",)]


def test_an_id_is_not_taken_for_a_strangers_pin_and_kind_narrows_the_match(config):
    texts = ['{"end_user": "4821"}', "pin: 4821", '{"end_user": "5550123"}', "tel 555-0123"]
    store_texts(config, texts)
    assert forget.find(config, "4821").matched == {"USER": 1}
    assert forget.find(config, "4821", kind="SECRET").matched == {"SECRET": 1}
    assert forget.find(config, "5550123").events == 2
    assert forget.find(config, "5550123", kind="USER").events == 1
    with pytest.raises(UsageError, match="Choose one of"):
        forget.find(config, "4821", kind="USERS")


def erase(config, value, **how):
    return forget.erase_everywhere(config, forget.find(config, value, **how))


@pytest.mark.parametrize("text", ["Ada\nLovelace", "ada  lovelace's", "我是Ada Lovelace。"])
def test_a_name_in_the_clear_is_never_taken_for_gone(config, text):
    with Pipeline(config) as pipeline:
        record = Fragment(id="1", event_id="1", sequence=0, body={"content": text})
        pipeline.submit(Batch("otel", fragments=[record])).result()
    assert erase(config, "Ada Lovelace").unredacted == 1
    assert erase(config, "Ada Lovelace", text=True).steps() == []
    assert files_holding(config.data.root, "ovelace") == []


def test_a_name_is_found_in_a_script_without_spaces(config):
    store_texts(config, ["请问王伟在吗", "请问王芳在吗"])
    assert forget.find(config, "王伟", text=True).events == 1


def test_a_linked_database_is_erased_where_it_lies(project, config, pseudonym):
    elsewhere = project.root / "fast disk" / "my-store.db"
    elsewhere.parent.mkdir()
    config.data.live.symlink_to(config.data.live.rename(elsewhere))
    erase(config, "ada@example.com")
    assert config.data.live.is_symlink()
    assert files_holding(elsewhere.parent, "zebra") == []
    assert_only_his(project, config, pseudonym)


def test_forget_fails_without_the_live_database(project, config, pseudonym):
    config.data.live.unlink()
    assert "repair" in project.run("forget", "ada@example.com", "--yes", code=1).stderr


def test_her_log_records_and_older_calls_stay_out_but_her_new_calls_do_not(project, config):
    span = event(0, HERS, trace_id="a" * 32, span_id="b" * 16)
    records = [
        Fragment("1", id_, 0, {"content": "zebra"}) for id_ in (span.id, "a" * 32 + "b" * 16)
    ]
    with Pipeline(config) as pipeline:
        store_events(pipeline, [span])
    erase(config, "ada@example.com")
    with Pipeline(config) as pipeline:
        outcome = pipeline.submit(Batch("otel", [event(1, HERS)], records)).result()
        assert outcome.skipped == {"erased by forget": 3}
        assert store_events(pipeline, [event(2, "ada@example.com", ts=time.time())]).stored == 1
    assert files_holding(project.data, "zebra") == []
    assert erased(config, [span.id, event(2).id, "unknown"]) == {span.id}


@pytest.mark.parametrize("value", ["ada@example.com", "Jo Tester"])
def test_a_log_without_ids_does_not_bring_her_back(project, config, value):
    def call(text):
        return {"model": "m", "messages": [{"role": "user", "content": text}], "response": "ok"}

    hers = call(f"Ask {value} about the zebra")
    capture(config, "litellm", [project.write("a.jsonl", json.dumps(hers))])
    erase(config, value, text=True)
    log = project.write("b.jsonl", f"{json.dumps(call('walrus'))}\n{json.dumps(hers)}")
    assert capture(config, "litellm", [log]).stored == 1
    assert files_holding(project.data, "zebra") == []


def test_feedback_is_redacted_stored_once_and_erased_with_its_call(project, config):
    calls = [event(0, HERS, response_id="r0"), event(1, trace_id="t", span_id="s")]
    ratings = [
        Feedback(id="0", source="feedback", name="thumbs", response_id="r0", comment="zebra"),
        Feedback(id="1", source="feedback", name="thumbs", span_id="s", comment="bob@example.com"),
        Feedback(id="2", source="feedback", name="helpful", trace_id="t", score=1),
    ]
    with Pipeline(config) as pipeline:
        outcomes = [pipeline.submit(Batch("otel", calls, feedback=ratings)).result() for _ in "12"]
    assert [(o.feedback, o.duplicates) for o in outcomes] == [(3, 0), (0, 5)]
    rated = {id_: [r.id for r in own] for id_, own in feedback_by_event(config).items()}
    assert rated == {calls[0].id: ["0"], calls[1].id: ["1", "2"]}
    erase(config, "ada@example.com")
    assert rows(config, "select id from feedback order by id") == [("1",), ("2",)]
    assert files_holding(project.data, "zebra") == files_holding(project.data, "bob@") == []


def test_a_rewrite_leaves_no_old_byte(project, config, pseudonym):
    def rename(table):
        if "messages" not in table.column_names:
            return table
        changed = pc.replace_substring(table["messages"], "zebra", "horse")
        return table.set_column(table.column_names.index("messages"), "messages", changed)

    assert rewrite_store(config, rename) == 10
    assert rows(config, "select count(*) from traces where messages like '%horse%'") == [(10,)]
    assert files_holding(project.data, "zebra") == []
