"""`[redaction]`: what is hidden before anything reaches disk."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, SecretStr

from swapgate_core.config.base import ConfigPath, Section

Profile = Literal["default", "bharat", "dpdp-strict", "none"]
PROFILES: tuple[Profile, ...] = ("none", "default", "bharat", "dpdp-strict")
"""Each hides all that those before it do."""


def _kind(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z_]{0,39}", name):
        raise ValueError("a kind is up to 40 letters and underscores, such as EMPLOYEE_ID")
    return name


Kind = Annotated[str, AfterValidator(_kind)]


class RedactionConfig(Section):
    profile: Profile = Field("default", description="Which kinds of personal data to hide.")
    key: SecretStr | None = Field(
        None,
        description="A pseudonym key of 32 characters or more that several collectors share. "
        "Set it through SWAPGATE_REDACTION_KEY. By default each store makes its own.",
    )
    key_file: ConfigPath | None = Field(
        None, description="A file that holds the shared key. `key` wins over it."
    )
    patterns: dict[Kind, str] = Field(
        default_factory=dict,
        description="More to hide: an RE2 pattern for each kind. If it has a group named "
        "`value`, only that group is hidden.",
    )
    words: dict[Kind, list[str]] = Field(
        default_factory=dict,
        description="More to hide: whole words or phrases for each kind, in any letter case.",
    )
    word_files: dict[Kind, ConfigPath] = Field(
        default_factory=dict, description="Like `words`, from files with one entry a line."
    )
    ner_model: str = Field(
        "dslim/bert-base-NER",
        description="The model that `--ner` finds people and places with: its name on the "
        "Hugging Face hub, or a folder.",
    )
    allow: list[str] = Field(
        default_factory=list,
        description="Values that are never hidden, in any spelling, such as a support address.",
    )
    allow_patterns: list[str] = Field(
        default_factory=list,
        description="RE2 patterns. A value that one of them matches whole is never hidden.",
    )

    def at_least(self, stored: str | None) -> "RedactionConfig":
        """With the strictest of this profile and a store's, which may be `default and bharat`."""
        named = [self.profile, *(stored or "").split(" and ")]
        return self.model_copy(update={"profile": next(p for p in PROFILES[::-1] if p in named)})
