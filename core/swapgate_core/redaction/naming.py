"""From a value to its pseudonym."""

from __future__ import annotations

import hashlib
import hmac
import re
from collections.abc import Iterable

from swapgate_core.redaction import phones
from swapgate_core.redaction.kinds import KINDS, Kind
from swapgate_core.redaction.spelling import canonical
from swapgate_core.redaction.view import END, View, unmarked

_BLOCK = 64
_PHONE = Kind.PHONE.value
_IPV4 = re.compile(rb"\d{1,3}(?:\.\d{1,3}){3}")
_IGNORE_DOTS = frozenset(KINDS) - {Kind.IP, Kind.USER, Kind.SECRET}


class Namer:
    def __init__(self, key: bytes) -> None:
        # HMAC-SHA256 (RFC 2104) from its two halves: copying an `hmac` object costs twice as much.
        block = (hashlib.sha256(key).digest() if len(key) > _BLOCK else key).ljust(_BLOCK, b"\0")
        self._inner = hashlib.sha256(block.translate(hmac.trans_36)).copy
        self._outer = hashlib.sha256(block.translate(hmac.trans_5C)).copy

    def name(self, kind: str, value: bytes) -> bytes:
        if kind == _PHONE and (number := phones.read(value) or phones.read(canonical(kind, value))):
            return self.phone(number)
        label = kind.encode()
        return b"<%b_%.16b>" % (label, self._hex(label + b":" + canonical(kind, value)))

    def phone(self, number: phones.Number) -> bytes:
        """The calling code is masked and not hashed, so that no two can collide."""
        code, national = number
        digest = self._hex(b"PHONE:" + national)
        if not code:
            return b"<PHONE_%.16b>" % digest
        return b"<PHONE_%.16b%04x>" % (digest, int(digest[16:20], 16) ^ int(code))

    def _hex(self, message: bytes) -> bytes:
        inner, outer = self._inner(), self._outer()
        inner.update(message)
        outer.update(inner.digest())
        return outer.hexdigest().encode()

    def candidates(self, value: str, kinds: Iterable[str]) -> set[str]:
        """Every pseudonym that a value, as someone types it, could have been stored under."""
        seen = typed(value)
        if _IPV4.fullmatch(seen):
            kinds = set(kinds) - _IGNORE_DOTS
        forms = (value.encode(errors="surrogatepass"), seen)
        names = {self.name(kind, form) for kind in kinds for form in forms}
        if _PHONE in kinds and (number := phones.read(seen)) and number[0]:
            names.update(map(self.phone, phones.without_country(number)))
            ids = (b"+%b%b" % number, b"%b%b" % number)  # as messaging services name their users
            names.update(self.name(Kind.USER, user) for user in ids)
        return {name.decode() for name in names}

    def countries(self, value: str) -> dict[str, str]:
        """For a phone number without a country, its pseudonym and spelling in each one."""
        seen = typed(value)
        if _IPV4.fullmatch(seen) or not (number := phones.read(seen)) or number[0]:
            return {}
        return {
            self.phone(whole).decode(): (b"+%b %b" % whole).decode()
            for whole in phones.with_country(number[1])
        }


def typed(value: str) -> bytes:
    """A value as the rules would see it in a text."""
    return unmarked(View(END + value.strip().encode(errors="surrogatepass") + END).text[1:-1])
