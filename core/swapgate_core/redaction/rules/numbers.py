"""Runs of digits: phone numbers, cards, IPv4 addresses, national ids and bank accounts."""

from __future__ import annotations

import re
import string

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules import formats
from swapgate_core.redaction.rules.context import ID, NONE, NOT_PERSONAL, Label, label_before
from swapgate_core.redaction.rules.ipv4 import IPV4, hide_ipv4
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.rules.phone_numbers import is_phone
from swapgate_core.redaction.scan import Rule, Scan, pattern

_NEXT = r"(?:(?:\)?[ ./-]?\(?| [/-] )\d)"
_QUAD = r"\d{1,3}(?:\.\d{1,3}){3}"
# Logs are full of dates such as 2026-03-14, and RE2 has no look-ahead to leave them out with.
_SEVEN_DIGITS = (
    rf"(?:[013-9]{_NEXT}{{6}}|2[1-9]{_NEXT}{{5}}|2(?:0\d?)?[ ()./-]{{1,3}}\d{_NEXT}{{3}}"
    rf"|20\d\d(?:(?:\)? ?|\.| [/-] )\d{_NEXT}{{2}}|[/-]\d{{3}}))"
)
# After a dash, a dot, an underscore or a time's colon it takes ten, so most ids cost nothing.
_TRIGGER = (
    rf"(?:(?:[^\w.:-]|\D:){_SEVEN_DIGITS}|\+\d{_NEXT}{{6}}|[._:-]\d{_NEXT}{{9}}|[^A-Za-z\d.]{_QUAD})"
    rf"{_NEXT}*"
)
_RUN = pattern(_TRIGGER)
_SPREAD_FOURS = r"\W\d{4}(?:  \d{4} ? \d{4} ? | \d{4}(?:  \d{4} ? | \d{4}  ))\d{4}\b"

_SHAPES = pattern(
    rf"""(?<![\d.])(?P<ip>{IPV4})(?!\w|\.\d(?!\d+(?:\ >|:\ )))
    | (?<![\d+)])(?P<plus>(?:\(\+|\+\ ?\(?)[1-9]{_NEXT}{{6,16}})
    | (?<![^\W_])(?<!\d[.-])(?:
        (?P<fours>\d{{4}}(?P<gap>[ .-])\d{{4}}(?P=gap)\d{{4}}(?P=gap)\d{{4}}(?:(?P=gap)\d{{3}})?
            | 3\d{{3}}[ -]\d{{6}}[ -]\d{{4,5}})
      | (?P<aadhaar>[2-9]\d{{3}}[ -]\d{{4}}[ -]\d{{4}})
      | (?P<ssn>(?!000|666)\d{{3}}-(?!00)\d\d-(?!0000)\d{{4}})
      | (?P<american>(?:(?:00)?1[ .-]?)?
            (?:\([2-9]\d\d\)[ -]?\d{{3}}[ .-]|[2-9]\d\d[/-]\d{{3}}-|[2-9]\d\d\.\d{{3}}\.)\d{{4}}
            | (?<!\d\ )[2-9]\d\d\ [2-9]\d\d[ -]\d{{4}}(?!\ \d)
            | 1\ 8\d\d\ [2-9]\d\d\ \d{{4}}(?!\ \d) | 8\ ?\([3489]\d\d\)\ ?\d{{3}}-\d\d-\d\d
            | \([1-9]\d\)\ ?\d{{4,5}}-\d{{4}})
      | (?P<indian>(?:(?:00)?91[ -]?|0)?[6-9]\d{{4}}[ -]?\d{{5}})
      | (?P<trunk>(?:\(0[1-9]\d{{0,3}}\)\ ?|0[1-9]\d{{0,3}}[ -])(?:\d{{3,4}}[ -]\d{{3,4}})
            | 00[1-9]\d\d?\ [1-9]\d{{0,2}}(?:\ \d{{2,8}}){{1,4}}
            | 0[1-9](?:\d[ /]\d{{8}} | \d\d[ /]\d{{7,8}} | \d{{3}}[ /]\d{{6,7}})
            | 06\ \d{{8}} | 0[67](?:[ .]\d\d){{4}})
      | (?P<plain>\d{{7,19}})
    )(?![^\Wx]|x\D|-\w{{2}}(?<![a-z]{{2}})|\.\d)""",
    re.VERBOSE,
)
_ISSUERS = pattern(
    r"4\d{15}|(?:5[0-8]|2[2-7]|6\d|35|8[12])\d{14}|3[47]\d{13}|3[0689]\d{12}|(?:4\d|62)\d{17}"
)
_DATE = pattern(
    r"(?:(?:19|20)\d\d([./-])[01]?\d\1[0-3]?\d|[0-3]?\d([./-])[0-3]?\d\2(?:19|20)\d\d"
    r"|(?<=\b20\d\d[/-])[01]?\d[/-][0-3]?\d)(?![.-]?\d)"
)
_DATE_OR_FRACTION = pattern(rf"{_DATE.pattern.decode()}|\d++\.(?!0\b)\d++(?!{_NEXT})")
_DECIMAL = pattern(r"\+?\d+\.(?!0\b)\d+")
_EXTENDED = r" ?(?:x|ext\.? ?)\d{1,6}\b"
_EXTENSION = pattern(f"(?i){_EXTENDED}")
_JOINED = pattern(r"[^\Wx]|x\D|-[0-9a-f]{4}|:\d\d|,\d{3}\b|%")
_LINE_LABEL = pattern(
    rf"(?i)(?:{_EXTENDED})?+(?:[ -]\(?(?:office|mobile|cell|fax|home|work)\)?[ ,;]*(?![ \w:])"
    r"| is my (?:new )?(?:phone|mobile|cell|number))"
)
_LOCAL = pattern(r"\d{3}-\d{4}")
_SUM = pattern(r"[1-9]\d* [/-] \d+$|[1-9]\d{0,2}(?:\.?000)+$")
_AFTER_HEX = pattern(r"\b(?=[\d ]*[A-F])[0-9A-F]{4} [0-9A-F]{4} \Z")
_GROUP_END = pattern(r"\d(?= )")
_COLON, _DOT, _BRACKET = b":.("
_DOUBLED = bytes.maketrans(b"0123456789", b"0246813579")
_DIGITS = string.digits.encode()
_SHORT_RUN = pattern(r"[\d /-]{1,9}")  # which means nothing without a label
_LONGEST_REREAD = 128  # reading a longer run again after each date in it would not be linear
_AADHAAR = Label(Kind.AADHAAR, True)
_SEPARATORS = b" ()+./-"
_WORD_GOES_ON = frozenset(string.ascii_letters.encode() + b":")
_ID_MARKS = (b"-", b"_", b"#", b"/", b"$", *(sign.encode() for sign in "€£₹¥"))
_ISLANDS = (b"247", b"290", b"683", b"690")  # whose numbers have four digits
# Digits with the calling code, where all of a country's numbers are alike.
_FULL_LENGTHS = {b"1": 11, b"7": 11, b"33": 11, b"34": 11, b"44": 12, b"91": 12}


