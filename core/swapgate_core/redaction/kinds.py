"""The form of a pseudonym, and the built-in kinds. Users' patterns and words add their own."""

import re
from enum import StrEnum

PSEUDONYM = re.compile(r"<([A-Z][A-Z_]*)_([0-9a-f]{12,})>")
"""Group 1 is the kind and group 2 the digest."""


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
