"""Redaction of text, of decoded JSON and of whole tables."""

from __future__ import annotations

import functools
import hmac
import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from swapgate_core.config.redaction import RedactionConfig
from swapgate_core.redaction.custom import Custom
from swapgate_core.redaction.job import FindEntities, Job
from swapgate_core.redaction.kinds import KINDS, Kind, kind_of
from swapgate_core.redaction.media import TEXT_FILE
from swapgate_core.redaction.mentions import Value, is_worth_finding
from swapgate_core.redaction.naming import Namer
from swapgate_core.redaction.replacing import Replace
from swapgate_core.redaction.rules import scanner
from swapgate_core.redaction.scan import PSEUDONYM_BYTES, pattern
from swapgate_core.redaction.view import spelled, unmarked

if TYPE_CHECKING:
    import pyarrow as pa

    from swapgate_core.redaction.repeats import Clean

Choose = Callable[[str, str], str | None]
"""From a value and its pseudonym to what replaces it, or None if it is to stay."""

_CACHED_SIZE = 128
_JSON_LINE = pattern(r'(?<=\}\n)(?=\{")|(?<=\}\r\n)(?=\{")')


class Redactor:
    """Safe to share between threads, and to pickle for worker processes."""

    def __init__(self, config: RedactionConfig, key: bytes) -> None:
        self._config, self._key = config, key
        self._scanner = scanner(config.profile)
        self._namer = Namer(key)
        self._custom = Custom(config, self._namer)
        self._recent = functools.lru_cache(8192)(self._replacement)

    def __reduce__(self) -> tuple[Any, ...]:
        return Redactor, (self._config, self._key)

    @property
    def key_id(self) -> str:
        """Names the key without revealing it."""
        return hmac.digest(self._key, b"key id", "sha256")[:8].hex()

    def pseudonyms(self, value: str) -> set[str]:
        """Every pseudonym that `value` could have been stored under, by any kind or profile."""
        return self._namer.candidates(value, (*KINDS, *self._custom.kinds))

    def countries(self, value: str) -> dict[str, str]:
        """For a phone number without a country, its pseudonym and spelling in each one."""
        return self._namer.countries(value)

    def text(self, text: str, choose: Choose | None = None) -> str:
        def chosen(kind: str, found: bytes) -> bytes | None:
            pseudonym = self._lookup(kind, found)
            new = choose(spelled(found), pseudonym.decode()) if choose and pseudonym else None
            return new.encode() if new else None

        job = self._job(chosen if choose else self._lookup)
        return _decoded(self._data(job, _encoded(text), None))

    def data(self, data: bytes, find_entities: FindEntities | None = None) -> bytes:
        """Redact UTF-8 text, as one record unless it is JSON lines. Other bytes pass through."""
        return self._data(self._job(self._lookup), data, find_entities)

    def texts(self, texts: Sequence[str], find_entities: FindEntities | None = None) -> list[str]:
        """Redact each text as a record of its own."""
        job = self._job(self._lookup)
        records = [[job.redacted(_encoded(text))] for text in texts]
        return [_decoded(text) for (text,) in job.finish(records, find_entities)]

    def value(self, value: Any) -> Any:
        """Redact decoded JSON."""
        return self.values([value])[0]

    def values(self, values: Sequence[Any], find_entities: FindEntities | None = None) -> list[Any]:
        """Redact each piece of decoded JSON as a record of its own."""
        encoded = [json.dumps([v], ensure_ascii=False, separators=(",", ":")) for v in values]
        changes = zip(values, encoded, self.texts(encoded, find_entities), strict=True)
        return [value if new == old else json.loads(new)[0] for value, old, new in changes]

    def table(self, table: pa.Table) -> pa.Table:
        """Redact every text column but the store's own ids. Each row is a record."""
        from swapgate_core.redaction import cells  # Arrow is slow to import

        if self._config.profile == "none" and not self._custom.kinds:
            return table
        return cells.in_slices(table, self._slice)

    @functools.cached_property
    def _clean(self) -> Clean:
        from swapgate_core.redaction.repeats import Clean

        return Clean()

    def _slice(self, table: pa.Table) -> pa.Table:
        from swapgate_core.redaction import cells

        has_rules = self._config.profile != "none"
        job = self._job(self._lookup)
        at = table.schema.get_field_index("user_id")
        users = table[at].to_pylist() if at >= 0 and table[at].null_count < len(table) else []
        hide_user = self._user if has_rules else None
        table = cells.redact_cells(table, job.edits, self._clean, hide_user)
        markers = {f"<{kind}_" for kind, _ in job.values.values()}
        markers |= {TEXT_FILE} if job.has_files else set()
        # Most rows have a user and few mention the id, so each row is searched for its own only.
        ids = [self._user_id(job, user) if user else None for user in users] if has_rules else []
        if not markers and not any(ids):
            return table
        return cells.edit_records(table, markers, ids, job.finish)

    def _job(self, replace: Replace) -> Job:
        return Job(self._scanner, self._custom, self._name, replace)

    def _data(self, job: Job, data: bytes, find_entities: FindEntities | None) -> bytes:
        data = job.redacted(data)
        if not (job.values or job.has_files or find_entities):
            return data
        records = [[record] for record in _JSON_LINE.split(data)]
        return b"".join(text for (text,) in job.finish(records, find_entities))

    def _user(self, user: str | None) -> bytes | str | None:
        if not user or PSEUDONYM_BYTES.fullmatch(value := user.encode()):
            return user
        return self._lookup(Kind.USER, value) or user

    def _user_id(self, job: Job, user: str) -> bytes | None:
        """A row's user id, if its mentions are to be hidden too."""
        value = user.encode()
        if not is_worth_finding(Kind.USER, value) or PSEUDONYM_BYTES.fullmatch(value):
            return None
        if pseudonym := self._lookup(Kind.USER, value):
            job.values[pseudonym] = Value(Kind.USER, value)
        return pseudonym and value

    def _name(self, kind: str, found: bytes) -> bytes:
        return self._namer.name(kind, unmarked(found))

    def _lookup(self, kind: str, found: bytes) -> bytes | None:
        return (self._recent if len(found) <= _CACHED_SIZE else self._replacement)(kind, found)

    def _replacement(self, kind: str, found: bytes) -> bytes | None:
        """The pseudonym for a stretch of a view, or None if it is allowed to stay."""
        is_mention = kind[0] == "<"  # which has its pseudonym for a kind
        pseudonym = kind.encode() if is_mention else self._namer.name(kind, unmarked(found))
        if not self._custom.allows_any:
            return pseudonym
        own = self._name(kind_of(kind), found) if is_mention else pseudonym
        return None if self._custom.allows(found, own) else pseudonym


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _decoded(data: bytes) -> str:
    return data.decode(errors="surrogatepass")
