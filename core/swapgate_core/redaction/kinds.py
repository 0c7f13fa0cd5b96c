"""The form of a pseudonym, and the built-in kinds. Users' patterns and words add their own."""

import re
from enum import StrEnum

PSEUDONYM = re.compile(r"<([A-Z][A-Z_]*)_([0-9a-f]{12,})>")
"""Group 1 is the kind and group 2 the digest."""

PHONE = re.compile(r"(PHONE_[0-9a-f]{16})([0-9a-f]{4})?")
"""Inside the brackets. Group 1 stands for the national number, and group 2 for its country."""


def kind_of(pseudonym: str) -> str:
    return pseudonym[1:].rpartition("_")[0]


def national(pseudonym: str) -> str:
    """The pseudonym of the same phone number written without its country. Others stay."""
    phone = PHONE.fullmatch(pseudonym[1:-1])
    return f"<{phone[1]}>" if phone else pseudonym


class Kind(StrEnum):
    # default
    EMAIL = "EMAIL"
    PHONE = "PHONE"
    CARD = "CARD"
    IBAN = "IBAN"
    SSN = "SSN"
    IP = "IP"
    API_KEY = "API_KEY"
    JWT = "JWT"
    PRIVATE_KEY = "PRIVATE_KEY"
    SECRET = "SECRET"
    USER = "USER"
    # bharat
    AADHAAR = "AADHAAR"
    AADHAAR_VID = "AADHAAR_VID"
    PAN = "PAN"
    GSTIN = "GSTIN"
    UPI = "UPI"
    # dpdp-strict
    PASSPORT = "PASSPORT"
    VOTER_ID = "VOTER_ID"
    DRIVING_LICENCE = "DRIVING_LICENCE"
    VEHICLE = "VEHICLE"
    BANK_ACCOUNT = "BANK_ACCOUNT"
    NAME = "NAME"
    ADDRESS = "ADDRESS"
    BIRTH_DATE = "BIRTH_DATE"


KINDS = tuple(kind.value for kind in Kind)
