"""Redacting the cases of a draft, which is the last step before they can be sent anywhere."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from swapgate_core.config import Config
from swapgate_core.progress import Progress, silent
from swapgate_core.redaction.key import key_for_reading
from swapgate_core.redaction.ner import EntityModel
from swapgate_core.redaction.redactor import Redactor

_OPT_OUT = ", or pass --no-ner to draft without the model"


class DraftRedactor:
    """Today's rules, whichever rules the rows were stored under, and optionally the model.

    `profile` is the store's, or several with " and " between them. The strictest of those and the
    configured one applies, except that rows which were stored as they came stay so unless a profile
    is configured. With `ner` None, the model is used under `dpdp-strict`.
    """

    def __init__(
        self, config: Config, *, ner: bool | None = None, profile: str | None = None
    ) -> None:
        settings = config.redaction.at_least(profile)
        if profile == "none" and "profile" not in config.redaction.model_fields_set:
            settings = settings.model_copy(update={"profile": "none"})
        self._redactor = Redactor(settings, key_for_reading(config))
        wanted = settings.profile == "dpdp-strict" if ner is None else ner
        self.uses_model = wanted
        self._model = EntityModel(settings.ner_model, opt_out=_OPT_OUT) if wanted else None

    def redact(self, records: Sequence[Any], progress: Progress = silent) -> list[Any]:
        """Each record is decoded JSON. `progress` is told only about the model's work."""
        if self._model:
            self._model.progress = progress
        return self._redactor.values(records, self._model)
