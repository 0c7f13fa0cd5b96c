"""Finding people and places with a named-entity model, which needs the `ner` extra."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from swapgate_core.errors import UsageError
from swapgate_core.progress import Progress, silent
from swapgate_core.redaction.kinds import PSEUDONYM, Kind, kind_of
from swapgate_core.redaction.mentions import Value
from swapgate_core.redaction.names import is_name_word
from swapgate_core.redaction.view import spelled

_KINDS = {"PER": Kind.NAME, "PERSON": Kind.NAME, "LOC": Kind.PLACE, "LOCATION": Kind.PLACE}
_BOUNDARY = re.compile(r'[\0"]|\n\s*\n|[A-Za-z0-9+/]{64,}')  # strings, paragraphs and encoded data
_PASSAGE = re.compile(r"(?s).{1,600}\Z|.{1,600}(?:[.!?]\s|\n)|.{1,600}\s|.{1,600}")
_IDENTIFIER = re.compile(r"[\W\d_a-z]*")
_HOUSE = r"(?!(?:19|20)\d\d\b)\d{1,5}[a-z]?"  # not a year
_NUMBER_BEFORE = re.compile(rf"(?<![\w.,$]){_HOUSE} \Z")
_NUMBER_AFTER = re.compile(rf" {_HOUSE}\b(?![.,:]\d)")
_BATCH_CHARACTERS = 4000
_WINDOW_OVERLAP = 32  # tokens, for a passage that is longer than the model's window


class EntityModel:
    """A token classifier from the Hugging Face hub or a folder. It is a `FindEntities`."""

    def __init__(self, name: str, progress: Progress = silent, *, opt_out: str = "") -> None:
        self.progress = progress
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        try:
            import torch  # noqa: F401  (transformers imports without it, and fails later)
            import transformers
        except ImportError:
            raise UsageError(
                "Finding names with a model needs the `ner` extra",
                f"Run `pip install '.[ner]'` in a clone of swapgate{opt_out}.",
            ) from None
        library: Any = transformers
        library.logging.set_verbosity_error()
        library.logging.disable_progress_bar()
        try:
            self._pipeline = library.pipeline(
                "token-classification", name, aggregation_strategy="first", stride=_WINDOW_OVERLAP
            )
        except (OSError, ValueError) as error:
            raise UsageError(
                f"Cannot load the model {name}: {str(error).splitlines()[0]}",
                f"Set redaction.ner_model to a model on the hub or to a folder{opt_out}.",
            ) from error
        labels = {
            label.rpartition("-")[2] for label in self._pipeline.model.config.id2label.values()
        }
        if labels.isdisjoint(_KINDS):
            raise UsageError(
                f"The model {name} has no label for people or places",
                "Set redaction.ner_model to a model with the labels PER and LOC.",
            )

    def __call__(self, records: Sequence[bytes]) -> list[list[Value]]:
        passages = [list(_passages(spelled(record))) for record in records]
        # A system prompt is read once however many records hold it. Like lengths need no padding.
        distinct = sorted(
            {passage for each in passages for passage in each}, key=lambda p: (len(p), p)
        )
        found: dict[str, list[Value]] = {}
        while batch := _next_batch(distinct, len(found)):
            results = self._pipeline(batch, batch_size=len(batch))
            for passage, entities in zip(batch, results, strict=True):
                found[passage] = list(_values(passage, entities))
            self.progress("Finding names", len(found), len(distinct))
        return [[value for passage in each for value in found[passage]] for each in passages]


def _passages(text: str) -> Iterator[str]:
    """The stretches of prose, with each pseudonym cut down to a word."""
    text = PSEUDONYM.sub(lambda match: f"[{kind_of(match[0]).lower()}]", text)
    for stretch in _BOUNDARY.split(text):
        for passage in map(str.strip, _PASSAGE.findall(stretch)):
            if not _IDENTIFIER.fullmatch(passage) or re.search("[a-z] [a-z]", passage):
                yield passage


def _next_batch(passages: list[str], start: int) -> list[str]:
    end = min(start + 1, len(passages))
    while (
        end < len(passages) and (end + 1 - start) * (len(passages[end]) + 16) <= _BATCH_CHARACTERS
    ):
        end += 1
    return passages[start:end]


def _values(passage: str, entities: list[dict[str, Any]]) -> Iterator[Value]:
    for entity in entities:
        group, start, end = entity["entity_group"], entity["start"], entity["end"]
        kind = _KINDS.get(group)
        # Models often take a street for a firm or a person. Its house number gives it away.
        before = _NUMBER_BEFORE.search(passage, max(start - 8, 0), start)
        after = _NUMBER_AFTER.match(passage, end)
        if (before and after and group != "MISC") or (kind == Kind.PLACE and (before or after)):
            yield Value(
                Kind.ADDRESS,
                passage[
                    before.start() if before else start : after.end() if after else end
                ].encode(),
            )
        elif kind:
            for line in re.split(r"[\n\[\]]", passage[start:end]):
                text = line.strip(" .,;:-'\r\t").encode()
                if any(map(is_name_word, text.split())):
                    yield Value(kind, text)
