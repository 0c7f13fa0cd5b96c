"""A quick reading of the commonest content: GenAI messages, as JSON text, of one text part each.

Each function gives None for any other value, which then takes the general way.
"""

from __future__ import annotations

from typing import Annotated, Any, Literal

import msgspec

from swapgate_core.chat import Message, Reply, to_finish_reason

_LONGEST = 2**18  # characters; a longer text may be over the limits on items
_OPENING = 64  # characters, within which the first message names its parts


class _Part(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    type: Literal["text"]
    content: Annotated[str, msgspec.Meta(min_length=1)]


class _Message(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    role: Literal["system", "user", "assistant"]
    parts: tuple[_Part]
    finish_reason: str | None = None


_decode = msgspec.json.Decoder(list[_Message]).decode


def plain_messages(value: Any) -> list[Message] | None:
    if not (found := _read(value)):
        return None
    return [{"role": message.role, "content": message.parts[0].content} for message in found]


def plain_answer(value: Any) -> Reply | None:
    if not (found := _read(value)) or len(found) > 1:
        return None
    return Reply(found[0].parts[0].content, None, to_finish_reason(found[0].finish_reason))


def _read(value: Any) -> list[_Message] | None:
    if type(value) is not str or len(value) > _LONGEST or '"parts"' not in value[:_OPENING]:
        return None
    try:
        return _decode(value)
    except (ValueError, RecursionError):
        return None
