"""Whether a run of digits that has no label is a phone number.

It is, unless its own form or what stands beside it says that it is something else.
"""

from __future__ import annotations

import functools
import re
from typing import Any

import re2

from swapgate_core.redaction.scan import behind, pattern
from swapgate_core.redaction.view import QUOTE

_YEAR = r"(?:1[5-9]|20)\d\d"
_OTHER_FORMS = {
    "a round amount": r"[1-9].*000|[1-9]\d*00[ -]\d*00",
    "thousands": r"[1-9](?: \d{3}){2,}",
    "a decimal or a version": r"(?!0[1-9]\d*\.\d+\.|\d{3}\.\d{3}\.\d{4}$).*\..*",
    "arithmetic": r"(?![0(]).*(?: - |/).*",
    "a date": rf".*\b(?:{_YEAR}[ -][01]?\d[ -][0-3]?\d|[0-3]?\d[ /-][0-3]?\d[ /-]{_YEAR})\b.*",
    "an ISO date": r"\d{4}-[01]\d-[0-3]\d",
    "a compact date or time": r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?:[ -]?\d{2,9})?",
    "years": rf"{_YEAR}(?:[ -]{_YEAR})+|{_YEAR}[ -].*",
    "a Unix time": r"1[0-9]\d{8}(?:\d{3})?",
    "a range": r"[1-9]\d*0-[1-9]\d*0|[1-9]\d{4,}-[1-9]\d{4,}|(?P<page>[1-9]\d)\d\d-(?P=page)\d\d",
    "scores": r"\d+-\d+ \d+-\d+",
    "a ZIP+4 code": r"\d{5}-\d{4}",
    "a citation": rf".*\({_YEAR}\).*|[^()]*\([^()]*|[^()]*\)[^()]*",
    "a plus that no calling code follows": r"\+.*",
    "an ISBN": r"97[89][\d -]{10,}",
    "single digits": r"0[ -].*|.*\d{2}.*\b\d\b.*\b\d\b.*|.*\b\d|(?:\d ){2}.*",
    "a serial number or a time": r"000.*|0\d{3} \d{4}",
    "a made-up number": r"(?P<digit>\d)(?:(?P=digit)|\W)+|0?123\W?456\W?78?\W?9?0?|9876543210",
    "a limit of integers": r"214748364\d|429496729\d|1677721\d|1000000007|998244353",
}
_OTHER_FORM = pattern("|".join(_OTHER_FORMS.values()))

_UNITS = (
    "[kmgt]i?b|bytes?|bits?|[mnu]s|sec(?:ond)?s?|minutes|hours|days|years|k?m|miles|kg|tons|k?hz|px"
    "|usd|eur|gbp|inr|chf|sek|nok|dkk|pln|kr|won|yen|dollars|euros|rupees|pounds|million|billion"
    "|times|plus|minus|divided|multiplied|mod|tokens|rows|records|items|units|users|people|views"
)
_SIGNS = r"\$|\xc2[\xa3\xa5\xb0]|\xe2\x82[\xa0-\xbf]|\xc3[\x97\xb7]"  # of money, degrees, times
_QUANTITY_AFTER = pattern(
    rf"(?i) ?(?:(?:{_UNITS})\b|{_SIGNS}|%|[*+^=x] ?[\d(<$]|=)"
    r"| [/-] \d|[_\]]|[.,]\d|-\w|/\w| [a-f]\d\b"
)
_QUANTITY_BEFORE = pattern(  # matched against reversed text
    r" ?(?:[$^]|[\xa3\xa5]\xc2|[\xa0-\xbf]\x82\xe2|[\x97\xb7]\xc3|[*+=/<>x-] ?[\d)])| [=<>*+%]"
    r"|[_#/\\~-]|[.,:]\d|\.\w|<<|>>| \d[a-f]\b|(?i: (?:yb|sulp|sunim|semit|fo toor|naht)\b)"
)
_IN_DATA = pattern(  # matched against reversed text: a cell, an argument, or the value of a key
    rf"[\t|,;]|[ ]+\||['{QUOTE}]?\s*,[\d'{QUOTE}]|\s*[\[{{]|\(\w"
    rf"|\s*:['{QUOTE}]|['{QUOTE}]?=| nruter"
)
_STRING_KEY = pattern(rf"(\w+)['{QUOTE}]: ?\[?['{QUOTE}]\Z")
_KEY_OF_TEXT = pattern(
    r"(?i)content|text|message|body|input|query|to|from|home|work|office|value|number"
    r"|.*(?:contact|call(?:er|ee|back)|recipient|sender)(?:_?(?:number|no|id))?"
)
_DFA_MEMORY = 32 << 20
_LONGEST_NATIONAL = 11
_NONE = "x"  # matches no number
_NOT_DIGIT = pattern(r"\D+")


def is_phone(text: bytes, start: int, end: int) -> bool:
    number = text[start:end]
    groups = [group for group in _NOT_DIGIT.split(number) if group]
    digits = b"".join(groups)
    if not 7 <= len(digits) <= 15 or _OTHER_FORM.fullmatch(number):
        return False
    before = behind(text, start, 40)
    if _QUANTITY_AFTER.match(text, end) or _QUANTITY_BEFORE.match(before[::-1]):
        return False
    has_trunk_prefix = digits[0] == ord("0") and 9 <= len(digits) <= 14
    if len(groups) == 1:
        return (
            len(digits) >= 8
            and not _is_data(before, has_trunk_prefix)
            and (has_trunk_prefix or is_dialable(digits))
        )
    if has_trunk_prefix or b"(" in number:
        return True
    is_sequence = len(groups) > 3 and groups in (sorted(groups), sorted(groups, reverse=True))
    if is_sequence or before.endswith(b"[") or (digits[0] == ord("1") and len(digits) < 10):
        return False
    return len(digits) <= _LONGEST_NATIONAL or is_dialable(digits)


def _is_data(before: bytes, has_trunk_prefix: bool) -> bool:
    """In data, the key or the heading says what ungrouped digits are."""
    if key := _STRING_KEY.search(before):
        return not _KEY_OF_TEXT.fullmatch(key[1])
    return not has_trunk_prefix and bool(_IN_DATA.match(before[::-1]))


def is_dialable(digits: bytes) -> bool:
    """Whether it is a number as some country writes it, or a mobile one after its calling code."""
    national, international = _numbering_plans()
    return bool(
        (len(digits) <= _LONGEST_NATIONAL and national.fullmatch(digits))
        or international.fullmatch(digits)
    )


@functools.cache
def _numbering_plans() -> tuple[Any, Any]:
    """All of libphonenumber's plans at once: asking it region by region takes milliseconds."""
    import phonenumbers

    national, international = [], []
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        plan = phonenumbers.PhoneMetadata.metadata_for_region(region)
        assert plan
        kinds = (plan.mobile, plan.fixed_line, plan.toll_free)
        mobile, *others = ((kind and kind.national_number_pattern) or _NONE for kind in kinds)
        national.append(
            f"(?:{re.escape(plan.national_prefix or '')})?(?:{'|'.join([mobile, *others])})"
        )
        international.append(f"{plan.country_code}(?:{mobile})")
    options = re2.Options()
    options.max_mem, options.log_errors = _DFA_MEMORY, False
    national_plan, international_plan = (
        re2.compile("|".join(plans).encode(), options) for plans in (national, international)
    )
    return national_plan, international_plan
