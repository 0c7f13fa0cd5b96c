"""Images, sound and documents as OpenAI chat parts."""

from __future__ import annotations

import mimetypes
from typing import Any

from swapgate_core.chat.values import as_name, first

Part = dict[str, Any]

MEDIA_TYPES = frozenset(
    f"{kind}{form}"
    for kind in ("image", "file", "audio")
    for form in ("", "-data", "-url")  # the Vercel AI SDK's tool results have these
) | {"image_url", "input_image", "input_file", "document", "blob", "uri", "binary", "media"}


def to_media(part: Part) -> Part | None:
    """An image, sound or document in OpenAI's shape, if its bytes or address are there."""
    fields = dict(part)
    for key in ("source", "image_url", "image", "file"):
        if isinstance(part.get(key), dict):
            fields |= part[key]
    mime = _mime_type(fields)
    places = ("url", "uri", "fileUri", "file_uri", "file_data", "data", "content", "image_url")
    place = first(fields, *places, "image", "bytes", "base64")
    if not place or not isinstance(place, str):
        return None
    if fields.get("type") == "text":
        return {"type": "text", "text": place}
    if place.startswith("data:"):
        mime = place[5:100].partition(";")[0]
    elif "://" not in place[:16]:
        if not mime:
            return None
        place = f"data:{mime};base64,{place}"
    if mime.startswith("image") or "image" in part["type"] or part.get("modality") == "image":
        return {"type": "image_url", "image_url": {"url": place} | _texts(fields, "detail")}
    if not place.startswith("data:") or mime.startswith("video"):
        return None
    if mime.startswith("audio"):
        encoding = "mp3" if mime == "audio/mpeg" else mime.rpartition("/")[2]
        audio = {"data": place.partition(",")[2], "format": encoding}
        return {"type": "input_audio", "input_audio": audio}
    return {"type": "file", "file": {"file_data": place} | _texts(fields, "filename")}


def _mime_type(fields: Part) -> str:
    named = as_name(first(fields, "mime_type", "media_type", "mediaType", "mimeType"))
    return named or mimetypes.types_map.get(f".{fields.get('format')}", _by_format(fields))


def _by_format(fields: Part) -> str:
    """Bedrock names a format, and not all of them are known to `mimetypes`."""
    name = as_name(fields.get("format"))
    return f"{'image' if fields['type'] == 'image' else 'application'}/{name}" if name else ""


def _texts(fields: Part, key: str) -> dict[str, str]:
    return {key: fields[key]} if isinstance(fields.get(key), str) else {}
