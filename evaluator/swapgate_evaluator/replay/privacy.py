"""Keeping keys and personal data out of what a run writes."""

from __future__ import annotations

import functools
import os
import re
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import parse_qsl, quote, unquote

from swapgate_core.config import Config
from swapgate_core.escape import one_line
from swapgate_core.redaction.key import existing_key
from swapgate_evaluator.case import Case, Request
from swapgate_evaluator.replay.hiding import hide_fairly
from swapgate_evaluator.replay.models import Model
from swapgate_evaluator.replay.reply import Reply
from swapgate_evaluator.replay.text import edit_answer, edit_calls
from swapgate_evaluator.replay.transport import basic_token
from swapgate_evaluator.results import Result

if TYPE_CHECKING:
    from swapgate_core.redaction import Redactor

Judged = TypeVar("Judged", bound=Result)

_MESSAGE_CHARACTERS = 400
_HIDDEN = "[key]"
_WORD = re.compile(r"[\w*+/=%.~-]{8,}")
# Local servers take placeholder keys such as "EMPTY", which an answer is free to contain.
_SHORTEST_REAL_KEY = 12
_TELLING_LENGTH = 8


class Privacy:
    def __init__(self, config: Config) -> None:
        self._settings = config.redaction
        self._key = existing_key(config)
        self.keyed = self._key is not None
        """Whether pseudonyms can match the store's. If not, they are made under a passing key."""
        self._secrets: list[str] = []
        if config.redaction.model_fields_set - {"profile"}:
            self.load()  # a fault in the user's own rules must show before anything is paid for

    @functools.cached_property
    def _redactor(self) -> Redactor:
        from swapgate_core.redaction import Redactor

        return Redactor(self._settings, self._key or os.urandom(32))

    def load(self) -> None:
        self._redactor.text("")

    def guard(self, model: Model) -> None:
        """Learn the secrets that this model's server is sent, and so might repeat."""
        secrets = [model.key or ""]
        secrets += [value for name, value in parse_qsl(model.query) if "version" not in name]
        if model.login:
            user, _, password = model.login.partition(":")
            secrets += [unquote(password or user), basic_token(model.login)]
        spelt = {form for secret in secrets for form in (secret, quote(secret, safe=""))}
        self._secrets = sorted({*self._secrets, *spelt} - {""}, key=len, reverse=True)

    def text(self, text: str) -> str:
        return self._redactor.text(text) if text else text

    def message(self, text: str) -> str:
        """An error that is safe to show: servers quote keys whole, in part and starred out."""
        for secret in self._secrets:
            whole = re.escape(secret) if len(secret) > 5 else rf"\b{re.escape(secret)}\b"
            text = re.sub(whole, _HIDDEN, text)
        text = _WORD.sub(lambda word: _HIDDEN if self._tells(word[0]) else word[0], text)
        return one_line(self.text(text), _MESSAGE_CHARACTERS)

    def reply(self, reply: Reply, request: Request | None, case: Case | None) -> Reply:
        """The reply as it is judged and checkpointed."""
        reply = replace(
            reply,
            error=reply.error and self.message(reply.error),
            served_model=reply.served_model and one_line(self._keyless(reply.served_model), 200),
        )
        if reply.answer is None:
            return reply
        answer = edit_answer(reply.answer, self._keyless)
        if edit_answer(answer, self.text) == answer:
            return replace(reply, answer=answer)
        hidden = hide_fairly(answer, request, case, self.text, keyed=self.keyed)
        if isinstance(hidden, str):
            return replace(reply, status="withheld", answer=None, error=hidden)
        return replace(reply, answer=hidden)

    def result(self, result: Judged) -> Judged:
        """A judged result as a receipt shows it, without even the values that the suite holds."""
        shown = {
            "output": result.output and self.text(result.output),
            "tool_calls": edit_calls(result.tool_calls, self.text),
            "reasons": list(map(self.text, result.reasons)),
        }
        return result.model_copy(update=shown)

    def _keyless(self, text: str) -> str:
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_REAL_KEY:
                text = text.replace(secret, _HIDDEN)
        return text

    def _tells(self, word: str) -> bool:
        size = _TELLING_LENGTH
        return "***" in word or any(
            secret[start : start + size] in word
            for secret in self._secrets
            for start in range(len(secret) - size + 1)
        )
