"""Which phone numbers are the same, and which may be.

A number written without its country could be of any country, so it can share a pseudonym with
none that names one: two countries' numbers would meet through it. Its pseudonym is instead the
start of theirs (see `kinds.national`), and erasure and replay decide what that is worth.
"""

from __future__ import annotations

import re

Number = tuple[bytes, bytes]
"""The calling code, which is empty if none was written, and the national number."""

# ITU-T E.164: calling codes are prefix-free, and all but these have three digits.
_CODE = rb"[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|[2-9]\d\d"
# North America dials 1 before a national number, and Russia 8. Most Chinese mobiles look the
# same, so their 1 counts as part of the calling code.
_LONG_DISTANCE = rb"1(?=[2-9][0-8]\d[2-9]\d{6}(?!\d))|8(?=[3489][0-8]\d{8}(?!\d))"
_ABROAD = rb"\+0*|00+|011(?=\d{11})|(?=\d{12})"  # no national number has twelve digits
_NUMBER = re.compile(
    rb"(?:(?:%b)(86(?:%b)|%b)|%b)?0*(\d{4,})(?:(?:x|ext)(\d+))?"
    % (_ABROAD, _LONG_DISTANCE, _CODE, _LONG_DISTANCE),
    re.IGNORECASE,
)
_USUAL = 10  # so many digits are a national number, even if they start like a calling code
_SEPARATORS = b" \t()./-"
_MOBILE_MARKS = {b"52": b"1", b"54": b"9"}  # which Mexico and Argentina may put after the code
_TRUNKS = {b"1": b"1", b"7": b"8", b"36": b"6", b"370": b"8", b"375": b"80", b"861": b"1"}
"""What, besides zeros, may stand before a national number at home."""


def read(value: bytes) -> Number | None:
    """An extension is kept, since it tells apart the people behind one switchboard."""
    if not (number := _NUMBER.fullmatch(value.translate(None, _SEPARATORS))):
        return None
    code, national, extension = number.groups(b"")
    if code in _MOBILE_MARKS and len(national) == 11:
        national = national.removeprefix(_MOBILE_MARKS[code])
    return code, national + b"x" + extension if extension else national


def without_country(number: Number) -> set[Number]:
    """How a number is read where it was written with no sign of its country."""
    code, national = number
    prefixes = (b"", _TRUNKS.get(code, b""), code if len(code + national) > _USUAL else b"")
    return {(b"", prefix + national) for prefix in prefixes}


def with_country(national: bytes) -> set[Number]:
    """Every number that `without_country` turns into these digits."""
    codes = [*filter(re.compile(_CODE).fullmatch, (b"%d" % n for n in range(1000))), b"861"]
    readings = (
        (code, national.removeprefix(prefix))
        for code in codes
        for prefix in (b"", _TRUNKS.get(code, b""), code)
    )
    return {number for number in readings if (b"", national) in without_country(number)}