_EXAMPLES = [
    "Leave it with me, «PHONE 0151 23456789» works all day",
    "Try «PHONE 612 34 56 78», or «PHONE 4155550123» at night.",
    "Order 4155550123 weighs 2345 6789 kg and costs 612 345 678 €.",
    '{"created": 1767225600, "loyalty": "6465550116", "to": "«PHONE 6465550117»"}',
    "«CARD 4111 1111 1111 1111» from «IP 203.0.113.7», SSN «SSN 536221234»",
    "Aadhaar «AADHAAR 2345 6789 0124», A/c no. «BANK_ACCOUNT 50100123456789»",
]


def rules(level: Level) -> list[Rule]:
    numbers = Numbers(level)
    return [
        Rule(_SPREAD_FOURS, numbers.spread_card, ["Use «CARD 4242  4242  4242  4242»"]),
        Rule(_TRIGGER, numbers.read, _EXAMPLES + formats.numeric_examples()),
    ]


class Numbers:
    def __init__(self, level: Level) -> None:
        self._indian, self._strict = level >= Level.BHARAT, level >= Level.STRICT

    def read(self, scan: Scan, start: int, end: int) -> int:
        text = scan.text
        if (gap := text.find(b"  ", start, start + 8)) > start and gap < end:  # between two columns
            return gap + 1
        start += text[start + 1] == _COLON
        start = _first(text, start, end) if text[start] in b"+(" else start + 1
        shape = _SHAPES.match(text, start)
        if (not shape or shape.lastgroup == "plain") and (
            done := formats.read_numeric(scan, start)
        ):
            return done
        if not shape and (harmless := _DATE_OR_FRACTION.match(text, start)):
            if end - start <= _LONGEST_REREAD:
                return harmless.end()
            self._shapes(scan, harmless.end(), end, NONE)
        elif not shape or not (done := self._self_evident(scan, shape)):
            self._run(scan, start, end)
        elif done < end:
            self._shapes(scan, done, end, NONE)
        if text[end] in _WORD_GOES_ON and (last := text.rfind(b" ", start, end)) > 0:
            return last  # the last digits begin something else, such as an IPv6 address
        return end

    def read_any(self, scan: Scan, start: int) -> int | None:
        """For a rule that has taken this one's place, and found nothing."""
        run = _RUN.match(scan.text, start)
        return self.read(scan, *run.span()) if run else None

    def spread_card(self, scan: Scan, start: int, end: int) -> int | None:
        if not _is_card(scan.text[start + 1 : end].replace(b" ", b"")):
            return self.read_any(scan, start)
        scan.hide(start + 1, end, Kind.CARD)
        return end

    def _run(self, scan: Scan, start: int, end: int) -> None:
        """By its label, or else by a well-known shape in it, or else as any other phone number."""
        if self._whole(scan, start, end, label := label_before(scan, start)):
            return
        self._shapes(scan, start, end, label)
        text = scan.text
        if label == NOT_PERSONAL or (label.name == ID and text[start:end].isdigit()):
            return
        is_free = not scan.hits or scan.hits[-1][1] <= start
        if is_free and not _is_joined(text, end) and is_phone(text, start, end):
            _hide_phone(scan, start, end)

    def _shapes(self, scan: Scan, start: int, end: int, label: Label) -> None:
        text = scan.text
        if _SHORT_RUN.fullmatch(text, start, end):
            return
        if label is NONE and text.endswith(_ID_MARKS, 0, start):
            label = NOT_PERSONAL
        place = max(start, scan.hits[-1][1] if scan.hits else 0)
        while (shape := _SHAPES.search(text, place, end + 4)) and shape.start() < end:
            place = self._shape(scan, shape, label if shape.start() == start else NONE)

    def _self_evident(self, scan: Scan, shape: re.Match[bytes]) -> int | None:
        """Hide what needs no look at the words before it, and return where it ends."""
        name, (start, end) = shape.lastgroup, shape.span()
        if name == "plus":
            return _international(scan, start, end)
        if name == "ip":
            hide_ipv4(scan, start, end)
            return end
        if name == "american" and shape[0][0] == _BRACKET:
            return _hide_phone(scan, start, end)
        if name != "fours":
            return None
        digits = shape[0].translate(None, _SEPARATORS)
        if _is_card(digits) and not (self._indian and _verhoeff(digits)):
            scan.hide(start, end, Kind.CARD)
            return end
        return None

    def _whole(self, scan: Scan, start: int, end: int, label: Label) -> bool:
        """Hide a whole run, however it is grouped, if a label says what it is."""
        text = scan.text
        if not label.adjacent and _LINE_LABEL.match(text, end):
            label = Label(Kind.PHONE, True)
        if not label.name or end - start > 32 or _DECIMAL.fullmatch(text, start, end):
            return False
        number = text[start:end].removesuffix(b".0")
        if _is_joined(text, end):
            return False
        if kind := self._labelled(number, label):
            _hide(scan, start, start + len(number), kind)
        return kind is not None

    def _labelled(self, number: bytes, label: Label) -> str | None:
        if not label.name:
            return None
        digits = number.translate(None, _SEPARATORS)
        size = len(digits)
        if label.name == Kind.PHONE:
            plausible = size >= 9 and (digits != number or (size <= 11 and digits[:1] != b"1"))
            fits = 7 <= size <= 15 and (label.adjacent or plausible or _LOCAL.fullmatch(number))
            fits = fits and not _SUM.match(number)
            return Kind.PHONE if fits and not _is_card(digits) else None
        if label.name == Kind.SSN:
            return Kind.SSN if size == 9 else None
        if label.name == Kind.BANK_ACCOUNT:
            fits = label.adjacent and 8 <= size <= 18
            return Kind.BANK_ACCOUNT if fits and not _is_card(digits) else None
        if label.name in (Kind.AADHAAR, Kind.AADHAAR_VID, Kind.CARD):
            kind = {12: Kind.AADHAAR, 16: Kind.AADHAAR_VID}.get(size)
            if label.name != Kind.CARD and (self._strict or label == _AADHAAR or _verhoeff(digits)):
                return kind
            if self._indian and size == 12 and _is_aadhaar(digits):  # "Aadhaar card"
                return kind
        if label.name in (Kind.CARD, Kind.PAN) and 12 <= size <= 19:
            return Kind.CARD if _luhn(digits) or (self._strict and label.adjacent) else None
        return None

    def _shape(self, scan: Scan, shape: re.Match[bytes], label: Label) -> int:
        """Hide one shape in a run if it passes its checks, and return where to look next."""
        (start, end), name = shape.span(), shape.lastgroup
        if name == "plus":
            return _international(scan, start, end) or start + 1
        if name == "ip":
            hide_ipv4(scan, start, end)
            return end
        number = shape[0]
        if label is NONE and _AFTER_HEX.search(scan.text, max(start - 10, 0), start):
            label = NOT_PERSONAL
        if name == "fours" and len(number) > 19 and not _luhn(number.translate(None, _SEPARATORS)):
            number = number[:19]  # the last group is a security code
        if kind := self._labelled(number, label) or self._unlabelled(name, number, label):
            _hide(scan, start, start + len(number), kind)
            return start + len(number)
        return start + 1

    def _unlabelled(self, shape: str | None, number: bytes, label: Label) -> str | None:
        digits = number.translate(None, _SEPARATORS)
        if shape == "fours" and _is_card(digits):
            return Kind.CARD
        if (label == NOT_PERSONAL and b"(" not in number) or (
            label.name == ID and digits == number
        ):
            return None
        if shape == "ssn":
            return Kind.SSN
        if shape in ("american", "trunk") or (shape == "indian" and self._indian):
            return Kind.PHONE if len(digits) >= 10 else None
        if _is_card(digits):
            return Kind.CARD
        if self._indian and len(digits) in (12, 16) and not _years(number):
            if _is_aadhaar(digits) and (len(digits) == 12 or shape == "fours"):
                return Kind.AADHAAR if len(digits) == 12 else Kind.AADHAAR_VID
            if self._strict and len(digits) == 12 and digits[0] >= ord("2"):
                return Kind.AADHAAR
        mistyped = (shape == "fours" and not _years(number)) or _ISSUERS.fullmatch(digits)
        return Kind.CARD if self._strict and mistyped else None


