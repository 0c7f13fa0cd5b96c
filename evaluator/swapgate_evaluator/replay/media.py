"""An image, sound or document in a message, in the terms that every API needs."""

from __future__ import annotations

import mimetypes
from typing import Any, NamedTuple


class Media(NamedTuple):
    mime_type: str
    data: str = ""  # base64, or empty if it is only linked to
    url: str = ""
    name: str | None = None

    @property
    def kind(self) -> str:
        family = self.mime_type.partition("/")[0]
        return family if family in ("image", "audio", "video") else "document"

    @property
    def subtype(self) -> str:
        return self.mime_type.partition("/")[2]

    @property
    def is_text(self) -> bool:
        return self.mime_type.startswith("text/") or self.subtype in ("json", "xml", "yaml")


def media_in(part: dict[str, Any]) -> Media | None:
    """None for text, and for a part that has no equivalent in OpenAI chat."""
    match part:
        case {"image_url": {"url": str(url)}}:
            return _at(url, "image/jpeg")
        case {"file": {"file_data": str(url)} as file}:
            return _at(url, "application/pdf")._replace(name=file.get("filename"))
        case {"input_audio": {"data": str(data), "format": encoding}}:
            return Media(f"audio/{encoding}", data)
    return None


def require_media(part: dict[str, Any]) -> Media:
    if (media := media_in(part)) is None:
        raise ValueError(f"it has a part of type {part['type']}")
    return media


def _at(url: str, usual_type: str) -> Media:
    if url.startswith("data:"):
        head, _, data = url.partition(",")
        return Media(head.removeprefix("data:").partition(";")[0] or usual_type, data)
    if "://" not in url[:16]:
        return Media(usual_type, url)
    return Media(mimetypes.guess_type(url.partition("?")[0])[0] or usual_type, url=url)
