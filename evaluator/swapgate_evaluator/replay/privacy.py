"""Keeping API keys and personal data out of what a run writes or passes on.

Answers are scored in memory as the model gave them. `Privacy.redact` makes the copy that goes
into a checkpoint, a receipt or a grading request.
"""

from __future__ import annotations

import base64
import functools
import hmac
import re
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar, cast
from urllib.parse import quote

import msgspec

from swapgate_core.config import Config
from swapgate_core.escape import one_line
from swapgate_core.files import ensure_secret, random_key
from swapgate_core.redaction.key import existing_key
from swapgate_core.redaction.kinds import PSEUDONYM, kind_of, national
from swapgate_evaluator.case import Answer, Case, Request
from swapgate_evaluator.replay.models import Model
from swapgate_evaluator.replay.reply import Reply
from swapgate_evaluator.replay.text import all_text, edit_answer, edit_calls
from swapgate_evaluator.results import Result

if TYPE_CHECKING:
    from cryptography.fernet import MultiFernet

    from swapgate_core.redaction import Redactor

Written = TypeVar("Written", bound=str | Answer | Result)

_MESSAGE_CHARACTERS = 400
_HIDDEN = "[key]"
_WORD = re.compile(r"[\w*+/=%.~-]{8,}")
# Local servers take placeholder keys such as "EMPTY", which an answer is free to contain.
_SHORTEST_REAL_KEY = 12
_KEY_FRAGMENT = 8  # this many consecutive characters of a key count as a leak
_NO_KEY = (
    "The answer holds personal data that can be compared with the recorded answer's only under "
    "the store's pseudonym key. Set SWAPGATE_REDACTION_KEY"
)


class Privacy:
    def __init__(self, config: Config) -> None:
        self._settings = config.redaction
        self._store_key = existing_key(config)
        self._run_key_path = config.data.keys / "checkpoint.key"
        self._secrets: list[str] = []
        if config.redaction.model_fields_set - {"profile"}:
            self.load()  # a fault in the user's own rules must show before anything is paid for

    @functools.cached_property
    def _redactor(self) -> Redactor:
        from swapgate_core.redaction import Redactor

        return Redactor(self._settings, self._key)

    @functools.cached_property
    def _key(self) -> bytes:
        """Without the store's key, one that is kept so that a resumed run has the same one."""
        return self._store_key or ensure_secret(self._run_key_path, random_key)

    @functools.cached_property
    def _cipher(self) -> MultiFernet:
        from cryptography.fernet import Fernet, MultiFernet

        keys = [self._key]
        if self._run_key_path.exists():  # the store's key may have been supplied since
            keys.append(self._run_key_path.read_bytes())
        derived = (hmac.digest(key, b"checkpoint", "sha256") for key in keys)
        return MultiFernet([Fernet(base64.urlsafe_b64encode(key)) for key in derived])

    def load(self) -> None:
        self._redactor.text("")

    def guard(self, model: Model) -> None:
        """Learn the secrets that this model's server is sent, and so might repeat."""
        spelt = {form for secret in model.secrets for form in (secret, quote(secret, safe=""))}
        self._secrets = sorted({*self._secrets, *spelt} - {""}, key=len, reverse=True)

    def redact(self, value: Written, case: Case | None = None) -> Written:
        """A copy with pseudonyms in place of personal data.

        With `case`, values that the case itself spells out stay: a judge is sent those anyway.
        """
        spelt_out = functools.cache(lambda: all_text(case).casefold())

        def choose(found: str, pseudonym: str) -> str | None:
            return None if found.casefold() in spelt_out() else pseudonym

        def edit(text: str) -> str:
            return text and self._redactor.text(text, choose if case else None)

        if isinstance(value, Result):
            shown = {
                "output": value.output and edit(value.output),
                "tool_calls": edit_calls(value.tool_calls, edit),
                "reasons": list(map(edit, value.reasons)),
            }
            return cast(Written, value.model_copy(update=shown))
        return cast(Written, edit(value) if isinstance(value, str) else edit_answer(value, edit))

    def message(self, text: str) -> str:
        """An error that is safe to show: servers quote keys whole, in part and starred out."""
        for secret in self._secrets:
            whole = re.escape(secret) if len(secret) > 5 else rf"\b{re.escape(secret)}\b"
            text = re.sub(whole, _HIDDEN, text)
        text = _WORD.sub(lambda word: _HIDDEN if self._quotes_key(word[0]) else word[0], text)
        return one_line(self.redact(text), _MESSAGE_CHARACTERS)

    def without_keys(self, reply: Reply) -> Reply:
        """The reply without any API key that the server echoed."""
        served = reply.served_model and one_line(self._without_keys(reply.served_model), 200)
        return replace(
            reply,
            answer=reply.answer and edit_answer(reply.answer, self._without_keys),
            error=reply.error and self.message(reply.error),
            served_model=served,
        )

    def comparable(self, reply: Reply, request: Request | None, case: Case | None) -> Reply:
        """The reply to score: a value that the case holds as a pseudonym becomes that pseudonym.

        Every other value stays as the model wrote it.
        """
        if reply.answer is None:
            return reply
        asked, expected = (set(_pseudonyms(all_text(part))) for part in (request, case))
        held = asked | expected
        unmatched: set[str] = set()

        def choose(found: str, pseudonym: str) -> str | None:
            if same := _same_value(pseudonym, held):
                return same
            unmatched.add(kind_of(pseudonym))
            return None

        answer = edit_answer(reply.answer, lambda text: self._redactor.text(text, choose))
        if not self._store_key and unmatched & set(map(kind_of, expected - asked)):
            return replace(reply, status="withheld", answer=None, error=_NO_KEY)
        return replace(reply, answer=answer)

    def encrypt(self, answer: Answer) -> str:
        return self._cipher.encrypt(msgspec.json.encode(answer)).decode()

    def decrypt(self, token: str) -> Answer | None:
        """None if it was encrypted under a key that this run lacks."""
        from cryptography.fernet import InvalidToken

        try:
            return msgspec.json.decode(self._cipher.decrypt(token), type=Answer)
        except InvalidToken:
            return None

    def _without_keys(self, text: str) -> str:
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_REAL_KEY:
                text = text.replace(secret, _HIDDEN)
        return text

    def _quotes_key(self, word: str) -> bool:
        size = _KEY_FRAGMENT
        return "***" in word or any(
            secret[start : start + size] in word
            for secret in self._secrets
            for start in range(len(secret) - size + 1)
        )


def _pseudonyms(text: str) -> list[str]:
    return [match[0] for match in PSEUDONYM.finditer(text)]


def _same_value(pseudonym: str, among: set[str]) -> str | None:
    """The pseudonym, or else that of the same phone number with or without its country."""
    if pseudonym in among:
        return pseudonym
    forms = (name for name in among if national(name) == pseudonym or name == national(pseudonym))
    return min(forms, default=None)
