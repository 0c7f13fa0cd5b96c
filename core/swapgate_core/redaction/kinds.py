"""The form of a pseudonym, and the built-in kinds. Users' patterns and words add their own."""

import re
from enum import StrEnum

PSEUDONYM = re.compile(r"<([A-Z][A-Z_]*)_([0-9a-f]{12,})>")
"""Group 1 is the kind and group 2 the digest."""

PHONE = re.compile(r"(PHONE_[0-9a-f]{16})([0-9a-f]{4})?")
"""Inside the brackets. Group 1 stands for the national number, and group 2 for its country."""


PART = re.compile(r"<((?:NAME|ADDRESS)_[0-9a-f]{16})(0[1-3])>")
"""Of a part of a name or an address. Group 1 stands for the whole, and group 2 is a `Part`."""


class Part(StrEnum):
    FIRST = "01"  # a given name, or a street with its number
    MIDDLE = "02"  # a middle name, or a town
    LAST = "03"  # a surname, or a postcode


def part_of(whole: str, part: Part) -> str:
    return f"{whole[:-1]}{part}>"


def whole_of(pseudonym: str) -> str:
    """The pseudonym of the name or address that this is a part of. Others stay."""
    part = PART.fullmatch(pseudonym)
    return f"<{part[1]}>" if part else pseudonym


def kind_of(pseudonym: str) -> str:
    return pseudonym[1:].rpartition("_")[0]


def national(pseudonym: str) -> str:
    """The pseudonym of the same phone number written without its country. Others stay."""
    phone = PHONE.fullmatch(pseudonym[1:-1])
    return f"<{phone[1]}>" if phone else pseudonym


class Kind(StrEnum):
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
    AADHAAR = "AADHAAR"
    AADHAAR_VID = "AADHAAR_VID"
    PAN = "PAN"
    GSTIN = "GSTIN"
    UPI = "UPI"
    PASSPORT = "PASSPORT"
    VOTER_ID = "VOTER_ID"
    DRIVING_LICENCE = "DRIVING_LICENCE"
    VEHICLE = "VEHICLE"
    BANK_ACCOUNT = "BANK_ACCOUNT"
    NATIONAL_ID = "NATIONAL_ID"
    NAME = "NAME"
    PLACE = "PLACE"
    ADDRESS = "ADDRESS"
    BIRTH_DATE = "BIRTH_DATE"


KINDS = tuple(kind.value for kind in Kind)
