"""The sender's own tags on a call, such as its tenant or prompt version."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from swapgate_core.chat.params import is_param
from swapgate_core.chat.values import as_object
from swapgate_core.event import TraceEvent
from swapgate_daemon.decode.memo import Memo

MOST_TAGS = 32
LONGEST_NAME = 100
LONGEST_VALUE = 256
"""Characters. A longer value is content, not a tag, and cutting it could hide it from redaction."""

LITELLM_TAGS = {
    "user_api_key_team_alias": "team",
    "user_api_key_team_id": "team_id",
    "user_api_key_org_alias": "organization",
    "user_api_key_alias": "key_alias",
}

Tag = tuple[str, Any]

# A user's id is stored only as the pseudonym in `user_id`, and a credential not at all.
_IS_PRIVATE = re.compile(
    r"user[._-]?(id|name)?$|(session|thread|conversation)[._-]?id$|e-?mail|phone|(^|[._-])ip($|[._-])"
    r"|token$|secret|passw|api[._-]?key$|authoriz|cookie|credential|headers?($|[._-])",
    re.IGNORECASE,
).search
# What LangChain, LangGraph and Langfuse add to the application's metadata.
_IS_GENERATED = re.compile(
    r"ls_|lc_|langgraph_(?!node)|checkpoint_|LANG(SMITH|CHAIN)_|langfuse_|_"
    r"|(model|model_name|stream|usage_metadata|revision_id|attributes|resourceAttributes|scope)$"
).match
_NO_VALUE = ("", "None", "null")


def _is_tag(name: str) -> bool:
    is_setting = is_param(name) or _IS_GENERATED(name)
    return 0 < len(name) <= LONGEST_NAME and not (is_setting or _IS_PRIVATE(name))


IS_TAG = Memo(_is_tag)


def add_tags(event: TraceEvent, tags: Iterable[Tag]) -> None:
    """Keep short scalars and lists of them. Of two with one name, the first is kept."""
    kept = event.attributes or {}
    for name, value in tags:
        if len(kept) == MOST_TAGS:
            break
        if name not in kept and IS_TAG[name] and _fits(value) and not _is_id_of(event, value):
            kept[name] = value
    event.attributes = kept or None


def tags_in(metadata: Any) -> Iterable[Tag]:
    return as_object(metadata).items()


def _fits(value: Any) -> bool:
    if type(value) is str:
        return len(value) <= LONGEST_VALUE and value not in _NO_VALUE and value[0] != "{"
    if type(value) is list:
        is_flat = len(value) <= MOST_TAGS and all(type(item) is str for item in value)
        return is_flat and 0 < sum(map(len, value)) <= LONGEST_VALUE
    return type(value) in (bool, float) or (type(value) is int and abs(value) < 2**63)


def _is_id_of(event: TraceEvent, value: Any) -> bool:
    if not (event.user_id or event.session_id):
        return False
    values = value if type(value) is list else [value]
    return any(str(item) in (event.user_id, event.session_id) for item in values)
