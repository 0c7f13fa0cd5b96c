"""Erasing one person from the store, the archive and the fleet."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from swapgate_core.archive import erase as archived
from swapgate_core.archive.fleet import members, open_archive
from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_core.parallel import open_mapper
from swapgate_core.redaction import PSEUDONYM, Redactor
from swapgate_core.redaction.key import existing_key
from swapgate_core.store import reader, schema
from swapgate_core.store.erase import Holding
from swapgate_core.tables import schema_of
from swapgate_daemon.control import open_sink

_SHORTEST_TEXT = 4
_DOCUMENTS = {".yaml", ".yml", ".json", ".jsonl", ".html", ".md", ".xml", ".csv"}
_DEEPEST = 4


@dataclass(frozen=True)
class Found:
    terms: Sequence[str]  # what `erase_everywhere` removes
    events: int
    rejects: int
    unredacted: int  # further records that hold the value as plain text, which `terms` spares


def find(config: Config, value: str, *, text: bool = False) -> Found:
    """Count a person's records by pseudonym and, with `text`, by the value itself too."""
    value = value.strip()
    if not value or (text and len(value) < _SHORTEST_TEXT):
        raise UsageError("That value is too short to name one person", "Give all of it.")
    with reader.connect(config) as database:
        terms = sorted(_pseudonyms(config, value, schema.read_state(database).get("key_id")))
        terms += [value] if text else []
        patterns = [Holding(terms).pattern, Holding([value]).pattern]
        (events, plain_events), (rejects, plain_rejects) = (
            database.execute(
                "select count(*) filter (hit), count(*) filter (plain and not hit) from "
                "(select regexp_matches(row, ?) as hit, regexp_matches(row, ?) as plain from "
                f"(select concat_ws(e'\\n', {_text_columns(stream)}) as row from {stream}))",
                patterns,
            ).fetchall()[0]
            for stream in schema.STREAMS
        )
    plain = plain_events + plain_rejects if len(value) >= _SHORTEST_TEXT else 0
    return Found(terms, events, rejects, plain)


def _text_columns(stream: str) -> str:
    """The columns that `Holding` searches, so that what is counted is what is erased."""
    return ", ".join(f.name for f in schema_of(schema.STREAMS[stream]) if f.type == pa.string())


def _pseudonyms(config: Config, value: str, key_id: str | None) -> set[str]:
    if PSEUDONYM.fullmatch(value):
        return {value}
    expected = {key_id} if key_id else set()
    if config.archive.url:
        expected.update(member.key_id for member in members(open_archive(config)).values())
    key = existing_key(config)
    if key is None or expected - {(redactor := Redactor(config.redaction, key)).key_id}:
        raise UsageError(
            "This is not the pseudonym key that the events were stored under",
            "Run forget with the collector's settings and key.",
        )
    return redactor.pseudonyms(value)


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
    needles = [term.strip("<>").encode().lower() for term in terms]
    roots = (Path.cwd(), config.data.root, config.eval.baselines)
    holding = []
    for path in sorted({path for root in roots for path in _documents(root)}):
        content = path.read_bytes().lower()
        if any(needle in content for needle in needles):
            holding.append(path)
    return holding


def _documents(root: Path) -> Iterator[Path]:
    for folder, children, names in os.walk(root):
        here = Path(folder)
        shallow = len(here.relative_to(root).parts) < _DEEPEST and "pyvenv.cfg" not in names
        children[:] = [c for c in children if shallow and c[0] != "." and c != "node_modules"]
        paths = filter(Path.is_file, (here / name for name in names))
        yield from (p for p in paths if p.suffix.lower() in _DOCUMENTS and os.access(p, os.R_OK))
