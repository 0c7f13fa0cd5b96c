"""One value has one pseudonym, two values have two, and erasure finds each. All are made up."""

import hmac
import itertools
import json

import pytest

from swapgate_core.config.redaction import RedactionConfig
from swapgate_core.redaction import PSEUDONYM, Redactor
from swapgate_core.redaction.kinds import national
from tests.support.redaction import KEY, custom, redactor

UUID = "123e4567-e89b-12d3-a456-426614174000"


def pseudonym(value, frame="{}"):
    [found] = PSEUDONYM.finditer(redactor("dpdp-strict").text(frame.replace("{}", value)))
    return found[0]


@pytest.mark.parametrize("key", [KEY, KEY * 2, KEY * 3])
def test_a_pseudonym_is_an_hmac_of_kind_and_value(key):
    digest = hmac.new(key, b"EMAIL:ana@example.com", "sha256").hexdigest()
    assert Redactor(RedactionConfig(), key).text("Ana@example.com") == f"<EMAIL_{digest[:16]}>"


def test_stored_pseudonyms_never_change():
    assert redactor("dpdp-strict").text("+91 98765 43210, 098765 43210, DOB 14/03/1990") == (
        "<PHONE_e988e401a21df8036114>, <PHONE_e988e401a21df803>, DOB <BIRTH_DATE_6581d9b511035760>"
    )


@pytest.mark.parametrize(
    ("frame", "spellings"),
    [
        ("{}", ["Ana@Example.com", "ana@example.com", "ana%40example.com"]),
        ("{}", ["jo@Müller.example", "jo@xn--mller-kva.example", "jo@m\\u00fcller.example"]),
        ("tel {}", ["+91 98765 43210", "+919876543210", "0091-98765-43210", "91 9876543210"]),
        ("tel {}", ["098765-43210", "९८७६५४३२१०", "(987) 654 3210"]),
        ("tel {}", ["415.555.0123", "1-415-555-0123", "14155550123"]),
        ("tel {}", ["(415) 555-0123 x7", "4155550123 ext. 7"]),
        ("tel {}", ["+44 (0)20 7946 0958", "011 44 20 7946 0958", "(+44) 2079460958"]),
        ("tel {}", ["+52 1 55 1234 5678", "+52 55 1234 5678"]),
        ("{}", ["4111111111111111", "4111-1111-1111-1111", "４１１１ １１１１ １１１１ １１１１"]),
        ("{}", ["GB82 WEST 1234 5698 7654 32", "gb82west12345698765432"]),
        ("{}", ["2001:DB8:0:0:0:0:0:1", "2001:db8::1"]),
        ("{}", ["ABCPE1234F", "abcpe1234f"]),
        ('{"end_user": "{}"}', [UUID, UUID.replace("-", "").upper()]),
        ('{"end_user": "{}"}', ["𠮷田", json.dumps("𠮷田")[1:-1]]),
        ("My name is {}", ["Ana O'Neil", "ANA O’NEIL", "ana o'neil"]),
        ("DOB: {}", ["14/03/1990", "3-14-1990", "1990-03-14", "14th March 1990", "19900314"]),
        ("DOB: {}", ["Mar 4, 1990", "04.03.1990", "04031990"]),
        ("Address: {}", ["12, MG Road, Pune 411 001", "12 mg road Pune 411001"]),
    ],
)
def test_spellings_share_a_pseudonym_that_erasure_finds(frame, spellings):
    [name] = {pseudonym(spelling, frame) for spelling in spellings}
    assert all(name in redactor().pseudonyms(spelling) for spelling in spellings)


def test_a_json_number_is_the_same_number_with_a_fraction_of_zero():
    assert pseudonym("4155550123.0", '{"tel": {}}') == pseudonym("4155550123", "tel {}")


@pytest.mark.parametrize(
    ("frame", "values"),
    [
        ("tel {}", ["+91 98765 43210", "+1 987 654 3210", "+44 9876 543210", "007 987 654 3210"]),
        ("tel {}", ["+49 151 23456789", "+49 5123 456789", "+1 512 345 6789"]),
        ("tel {}", ["+86 138 1234 5678", "+86 381 234 5678", "+1 381 234 5678"]),
        ("tel {}", ["0151 23456789", "05123 456789"]),
        ("tel {}", ["(19) 93234-5678", "(89) 93234-5678", "(99) 3234-5678"]),
        ("tel {}", ["415-555-0123", "415-555-0123 x7", "415-555-0123 x8"]),
        ("tel {}", ["4155550123", "+41 5555 0123"]),
        ("{}", ["jo@straße.example", "jo@strasse.example", "j.o@strasse.example"]),
        ('{"end_user": "{}"}', ["u-12", "u1-2", "\\ud842\\udfb7", "\\ud842\\udfb8"]),
        ("DOB: {}", ["1/11/1990", "11/1/1990"]),
        ("Address: {}", ["1/23 High St", "12/3 High St", "123 High St"]),
        ("password: {}", ["Hunter-2", "hunter-2", "hunter2"]),
    ],
)
def test_erasing_one_value_does_not_reach_another(frame, values):
    for one, other in itertools.permutations(values, 2):
        assert pseudonym(one, frame) not in redactor().pseudonyms(other)


@pytest.mark.parametrize(
    ("international", "at_home"),
    [
        ("+91 98765 43210", ["98765 43210", "09876543210", "091 98765 43210"]),
        ("+1 415 555 0123", ["(415) 555-0123", "1 415 555 0123"]),
        ("+33 6 12 34 56 78", ["06 12 34 56 78", "33612345678"]),
        ("+39 06 1234 5678", ["06 1234 5678"]),
        ("+7 912 345-67-89", ["8 (912) 345-67-89", "79123456789"]),
        ("+7 495 123-45-67", ["495 123-45-67", "8 495 123-45-67"]),
        ("+86 138 1234 5678", ["13812345678", "013812345678"]),
        ("+86 139 1234 5678", ["13912345678"]),
        ("+36 20 123 4567", ["20 123 4567", "06 20 123 4567"]),
        ("+55 11 91234-5678", ["(11) 91234-5678"]),
    ],
)
def test_a_number_and_its_national_spellings_lead_to_each_other(international, at_home):
    whole = pseudonym(international)
    assert national(whole) == pseudonym(at_home[0], "tel {}") != whole
    for spelling in at_home:
        assert pseudonym(spelling, "tel {}") in redactor().pseudonyms(international)
        assert whole in redactor().countries(spelling)


def test_a_number_is_not_taken_for_another_kind_with_the_same_digits():
    assert pseudonym("192168120", "SSN {}") not in redactor().pseudonyms("192.168.1.20")
    assert pseudonym("919876543210", "A/c {}") not in redactor().pseudonyms("+919876543210")
    user = pseudonym("+919876543210", '{"end_user": "{}"}')
    assert user in redactor().pseudonyms("+91 98765 43210")


def test_own_kinds_ignore_only_case_spaces_and_dashes():
    own = custom(patterns={"CODE": r"(?i)c[+#. -]*\d"})
    assert len({own.text(code) for code in ("C-1", "c 1", "C1")}) == 1
    assert len({own.text(code) for code in ("C++1", "C#1", "C.1", "C1")}) == 4


def test_an_allowed_number_stays_at_home_but_not_in_another_country():
    own = custom(allow=["+1 800 555 0100"])
    assert own.text("1-800-555-0100, +18005550100") == "1-800-555-0100, +18005550100"
    assert PSEUDONYM.fullmatch(own.text("+91 80055 50100"))
