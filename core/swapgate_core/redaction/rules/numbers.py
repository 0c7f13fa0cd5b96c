"""Runs of digits: phone numbers, cards, IPv4 addresses, national ids and bank accounts."""

from __future__ import annotations

import re
import string

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.checksums import luhn, verhoeff
from swapgate_core.redaction.rules.cues import ID, NONE, OTHER, Cue, cue_before
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.scan import Rule, Scan, behind, pattern
from swapgate_core.redaction.view import QUOTE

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

_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_SHAPES = pattern(
    rf"""(?<![\d.])(?P<ip>{_OCTET}(?:\.{_OCTET}){{3}})(?!\w|\.\d(?!\d+(?:\ >|:\ )))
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
_VERSIONED = "version release build firmware oid kernel driver chrome firefox section clause"
_VERSION_WORDS = "|".join(word[::-1] for word in _VERSIONED.split())
_VERSION_BEFORE = pattern(  # matched against reversed text
    rf"=[=<>~]|[~^]|/[A-Za-z]+[A-Z]\b|(?i:[\s:='{QUOTE}]*(?:si )?(?:{_VERSION_WORDS}))"
)
_SMALL = pattern(r"(?!10\.|(\d)\.\1\.\1\.\1|8\.8\.|1\.2\.3\.4)[12]?\d(?:\.[12]?\d){3}")
_NETWORK = pattern(
    r"(?i)(?:\b|_)ip|addr|host|dns|server|ping|client|connect|gateway|proxy|forwarded|//$"
)
_PORT = pattern(r":\d\d|/\d| port | - \S+ \[")
_VERSION_AFTER = pattern(
    r"[+~]\w|-(?!\d+\.\d+\.\d+\.)\w|\.(?:dev|post|jar|tar|zip|Final)|(?<=\.0)/[12]?\d\b"
)
_LOCAL = pattern(r"\d{3}-\d{4}")
_SUM = pattern(r"[1-9]\d* [/-] \d+$|[1-9]\d{0,2}(?:\.?000)+$")
_AFTER_HEX = pattern(r"\b(?=[\d ]*[A-F])[0-9A-F]{4} [0-9A-F]{4} \Z")
_GROUP_END = pattern(r"\d(?= )")
_COLON, _DOT, _BRACKET = b":.("
_DIGITS = string.digits.encode()
_SHORT_RUN = pattern(r"[\d /-]{1,9}")  # which means nothing without a label
_LONGEST_REREAD = 128  # reading a longer run again after each date in it would not be linear
_NO_PERSONS = Cue(OTHER, True)
_SEPARATORS = b" ()+./-"
_WORD_GOES_ON = frozenset(string.ascii_letters.encode() + b":")
_NOT_HOSTS = (b"0.", b"127.", b"255.", b"224.0.0.", b"169.254.169.254")
_ID_MARKS = (b"-", b"_", b"#", b"/", b"$", *(sign.encode() for sign in "€£₹¥"))
_ISLANDS = (b"247", b"290", b"683", b"690")  # whose numbers have four digits
# Digits with the calling code, where all of a country's numbers are alike.
_FULL_LENGTHS = {b"1": 11, b"7": 11, b"33": 11, b"34": 11, b"44": 12, b"91": 12}


def rules(level: Level) -> list[Rule]:
    numbers = Numbers(level)
    return [
        Rule(_SPREAD_FOURS, numbers.spread_card),
        Rule(_TRIGGER, numbers.read, sign=r"(?:[\W_]|\D:)\d"),
    ]


class Numbers:
    def __init__(self, level: Level) -> None:
        self._indian, self._strict = level >= Level.BHARAT, level >= Level.STRICT

    def read(self, scan: Scan, start: int, end: int) -> int:
        text = scan.text
        start += text[start + 1] == _COLON
        start = _first(text, start, end) if text[start] in b"+(" else start + 1
        shape = _SHAPES.match(text, start)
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
        if not self._whole(scan, start, end, cue := cue_before(scan, start)):
            self._shapes(scan, start, end, cue)

    def _shapes(self, scan: Scan, start: int, end: int, cue: Cue) -> None:
        text = scan.text
        if _SHORT_RUN.fullmatch(text, start, end):
            return
        if cue is NONE and text.endswith(_ID_MARKS, 0, start):
            cue = _NO_PERSONS
        place = max(start, scan.hits[-1][1] if scan.hits else 0)
        while (shape := _SHAPES.search(text, place, end + 4)) and shape.start() < end:
            place = self._shape(scan, shape, cue if shape.start() == start else NONE)

    def _self_evident(self, scan: Scan, shape: re.Match[bytes]) -> int | None:
        """Hide what needs no look at the words before it, and return where it ends."""
        name, (start, end) = shape.lastgroup, shape.span()
        if name == "plus":
            return _international(scan, start, end)
        if name == "ip":
            _ipv4(scan, start, end)
            return end
        if name == "american" and shape[0][0] == _BRACKET:
            return _hide_phone(scan, start, end)
        if name != "fours":
            return None
        digits = shape[0].translate(None, _SEPARATORS)
        if _is_card(digits) and not (self._indian and verhoeff(digits)):
            scan.hide(start, end, Kind.CARD)
            return end
        return None

    def _whole(self, scan: Scan, start: int, end: int, cue: Cue) -> bool:
        """Hide a whole run, however it is grouped, if a label says what it is."""
        text = scan.text
        if not cue.adjacent and _LINE_LABEL.match(text, end):
            cue = Cue(Kind.PHONE, True)
        if not cue.name or end - start > 32 or _DECIMAL.fullmatch(text, start, end):
            return False
        number = text[start:end].removesuffix(b".0")
        if _JOINED.match(text, end) and not _EXTENSION.match(text, end):
            return False
        if kind := self._labelled(number, cue):
            _hide(scan, start, start + len(number), kind)
        return kind is not None

    def _labelled(self, number: bytes, cue: Cue) -> str | None:
        if not cue.name:
            return None
        digits = number.translate(None, _SEPARATORS)
        size = len(digits)
        if cue.name == Kind.PHONE:
            plausible = size >= 9 and (digits != number or (size <= 11 and digits[:1] != b"1"))
            fits = 7 <= size <= 15 and (cue.adjacent or plausible or _LOCAL.fullmatch(number))
            fits = fits and not _SUM.match(number)
            return Kind.PHONE if fits and not _is_card(digits) else None
        if cue.name == Kind.SSN:
            return Kind.SSN if size == 9 else None
        if cue.name == Kind.BANK_ACCOUNT:
            fits = self._strict and cue.adjacent and 8 <= size <= 18
            return Kind.BANK_ACCOUNT if fits and not _is_card(digits) else None
        if self._indian and cue.name in (Kind.AADHAAR, Kind.AADHAAR_VID, Kind.CARD):
            kind = {12: Kind.AADHAAR, 16: Kind.AADHAAR_VID}.get(size)
            if cue.name != Kind.CARD and (self._strict or verhoeff(digits)):
                return kind
            if size == 12 and _is_aadhaar(digits):  # "Aadhaar card"
                return kind
        if cue.name in (Kind.CARD, Kind.PAN) and 12 <= size <= 19:
            return Kind.CARD if luhn(digits) or (self._strict and cue.adjacent) else None
        return None

    def _shape(self, scan: Scan, shape: re.Match[bytes], cue: Cue) -> int:
        """Hide one shape in a run if it passes its checks, and return where to look next."""
        (start, end), name = shape.span(), shape.lastgroup
        if name == "plus":
            return _international(scan, start, end) or start + 1
        if name == "ip":
            _ipv4(scan, start, end)
            return end
        number = shape[0]
        if cue is NONE and _AFTER_HEX.search(scan.text, max(start - 10, 0), start):
            cue = _NO_PERSONS
        if name == "fours" and len(number) > 19 and not luhn(number.translate(None, _SEPARATORS)):
            number = number[:19]  # the last group is a security code
        if kind := self._labelled(number, cue) or self._unlabelled(name, number, cue):
            _hide(scan, start, start + len(number), kind)
            return start + len(number)
        return start + 1

    def _unlabelled(self, shape: str | None, number: bytes, cue: Cue) -> str | None:
        digits = number.translate(None, _SEPARATORS)
        if shape == "fours" and _is_card(digits):
            return Kind.CARD
        if (cue == _NO_PERSONS and b"(" not in number) or (cue.name == ID and digits == number):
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
    return bool(_ISSUERS.fullmatch(digits)) and luhn(digits)


def _is_aadhaar(digits: bytes) -> bool:
    return digits[0] >= ord("2") and digits != digits[::-1] and verhoeff(digits)


_YEARS = pattern(r"(?:(?:19|20)\d\d[ -]?){3,4}|20[0-3]\d(?:0[1-9]|1[0-2])[0-3]\d[0-2]\d[0-5]\d+")


def _years(number: bytes) -> bool:
    """A row of years, or a compact timestamp."""
    return bool(_YEARS.fullmatch(number))


def _ipv4(scan: Scan, start: int, end: int) -> None:
    """Hide an address, but not a version, a section's number or one that every machine has."""
    text = scan.text
    if text.startswith(_NOT_HOSTS, start) or _VERSION_AFTER.match(text, end):
        return
    before = behind(text, start, 40)
    if _VERSION_BEFORE.match(before[::-1]):
        return
    if _SMALL.fullmatch(text, start, end) and not (
        _NETWORK.search(before) or _PORT.match(text, end)
    ):
        return
    scan.hide(start, end, Kind.IP)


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
