"""`[archive]`: the shared folder or bucket of a fleet."""

from __future__ import annotations

from datetime import timedelta
from pathlib import Path

from pydantic import Field, SecretStr, ValidationInfo, field_validator

from swapgate_core.config.base import Duration, Section, absolute


class ArchiveConfig(Section):
    url: str | None = Field(None, description="A shared folder, or s3://BUCKET/PREFIX.")
    collector: str | None = Field(
        None,
        pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$",
        description="This collector's partition. The default is the store's random id.",
    )
    delay: Duration = Field(timedelta(minutes=5), description="Events are shipped within this.")
    endpoint: str | None = Field(None, description="The URL of an S3-compatible server.")
    region: str | None = Field(None, description="The bucket's region.")
    access_key: str | None = Field(None, description="Without one, AWS's usual chain is used.")
    secret_key: SecretStr | None = Field(None, description="The secret of access_key.")

    @field_validator("url")
    @classmethod
    def _locate(cls, url: str | None, info: ValidationInfo) -> str | None:
        if url is None or url.startswith("s3://"):
            return url
        if "://" in url.removeprefix("file://"):
            raise ValueError("must be a folder or start with s3://")
        return str(absolute(Path(url.removeprefix("file://")), info))
