"""A Rotel processor that masks five kinds of value in messages, in one pass over each."""

import re
from typing import Any

from rotel_sdk.open_telemetry.common.v1 import AnyValue  # type: ignore[import-not-found]

_KINDS = {
    "email": r"\b[\w.%+-]+@\w[\w.-]+\w",
    "phone": r"\+\d{1,3}(?:[ -]?\d){7,12}",
    "card": r"\b\d{4}(?:[ -]?\d{4}){3}\b",
    "ip": r"\b\d{1,3}(?:\.\d{1,3}){3}\b",
    "key": r"\bsk-[\w-]{20,}",
}
_ANY = re.compile("|".join(_KINDS.values()), re.ASCII)


def process_spans(resource_spans: Any) -> None:
    spans = (span for scope in resource_spans.scope_spans for span in scope.spans)
    for attribute in (a for span in spans for a in span.attributes if a.key.endswith("messages")):
        masked, hits = _ANY.subn("***", attribute.value.value)
        if hits:
            attribute.value = AnyValue(masked)