def _first(text: bytes, start: int, end: int) -> int:
    """Where the number begins, given the place of the character before its first digit."""
    if text[start] == ord("+"):
        return start - (text[start - 1] == ord("("))
    if text[start] == ord("(") and text.find(b")", start, end) > 0:
        return start - (text[start - 1] == ord("+"))
    return start + 1


def _is_joined(text: bytes, end: int) -> bool:
    return bool(_JOINED.match(text, end)) and not _EXTENSION.match(text, end)


def _hide(scan: Scan, start: int, end: int, kind: str) -> None:
    if kind == Kind.PHONE:
        _hide_phone(scan, start, end)
    else:
        scan.hide(start, end, kind)


def _hide_phone(scan: Scan, start: int, end: int) -> int:
    if extension := _EXTENSION.match(scan.text, end):
        end = extension.end()
    scan.hide(start, end, Kind.PHONE)
    return end


def _is_card(digits: bytes) -> bool:
    return bool(_ISSUERS.fullmatch(digits)) and _luhn(digits)


def _is_aadhaar(digits: bytes) -> bool:
    return digits[0] >= ord("2") and digits != digits[::-1] and _verhoeff(digits)


_YEARS = pattern(r"(?:(?:19|20)\d\d[ -]?){3,4}|20[0-3]\d(?:0[1-9]|1[0-2])[0-3]\d[0-2]\d[0-5]\d+")


