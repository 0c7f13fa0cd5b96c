"""Keeping collectors whose pseudonyms would not agree out of one archive."""

from __future__ import annotations

from typing import NamedTuple

from swapgate_core.archive.bucket import Archive
from swapgate_core.config import Config
from swapgate_core.errors import NotFoundError, UsageError

_FOLDER = "collectors"


class Identity(NamedTuple):
    key_id: str
    profile: str


def open_archive(config: Config) -> Archive:
    """The archive, to be read as one table."""
    archive = Archive(config.archive)
    if not (fleet := members(archive)) and not config.data.snapshot.exists():
        raise NotFoundError(
            f"No collector has shipped to {config.archive.url}", "Check url in [archive]."
        )
    check_agreement(archive, fleet)
    return archive


def members(archive: Archive) -> dict[str, Identity]:
    notes = {name: archive.read_note(_FOLDER, name) for name in archive.note_names(_FOLDER)}
    return {name: Identity(note["key_id"], note["profile"]) for name, note in notes.items()}


def check_agreement(archive: Archive, fleet: dict[str, Identity]) -> None:
    first = {identity: name for name, identity in reversed(fleet.items())}
    if len(first) > 1:
        sides = " but ".join(
            f"{name} has key {identity.key_id} and profile {identity.profile}"
            for identity, name in first.items()
        )
        raise UsageError(
            f"Pseudonym keys or profiles differ in the archive {archive.settings.url}: {sides}",
            "Give every collector the same key and profile, or use another archive.",
        )


def check_key(archive: Archive, key_id: str) -> None:
    if any(member.key_id != key_id for member in members(archive).values()):
        raise UsageError(
            f"The pseudonym key is not the one that {archive.settings.url} was filled under",
            "Run this command with the collectors' settings and key.",
        )


def enrol(archive: Archive, name: str, identity: Identity) -> None:
    """Checking again after writing catches two strangers who arrive together."""
    fleet = members(archive)
    check_agreement(archive, fleet | {"this store": identity})
    if name not in fleet:
        archive.write_note(_FOLDER, name, **identity._asdict())
        check_agreement(archive, members(archive))
