"""`[redaction]`: what is hidden before anything reaches disk."""

from typing import Literal

from pydantic import Field

from swapgate_core.config.base import Section

Profile = Literal["default", "none"]


class RedactionConfig(Section):
    profile: Profile = Field("default", description="Which kinds of personal data to hide.")