def _years(number: bytes) -> bool:
    """A row of years, or a compact timestamp."""
    return bool(_YEARS.fullmatch(number))


def _international(scan: Scan, start: int, end: int) -> int | None:
    """Hide a number that starts with a plus, and return its end. Unrelated groups may follow."""
    text = scan.text
    number = text[start:end]
    digits = _dialled(number)
    full = _FULL_LENGTHS.get(digits[:1]) or _FULL_LENGTHS.get(digits[:2])
    if len(digits) > (full or 15):
        ends = [group.end() for group in _GROUP_END.finditer(text, start, end)]
        sizes = {len(_dialled(text[start:place])): place for place in ends}
        size = full if full in sizes else max((n for n in sizes if n <= 13), default=0)
        if full in sizes or len(digits) > 15:
            digits, end = digits[:size], sizes.get(size or 0, start)
    shortest = full - 1 if full else 7 if digits.startswith(_ISLANDS) else 8
    if not shortest <= len(digits) <= 15 or _DATE.match(text, start + 1):
        return None
    is_decimal = _DOT in number and _DECIMAL.fullmatch(text, start, end)
    if is_decimal and not (len(digits) == full and text[end - 11] == _DOT):
        return None  # but registries write +1.4155550123
    if text[end] in _DIGITS or (not full and text[start - 1 : start].isalnum()):
        return None
    return _hide_phone(scan, start, end)


def _dialled(number: bytes) -> bytes:
    return number.replace(b"(0)", b"").translate(None, _SEPARATORS)


def _luhn(digits: bytes) -> bool:
    """Thirty times as fast as python-stdnum's, which matters for something as common as cards."""
    total = sum(digits[::-2]) + sum(digits[-2::-2].translate(_DOUBLED))
    return (total - ord("0") * len(digits)) % 10 == 0


def _verhoeff(digits: bytes) -> bool:
    return formats.is_valid("verhoeff", digits)
