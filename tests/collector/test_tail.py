import asyncio
import contextlib
import gzip
import json
import random
import shutil
from pathlib import Path

import pytest

from swapgate_core.config import load_config
from swapgate_core.errors import UsageError
from swapgate_daemon.pipeline import Pipeline
from swapgate_daemon.receive.capture import capture
from swapgate_daemon.receive.metrics import MeteredPipeline
from swapgate_daemon.receive.tail import Follower, Pattern, follower
from tests.support.collecting import collecting, json_lines, stored
from tests.support.project import eventually

LOG = Path("calls.log")
BANNER = json_lines([{"v": 1, "tool": "banner", "id": "banner", "args": {"x": "y " * 40_000}}])


def record(name, indent=None):
    return json.dumps({"v": 1, "tool": "search", "id": name}, indent=indent).encode() + b"\n"


def append(data, path=LOG):
    with path.open("ab") as file:
        file.write(data)


class Tail:
    """A follower that looks only when told to."""

    def __init__(self, pipeline, text, run):
        self.run = run
        self._arguments = Pattern.parse(text), MeteredPipeline(pipeline), load_config().data_dir
        self.follower = Follower(*self._arguments)

    def look(self):
        while self.run(self.follower.catch_up()):
            pass

    def restart(self):
        self.run(self.follower.aclose())
        self.follower = Follower(*self._arguments)


@contextlib.contextmanager
def following(text="secmcp=calls.log"):
    with Pipeline(load_config()) as pipeline, asyncio.Runner() as runner:
        tail = Tail(pipeline, text, runner.run)
        yield tail
        tail.look()
        tail.run(tail.follower.aclose())


def rotate(how, count):
    for number in range(count, 0, -1):
        for older in Path().glob(f"calls.log.{number}"):
            older.rename(f"calls.log.{number + 1}")
    if how == "rename":
        LOG.rename("calls.log.1")
    else:
        shutil.copy(LOG, "calls.log.1")
    LOG.write_bytes(b"")


@pytest.mark.parametrize("seed", range(6))
def test_appends_rotations_and_restarts_store_each_record_once(project, seed):
    rng, names, unwritten, rotations = random.Random(seed), [], b"", 0
    banner = BANNER if seed % 2 else record("banner")
    append(banner)
    with following() as tail:
        for _ in range(70):
            action = rng.choice(["append"] * 4 + ["look"] * 3 + ["rename", "copy", "restart"])
            if action == "append":
                names.append(f"record-{len(names):03}")
                unwritten += record(names[-1], rng.choice([None, 2]))
                cut = rng.choice([len(unwritten), rng.randrange(len(unwritten))])
                append(unwritten[:cut])
                unwritten = unwritten[cut:]
            elif action in ("rename", "copy"):
                append(unwritten)
                rotate(action, rotations)
                unwritten, rotations = b"", rotations + 1
                append(banner)
            else:
                getattr(tail, action)()
        append(unwritten)
    assert stored(project) == ["banner", *names]
    assert not project.query("from rejects")


@pytest.mark.parametrize("move", [shutil.move, shutil.copy])
def test_a_rotation_to_any_name_is_read_on_after_a_restart(project, move):
    append(record("a"))
    append(record("unrelated"), Path("notes.txt"))
    with following() as tail:
        tail.look()
        tail.restart()
        append(record("b"))
        move(LOG, "yesterday")
        LOG.write_bytes(record("c") + record("d"))
    assert stored(project) == list("abcd")
    assert not project.query("from intake where outcome = 'duplicate'")


def test_a_deleted_file_is_read_to_its_end(project, monkeypatch):
    with following() as tail, LOG.open("ab", buffering=0) as writer:
        tail.look()
        LOG.unlink()
        writer.write(record("a") + b'{"v": 1, "to')
        tail.look()
        monkeypatch.setattr(follower, "LINGER_SECONDS", 0)
    assert stored(project) == ["a"]
    assert [row["content"] for row in project.query("from rejects")] == ['{"v": 1, "to']


def test_compressed_rotations_are_read_once_they_are_whole(project):
    archive = gzip.compress(record("a") + record("b"))
    with following() as tail:
        for part in (archive[:-12], archive[-12:]):
            append(part, Path("calls.log.2.gz"))
            tail.look()
    assert stored(project) == ["a", "b"]


def test_identical_records_are_the_same_whether_tailed_or_captured(project):
    with following() as tail:
        for _ in range(3):
            append(b'{"v": 1, "tool": "search"}\n')
            tail.look()
            tail.restart()
    again = capture(load_config(), "secmcp", [LOG])
    assert (len(stored(project, "id")), again.stored, again.duplicates) == (3, 0, 3)


def test_a_folder_made_later_is_followed_and_leaves_no_personal_data(project):
    with collecting(tail="secmcp=ada@example.com/**/*.log"):
        line = json.dumps({"v": 1, "tool": "mail", "args": {"to": "ada@example.com"}})
        project.write("ada@example.com/deep/ada@example.com.log", f"{line}\nbroken\n")
        eventually(lambda: stored(project, "id"))
    files = [path for path in project.data.rglob("*") if path.is_file()]
    assert not [path for path in files if b"ada@" in path.read_bytes()]


@pytest.mark.parametrize("text", ["calls.log", "csv=calls.log", "litellm="])
def test_a_bad_pattern_names_the_formats(text):
    with pytest.raises(UsageError, match="litellm, openai, otel"):
        Pattern.parse(text)
