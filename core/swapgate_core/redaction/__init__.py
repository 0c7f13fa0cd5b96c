"""Replacing personal data with keyed pseudonyms."""

from swapgate_core.redaction.key import pseudonym_key
from swapgate_core.redaction.redactor import PSEUDONYM, Redactor

__all__ = ["PSEUDONYM", "Redactor", "pseudonym_key"]
