"""Erasing one person from the store, the archive and the fleet."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import re2
from duckdb import DuckDBPyConnection

from swapgate_core.archive import erase as archived
from swapgate_core.archive.fleet import members, open_archive
from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_core.event import STREAMS
from swapgate_core.parallel import open_mapper
from swapgate_core.redaction import PSEUDONYM, Redactor
from swapgate_core.redaction.key import existing_key
from swapgate_core.redaction.kinds import Kind, kind_of, national
from swapgate_core.store import reader, schema
from swapgate_core.store.erase import Holding
from swapgate_core.tables import schema_of
from swapgate_daemon.control import open_sink

_SHORTEST_TEXT = 4
_DOCUMENTS = {".yaml", ".yml", ".json", ".jsonl", ".html", ".md", ".xml", ".csv"}
_DEEPEST = 4
_PIN = re.compile(r"\d{1,8}")


@dataclass(frozen=True)
class Found:
    terms: Sequence[str]  # what `erase_everywhere` removes
    events: int
    rejects: int
    unredacted: int  # further records that hold the value as plain text, which `terms` spares
    matched: dict[str, int]  # records, by what the value is in them


class _Group(NamedTuple):
    """Records in which the same things were found."""

    stream: str
    matches: list[str]
    plain: bool
    size: int


def find(config: Config, value: str, *, text: bool = False, kind: str | None = None) -> Found:
    """Count a person's records by pseudonym and, with `text`, by the value itself too."""
    value = value.strip()
    if not value or (text and len(value) < _SHORTEST_TEXT):
        raise UsageError("That value is too short to name one person", "Give all of it.")
    with reader.connect(config) as database:
        if PSEUDONYM.fullmatch(value):
            names, number = {value, national(value)}, value
        else:
            redactor = _redactor(config, schema.read_state(database).get("key_id"))
            countries = redactor.countries(value) if kind in (None, Kind.PHONE) else {}
            number = _in_its_country(database, value, countries)
            names = _of_kind(redactor.pseudonyms(value) | redactor.pseudonyms(number), kind, value)
        holding = Holding([*sorted(names), *([value] if text else [])])
        groups = _search(database, holding, value)
    held = [group for group in groups if holding.within("\n".join(group.matches))]
    events, rejects = (
        sum(g.size for g in held if g.stream == stream) for stream in ("traces", "rejects")
    )
    plain = sum(group.size for group in groups if group.plain and group not in held)
    matched: Counter[str] = Counter()
    for group in held:
        meanings = {_meaning(name, number) for name in names if name[1:-1] in group.matches}
        matched.update(dict.fromkeys(meanings or ["plain text"], group.size))
    plain = plain if len(value) >= _SHORTEST_TEXT else 0
    return Found(holding.terms, events, rejects, plain, dict(sorted(matched.items())))


def _search(database: DuckDBPyConnection, holding: Holding, value: str) -> list[_Group]:
    return [
        _Group(stream, *row)
        for stream in STREAMS
        for row in database.execute(
            "select list_sort(list_distinct(regexp_extract_all(row, ?))), regexp_matches(row, ?), "
            f"count(*) from (select concat_ws(e'\\n', {_text_columns(stream)}) as row "
            f"from {stream}) group by 1, 2",
            [holding.pattern, Holding([value]).pattern],
        ).fetchall()
    ]


def _in_its_country(database: DuckDBPyConnection, value: str, countries: dict[str, str]) -> str:
    """A national phone number with the one country that it is stored with. Other values stay."""
    if not countries:
        return value
    groups = _search(database, Holding(sorted(set(map(national, countries)))), value)
    stored = {f"<{match}>" for group in groups for match in group.matches}
    numbers = sorted(countries[name] for name in stored.intersection(countries))
    if len(numbers) > 1:
        raise UsageError(
            f"These digits are stored as {' and '.join(numbers)}, which are different numbers",
            "Give the one that you mean, with its + and country code.",
        )
    return numbers[0] if numbers else value


def _of_kind(names: set[str], kind: str | None, value: str) -> set[str]:
    if kind is None:  # a short id is bound to be some stranger's PIN or one-time code
        return {
            name for name in names if not (_PIN.fullmatch(value) and kind_of(name) == Kind.SECRET)
        }
    if chosen := {name for name in names if kind_of(name) == kind}:
        return chosen
    kinds = ", ".join(sorted(set(map(kind_of, names))))
    raise UsageError(f"That value cannot be of the kind {kind}", f"Choose one of {kinds}.")


def _meaning(name: str, number: str) -> str:
    if kind_of(name) != Kind.PHONE:
        return kind_of(name)
    return "PHONE without a country code" if national(name) == name else f"PHONE {number}"


def _text_columns(stream: str) -> str:
    """The columns that `Holding` searches, so that what is counted is what is erased."""
    return ", ".join(f.name for f in schema_of(STREAMS[stream]) if f.type == pa.string())


def _redactor(config: Config, key_id: str | None) -> Redactor:
    expected = {key_id} if key_id else set()
    if config.archive.url:
        expected.update(member.key_id for member in members(open_archive(config)).values())
    key = existing_key(config)
    if key is None or expected - {(redactor := Redactor(config.redaction, key)).key_id}:
        raise UsageError(
            "This is not the pseudonym key that the events were stored under",
            "Run forget with the collector's settings and key.",
        )
    return redactor


def erase_everywhere(config: Config, terms: Sequence[str]) -> None:
    """The request comes first and the archive last, so that no segment slips between them."""
    archive = open_archive(config) if config.archive.url else None
    pseudonyms = filter(PSEUDONYM.fullmatch, terms)
    requests = [archived.request_erasure(archive, pseudonyms)] if archive else []
    if config.data.live.exists():
        with open_sink(config) as sink:
            sink.forget(terms)
    if archive:
        with open_mapper(config) as mapper:
            archived.carry_out(archive, requests, Holding(terms), mapper)


def documents_holding(config: Config, terms: Sequence[str]) -> list[Path]:
    """Suites, receipts, checkpoints and reports are signed or a person's: we only name them."""
    holding = Holding(terms)
    roots = (Path.cwd(), config.data.root, config.eval.baselines)
    paths = sorted({path for root in roots for path in _documents(root)})
    return [path for path in paths if _holds(path.read_text("utf-8", "replace"), holding)]


def _holds(document: str, holding: Holding) -> bool:
    """A document is many records, so each match is judged alone."""
    return any(map(holding.within, re2.findall(holding.pattern, document)))


def _documents(root: Path) -> Iterator[Path]:
    for folder, children, names in os.walk(root):
        here = Path(folder)
        shallow = len(here.relative_to(root).parts) < _DEEPEST and "pyvenv.cfg" not in names
        children[:] = [c for c in children if shallow and c[0] != "." and c != "node_modules"]
        paths = filter(Path.is_file, (here / name for name in names))
        yield from (p for p in paths if p.suffix.lower() in _DOCUMENTS and os.access(p, os.R_OK))
