"""Erasing one person from the store, the archive and the fleet."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pyarrow as pa
from duckdb import DuckDBPyConnection

from swapgate_core.archive import erase as archived
from swapgate_core.archive.fleet import check_key, open_archive
from swapgate_core.config import Config
from swapgate_core.erasure.matching import (
    Holding,
    Requested,
    pseudonyms_in,
    row_texts,
    tombstones_of,
    without,
)
from swapgate_core.erasure.tombstones import Tombstones, digest, edit_tombstones
from swapgate_core.errors import UsageError
from swapgate_core.event import STREAMS
from swapgate_core.parallel import open_mapper
from swapgate_core.redaction import PSEUDONYM, Redactor
from swapgate_core.redaction.key import existing_key
from swapgate_core.redaction.kinds import Kind, kind_of, national
from swapgate_core.store import files, reader, schema
from swapgate_core.store.feedback import RATED_CALLS
from swapgate_core.tables import schema_of
from swapgate_core.times import utc_now
from swapgate_daemon.control import open_sink

_PIN = re.compile(r"\d{1,8}")
_NOT_A_NAME = re.compile(r".|\d{1,3}")  # as plain text, it would match almost anyone's records
_ROWS_AT_ONCE = 256


@dataclass
class Found:
    terms: Sequence[str]  # what `erase_everywhere` removes
    spared: Sequence[str]  # the value as plain text, if that is to be counted but not removed
    other_archive: str | None  # the store has shipped to it, and the settings name none
    tombstones: Tombstones = field(default_factory=Tombstones)
    events: int = 0
    rejects: int = 0
    feedback: int = 0
    unredacted: int = 0  # further records that hold a spared term
    matched: Counter[str] = field(default_factory=Counter)  # records, by what the value is in them


@dataclass(frozen=True)
class Left:
    """What an erasure did not reach."""

    unredacted: int
    archive: str | None

    def steps(self) -> list[str]:
        steps = []
        if self.unredacted:
            steps.append(f"{self.unredacted} more hold it unredacted. Add --text to erase those.")
        if self.archive:
            steps.append(
                f"This store has shipped to {self.archive}. "
                "Run forget again with that archive's settings."
            )
        return steps


def find(config: Config, value: str, *, text: bool = False, kind: str | None = None) -> Found:
    """Find a person's records by pseudonym and, with `text`, by the value itself too."""
    value = value.strip()
    if not value or (text and _NOT_A_NAME.fullmatch(value)):
        raise UsageError("That value is too short to name one person", "Give all of it.")
    files.check_live_database(config.data)
    with reader.reading(config) as database:
        state = schema.read_state(database)
        if PSEUDONYM.fullmatch(value):
            names, number = {value, national(value)}, value
        else:
            redactor = Redactor(config.redaction, _key(config))
            _check_key(config, state, redactor.key_id)
            countries = redactor.countries(value) if kind in (None, Kind.PHONE) else {}
            number = _in_its_country(database, value, countries)
            names = _of_kind(redactor.pseudonyms(value) | redactor.pseudonyms(number), kind, value)
        # With a kind, the same digits in the clear are something else, such as an order number.
        is_other = _NOT_A_NAME.fullmatch(value) or (kind and value.isdigit())
        found = Found(
            terms=[*sorted(names), *([value] if text else [])],
            spared=[] if text or is_other else [value],
            other_archive=None if config.archive.url else state.get("archive"),
        )
        _search(database, found, number)
    found.tombstones.people = dict.fromkeys(map(digest, names), utc_now())
    return found


def _search(database: DuckDBPyConnection, found: Found, number: str) -> None:
    holding, spared, records = Holding(found.terms), Holding(found.spared), Counter[str]()
    names = list(filter(PSEUDONYM.fullmatch, found.terms))
    for stream, rows in _rows_with(database, [*found.terms, *found.spared]):
        held, others = rows.filter(holding(rows)), without(holding, rows)
        records[stream] += len(held)
        found.tombstones.add(tombstones_of(held))
        found.unredacted += len(others) - len(without(spared, others))
        for row in row_texts(held):
            present = set(re.findall(r"[A-Z][A-Z_]*_[0-9a-f]{12,}", row))
            meanings = {_meaning(name, number) for name in names if name[1:-1] in present}
            found.matched.update(meanings or ["plain text"])
    found.matched = Counter(dict(sorted(found.matched.items())))
    if records["traces"] and database.execute("from feedback limit 1").fetchall():
        database.register("erased", pa.table({"id": list(found.tombstones.ids)}))
        ratings = database.sql(
            f"select distinct * exclude event_id from ({RATED_CALLS}) "
            "where event_id in (from erased) and id not in (from erased)"
        ).to_arrow_table()
        records["feedback"] += len(ratings)
        found.tombstones.add(tombstones_of(ratings))
    found.events, found.rejects, found.feedback = (records[stream] for stream in STREAMS)


def _rows_with(
    database: DuckDBPyConnection, terms: Sequence[str]
) -> Iterator[tuple[str, pa.Table]]:
    """The rows in which `Holding` may find any of these, a few at a time."""
    for stream, kind in STREAMS.items():
        texts = ", ".join(f.name for f in schema_of(kind) if f.type == pa.string())
        query = f"from {stream} where regexp_matches(concat_ws(e'\\n', {texts}), ?)"
        rows = database.sql(query, params=[Holding(terms).pattern])
        for batch in rows.to_arrow_reader(_ROWS_AT_ONCE):
            yield stream, pa.table(batch)


def _in_its_country(database: DuckDBPyConnection, value: str, countries: dict[str, str]) -> str:
    """A national phone number with the one country that it is stored with. Other values stay."""
    if not countries:
        return value
    found = _rows_with(database, sorted(set(map(national, countries))))
    stored = {name for _, rows in found for name in pseudonyms_in(rows)}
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


def _key(config: Config) -> bytes:
    if (key := existing_key(config)) is None:
        raise _wrong_key()
    return key


def _check_key(config: Config, state: dict[str, str], key_id: str) -> None:
    if state.get("key_id", key_id) != key_id:
        raise _wrong_key()
    if config.archive.url:
        check_key(open_archive(config), key_id)


def _wrong_key() -> UsageError:
    return UsageError(
        "This is not the pseudonym key that the events were stored under",
        "Run forget with the collector's settings and key.",
    )


def erase_everywhere(config: Config, found: Found) -> Left:
    """The request comes first and the archive last, so that no segment slips between them."""
    archive, requests, unsealed = open_archive(config) if config.archive.url else None, [], 0
    if archive:
        texts = [term for term in found.terms if not PSEUDONYM.fullmatch(term)]
        key = _key(config) if texts else b""
        requests = [archived.request_erasure(archive, found.tombstones, texts, key)]
    if config.data.has_store:
        with open_sink(config) as sink:
            with edit_tombstones(config.data) as tombstones:
                tombstones.add(found.tombstones)
            unsealed = sink.forget(found.terms, found.spared)
    if archive:
        with open_mapper(config) as mapper:
            matcher = Requested(Tombstones(ids=found.tombstones.ids), found.terms)
            archived.carry_out(archive, requests, matcher, mapper)
    return Left(max(found.unredacted, unsealed), found.other_archive)
