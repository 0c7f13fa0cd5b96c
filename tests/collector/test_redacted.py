import json

import pytest

from swapgate_core.config import load_config
from swapgate_core.redaction import Redactor
from swapgate_daemon import redact as redacted
from tests.support.decoding import read


def call(number):
    system = [{"role": "system", "content": "Copy boss@example.com."}] * (number % 3 > 0)
    messages = [*system, {"role": "user", "content": f"I am buyer{number}@example.com"}]
    answer = f"Hello buyer{number}@example.com" if number % 2 else None
    return {"model": "m", "messages": messages, "response": answer, "user": f"u{number % 5}"}


@pytest.mark.parametrize("slice_bytes", [1, 3000, 15_000])
def test_a_table_is_redacted_in_slices_as_it_is_whole(monkeypatch, slice_bytes):
    batch = read("litellm", *map(call, range(201)))
    redactor = Redactor(load_config().redaction, b"k" * 32)
    whole = redacted.redact(batch, redactor).tables["traces"].to_pylist()
    monkeypatch.setattr(redacted, "_SLICE_BYTES", slice_bytes)
    assert redacted.redact(batch, redactor).tables["traces"].to_pylist() == whole
    assert (len(whole), "@example" in json.dumps(whole)) == (201, False)
