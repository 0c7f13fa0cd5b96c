"""Users' patterns and lists, keys, and the `redact` command."""

import io
import json
import subprocess
import sys

import pytest

from swapgate_core.config import load_config
from swapgate_core.errors import UsageError
from swapgate_core.redaction import Redactor, pseudonym_key, stream
from tests.support.project import SWAPGATE
from tests.support.redaction import custom, expected, kinds, raw, redactor

SHARED = "a fleet's key, thirty-two or more characters"


@pytest.mark.parametrize(
    ("settings", "sample"),
    [
        ({"patterns": {"staff": r"EMP-\d{6}"}}, "«STAFF EMP-004211», «EMAIL a@example.com»"),
        ({"patterns": {"ROOM": r"room (?P<value>\d+)"}}, "room «ROOM 12», floor 3"),
        ({"patterns": {"NOTE": "note.*"}}, '["«NOTE note a@example.com»", "b"]'),
        ({"patterns": {"HEX": "[0-9a-f]{4}"}}, "«EMAIL a@example.com» «HEX beef»"),
        ({"patterns": {"SLOW": "(a+)+$"}}, "a" * 50_000 + "!"),
        (
            {"words": {"PLAN": ["Blue", "Blue Fox"]}},
            "«PLAN blue-FOX», «PLAN Blue» foxes, blueprint",
        ),
        (
            {"words": {"WHO": ["Zoë", "राम", "王伟", "C++"]}},
            "«WHO ZOË» «WHO राम» रामायण 是«WHO 王伟»的",
        ),
        ({"words": {"WHO": ["Zoë", "user"]}}, '{"role":"user","content":"«WHO Zo\\u00eb»"}'),
        ({"allow": ["Help@Example.com"]}, "help@example.com «EMAIL ana@example.com»"),
        ({"allow": ["+1 800 555 0100"]}, "(800) 555-0100 «PHONE (800) 555-0101»"),
        ({"allow_patterns": [r"10\..*"]}, "10.1.2.3 «IP 110.1.2.3»"),
        ({"profile": "none", "words": {"WHO": ["ana"]}}, "«WHO Ana», bo@example.com"),
    ],
    ids=range(12),
)
def test_own_rules(settings, sample):
    own = custom(**settings)
    clean = own.text(raw(sample))
    assert kinds(clean) == expected(sample)
    assert own.text(clean) == clean


def test_an_own_pattern_replaces_a_whole_json_number():
    own = custom(patterns={"CODE": r"42\d\d|true"})
    assert kinds(own.text('{"a": 94211.5, "b": true}')) == '{"a": "<CODE>", "b": true}'
    assert own.text("4211") in own.pseudonyms("4211")


def test_a_word_file_may_have_a_bom_and_blank_lines(project):
    path = project.write("names.txt", "\ufeffAna Lima\r\n\r\n  Bo  \r\n")
    assert kinds(custom(word_files={"WHO": path}).text("ana lima, Bo, Bob")) == "<WHO>, <WHO>, Bob"


def test_bad_settings_are_named(project):
    with pytest.raises(UsageError, match="is empty"):
        custom(word_files={"WHO": project.write("empty.txt", "\n")})
    with pytest.raises(UsageError, match=r"redaction\.patterns\.ID"):
        custom(patterns={"ID": "(?<=a)b"})
    with pytest.raises(UsageError, match="letters and underscores"):
        load_config(redaction={"patterns": {"id-2": "a"}})
    with pytest.raises(UsageError, match=r"missing\.txt"):
        custom(word_files={"WHO": "missing.txt"})


def test_each_store_has_a_private_key_of_its_own(project):
    first, second = (load_config(data_dir=name) for name in "ab")
    assert pseudonym_key(first) == pseudonym_key(first) != pseudonym_key(second)
    assert (first.data.keys / "pseudonym.key").stat().st_mode & 0o077 == 0
    names = {Redactor(c.redaction, pseudonym_key(c)).text("a@example.com") for c in (first, second)}
    assert len(names) == 2


def test_a_supplied_key_is_used_and_never_stored(project, monkeypatch):
    from_file = load_config(redaction={"key_file": project.write("key", f"\ufeff{SHARED}\r\n")})
    monkeypatch.setenv("SWAPGATE_REDACTION_KEY", SHARED)
    assert pseudonym_key(from_file) == pseudonym_key(load_config()) == SHARED.encode()
    assert SHARED not in repr(load_config())
    assert not from_file.data.keys.exists()


def test_short_and_missing_keys_are_refused(project):
    with pytest.raises(UsageError, match="too short"):
        pseudonym_key(load_config(redaction={"key": "hunter2"}))
    with pytest.raises(UsageError, match="Cannot read"):
        pseudonym_key(load_config(redaction={"key_file": "missing"}))
    project.write(".swapgate/live.duckdb", "")
    with pytest.raises(UsageError, match="is missing"):
        pseudonym_key(load_config())


def test_the_command_keeps_other_bytes_and_makes_no_store(project):
    text = b"\xef\xbb\xbfcaf\xe9 \xff\r\nPAN ABCPE1234F\r\n\0end"
    command = [*SWAPGATE, "redact", "--profile", "bharat"]
    shown = subprocess.run(command, input=text, capture_output=True, check=True).stdout
    assert kinds(shown.decode("latin-1")) == text.decode("latin-1").replace("ABCPE1234F", "<PAN>")
    assert not list(project.root.iterdir())


def test_the_command_answers_line_by_line_under_the_stores_key(project):
    config = load_config()
    want = Redactor(config.redaction, pseudonym_key(config)).data(b"a@example.com\n")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*SWAPGATE, "redact"], **pipes) as process:
        process.stdin.write(b"a@example.com\n")
        assert process.stdout.readline() == want


@pytest.mark.parametrize("size", [7, 30, 64])
def test_blocks_split_nothing_that_belongs_together(monkeypatch, size):
    monkeypatch.setattr(stream, "BLOCK", size)
    document = json.dumps({"cards": [4111111111111111] * 5}, indent=2) + "\n"
    key = "-----BEGIN PRIVATE KEY-----\n" + "QUJD\n" * 30 + "-----END PRIVATE KEY-----\n"
    for text in (document.encode(), f"hello\n{key}Phone:\n5550123\nbye".encode()):
        blocks = stream.blocks(io.BufferedReader(io.BytesIO(text)))
        assert b"".join(map(redactor().data, blocks)) == redactor().data(text)


def test_reading_pseudonyms_loads_no_heavy_library():
    code = "import sys, swapgate_core.redaction.kinds; print({'re2', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_utf16_is_refused_rather_than_passed_through():
    with pytest.raises(UsageError, match="UTF-16"):
        next(stream.blocks(io.BufferedReader(io.BytesIO("a@example.com".encode("utf-16")))))
