"""The `ner` extra, with dslim/bert-base-NER from the Hugging Face hub."""

import importlib.util
import os
import sys

import pytest

from swapgate_core.config import load_config
from swapgate_core.errors import UsageError
from swapgate_core.redaction.drafts import DraftRedactor
from tests.support.redaction import kinds

needs_model = pytest.mark.skipif(
    not importlib.util.find_spec("transformers") and not os.environ.get("CI"),
    reason="needs the ner extra",
)
STORY = "Yesterday Ingrid Halvorsen flew to Trondheim with two bags."


@needs_model
def test_the_model_hides_what_no_rule_points_out_throughout_the_record():
    records = [
        {"asked": "It rained. " * 200 + STORY, "arguments": '{"who": "Halvorsen"}', "n": 1},
        {"asked": "Write to ada@example.com about the kettle."},
    ]
    steps = []
    first, second = DraftRedactor(load_config(), ner=True).redact(
        records, lambda *s: steps.append(s)
    )
    assert kinds(first["asked"]).endswith("Yesterday <NAME> flew to <PLACE> with two bags.")
    assert (kinds(first["arguments"]), first["n"]) == ('{"who": "<NAME>"}', 1)
    assert kinds(second["asked"]) == "Write to <EMAIL> about the kettle."
    assert steps[-1][1] == steps[-1][2]


@needs_model
def test_a_folder_with_no_model_is_named(project):
    (project.root / "empty").mkdir()
    with pytest.raises(UsageError, match="Cannot load the model empty"):
        DraftRedactor(load_config(redaction={"ner_model": "empty"}), ner=True)


def test_a_strict_draft_refuses_to_go_without_the_model_unless_told_to(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(UsageError, match="needs the `ner` extra") as refusal:
        DraftRedactor(load_config(), profile="default and dpdp-strict")
    assert "--no-ner" in refusal.value.remedy
    redactor = DraftRedactor(load_config(), ner=False, profile="dpdp-strict")
    assert kinds(redactor.redact([f"{STORY} KA01MJ2022"])[0]) == f"{STORY} <VEHICLE>"


@pytest.mark.parametrize(
    ("settings", "want"), [({}, "a@b.org"), ({"profile": "default"}, "<EMAIL>")]
)
def test_rows_stored_as_they_came_stay_so_unless_a_profile_is_set(settings, want):
    redactor = DraftRedactor(load_config(redaction=settings), profile="none")
    assert kinds(redactor.redact(["a@b.org"])[0]) == want
