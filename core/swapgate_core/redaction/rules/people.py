"""Names, addresses and birth dates, where a key, a label or a phrase marks them."""

from __future__ import annotations

import re

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.labels import (
    ANY_QUOTE,
    ASSIGNS,
    MARGIN,
    Field,
    Value,
    field_at,
    is_value,
    literals,
)
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.scan import Rule, Scan, as_bytes, behind, pattern, reach
from swapgate_core.redaction.view import QUOTE, spelled

_PERSONS = (
    "first|last|full|given|family|middle|maiden|sur|nick|legal|customer|client|patient|employee"
    "|student|applicant|candidate|passenger|guest|contact|recipient|sender|holder|owner|nominee"
    "|beneficiary|payee|member|person|father|mother|spouse|husband|wife|guardian|billing|my|your"
    r"|\b[fl]"
)
_PERSON_KEY = (
    rf"(?i:(?:{_PERSONS})(?:'?s)?[ _-]?name|(?:card|account)[ _-]?holder)|{as_bytes('नाम')}"
    r"|\b(?:(?:Vor|Nach)name|Nombre|Nome?|Apellidos?|Naam)"
)
# Tools are named in lower case without spaces, and so cost nothing.
_BARE_NAME = (
    rf"\b(?i:name){ASSIGNS}(?:[a-z]{{1,6}}>(?:<[td]d>)?)?[*\s\v]*{ANY_QUOTE}?"
    r"(?:[A-Z\xc3-\xed]|[a-z][a-z]+ [a-z])"
)
_NAME_PHRASE = (
    r"\b(?i:(?:my|his|her|their|(?:customer|patient|father|mother|wife|husband)'s)"
    r"(?: full| first| last)? name(?: is|'s| was)|mera naam|me llamo|mi nombre es"
    r"|je m'appelle|mein name ist|ich heisse|mi chiamo|mijn naam is) "
    rf"|(?:{as_bytes('[Ii]ch heiße|[Mm]eu nome é|еня зовут')}) "
    rf"|{as_bytes('मेरा नाम')} |\b(?:Mrs?|Ms|Dr|Shri|Smt)\.? |\b[SDWC]/[Oo]:? "
)
_BEFORE_FULL_NAME = (
    r"\b(?:I am |I'm |(?i:customer|patient|employee|applicant|passenger|guest|recipient|nominee"
    rf"|(?:bill|ship) to){ANY_QUOTE}?: ?{ANY_QUOTE}?|Dear |[Mm]yself |Name - "
    rf"|(?i:regards|sincerely|thanks,|cheers,|best,),?(?:\r?[\n\v]{MARGIN}){{1,2}})"
)
_NAME_WORD = re.compile(r"(?:[^\W\d_]|[\u0900-\u0963\u0970-\u0dff]|['’-](?=[^\W\d_]{2}))+")
_INITIAL = re.compile(r"[A-Z]\.")
_PARTICLE = re.compile("van|von|de[rn]?|da|di|del|la|le|bin|al")
_NOT_NAME = re.compile(
    "and|but|or|i|i['’]?m|is|was|not|the|an?|on|in|at|from|with|of|for|to|my|so|please|here|this"
    "|that|what|also|spelled|spelt|wrong|missing|incorrect|hain?|aur|है|हैं|और|क्या|e-?mail|phone"
    "|mobile|address|dob|age|date|aadhaar|pan|customer|support|team|sir|madam|valued|hiring",
    re.IGNORECASE,
)
_THING_BEFORE = pattern(
    rf"(?:function|json_schema|tool_choice|tool|product|item|company){ANY_QUOTE}\s*:\s*\{{[^{{}}]*\Z"
    rf"|(?:role|type){ANY_QUOTE}\s*:\s*{ANY_QUOTE}(?:tool|function|tool_use|assistant){ANY_QUOTE}[^{{}}]*\Z"
    rf"|(?:sku|price|tool_call_id){ANY_QUOTE}\s*:[^{{}}]*\Z"
)
_THING_AFTER = pattern(
    rf"[^{{}}\0]{{0,160}}?{ANY_QUOTE}(?:arguments|parameters|input|input_schema|schema|strict|sku"
    rf"|price|quantity|qty|value|version|tool_call_id){ANY_QUOTE}\s*:"
)
_ADDRESS_KEY = (
    rf"(?i:addr(?:ess)?(?:es)?(?:[ _-]?(?:line)?[ _-]?\d)?|street|\bline_?[12])|{as_bytes('पता')}"
    rf"|\b(?:Adresse|Anschrift|Indirizzo|{as_bytes('Dirección|Endereço')})"
)
_ADDRESS_PHRASE = (
    r"\b(?i:address is|(?:lives?|living|resides?|residing|stay|staying) at|(?:ship|deliver)"
    rf"(?:ped|ed)?(?: it)? to):? |{as_bytes('मेरा पता')} "
)
_NOT_POSTAL = pattern(
    r"(?i)(?:\bip|ipv\d|mail|mac|web|wallet|server|memory|remote|host|contract|bind)[ _-]?\Z"
)
_ADDRESS_LINE = pattern(
    rf"(?:(?![,;]? (?i:and|but|please|phone|mobile|e-?mail)\b|, ?\w+:|(?<=\w{{4}})\.\s\D|(?<=\d)\. "
    rf"| {as_bytes('है')})[^\0\r\n\v<|;?!{QUOTE}]){{1,200}}"
)
_POSTAL = pattern(r"(?!0x|\$)(?!.*(?:@|://|::|=|\w\())(?=.*[A-Za-z\x80-\xf4]{2}).*\S[ ,].*")
_HOUSE = pattern(r"(?i)(?:(?:flat|house|plot|apt|h\.? ?no|no|#)[. ]*)?[a-z]?-?\d[\w/-]*,? \S+,? \S")
_BIRTH = (
    r"(?:\b|_)(?i:d\.?o\.?b|date[ _-]?of[ _-]?birth|birth[ _-]?(?:date|day)|born"
    r"|geburtsdatum|fecha de nacimiento|date de naissance|data d[ei] nasci(?:mento|ta))"
    rf"|{as_bytes('जन्म ?(?:तिथि|दिन)')}"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_BIRTH_DATE = pattern(
    rf"(?i)(?:[\s:=*.>(),|'{QUOTE}-]|</?t[dh]>|is|was|on|the|dd/mm/yyyy){{1,16}}"
    r"(\d{1,4}[ ./-]\d\d?[ ./-]\d{1,4}|\d{8}\b"
    rf"|{_DAY}(?: of)?[ -]?{_MONTH}(?:,?[ -]?\d{{2,4}})?"
    rf"|{_MONTH} {_DAY}\b(?: ?,? \d{{4}})?|\d\d? [\x80-\xf4]{{6,24}} \d{{4}})"
)
_PERSON_KEY_END, _ADDRESS_KEY_END = pattern(_PERSON_KEY), pattern(_ADDRESS_KEY)
_MAILBOX_OPENS = pattern(rf"{ANY_QUOTE}? <")
_FILE_OR_TEMPLATE = pattern(r"\S*(?:[/$]|\.[a-z]{2})\S*")
_QUALIFIED = pattern("[A-Za-z] ")  # "File name"
_TWO_WORDS = pattern(rf"{ANY_QUOTE}?[A-Z][a-z]+[ +][A-Z][a-z]")
_FULL_NAME_START = pattern(_BEFORE_FULL_NAME)
_NEXT_LINE = pattern(r"[ \t]*(?:\r?[\n\v][ \t]{0,3}+(?![ \t]))?")  # unless it is a block of code
_CODE_GOES_ON = pattern(r"[_(\[:\d]|\.[a-z_]")
_MORE_ADDRESS = pattern(
    rf"(?:,?\r?[\n\v][^\0\r\n\v:<|{QUOTE}]{{2,48}}?){{1,3}}?\b\d{{5,6}}(?:-\d{{4}})?\b"
)
"""Further lines, if they end in a postcode."""


def rules(level: Level) -> list[Rule]:
    if level < Level.STRICT:
        return []
    return [
        Rule(f"(?:{_PERSON_KEY}){ASSIGNS}", _person_field),
        Rule(_NAME_PHRASE, _name_phrase),
        Rule(_BEFORE_FULL_NAME + "[A-Z][a-z]+ [A-Z][a-z]", _full_name),
        Rule(rf"\b(?:From|To|Cc): {ANY_QUOTE}?[A-Z]", _correspondent),
        Rule(_BARE_NAME, _bare_name),
        Rule(f"(?:{_ADDRESS_KEY}){ASSIGNS}", _address_field),
        Rule(_ADDRESS_PHRASE, _address_phrase),
        Rule(_BIRTH, _birth_date),
    ]


def _name_at(text: bytes, start: int, *, any_case: bool) -> Value:
    """Up to five capitalised words, or two in lower case or in a script without capitals."""
    line = text[start : start + 160].decode(errors="surrogateescape")
    place = end = 0
    for count in range(5):
        word = _NAME_WORD.match(line, place)
        if not word or (_NOT_NAME.fullmatch(word[0]) and not _INITIAL.match(line, place)):
            break
        if count and line.startswith(":", word.end()):  # the next label
            break
        uncased = not word[0][0].islower() or (any_case and count < 2 and line[0].islower())
        if not uncased and not _PARTICLE.fullmatch(word[0]):
            break
        place = word.end()
        end = place if uncased else end
        if len(word[0]) == 1 or word[0] in ("Mr", "Mrs", "Ms", "Dr"):
            place += line.startswith(".", place)
        place += line.startswith(" ", place)
    return Value(start, start + len(line[:end].encode(errors="surrogateescape")))


def _value_start(text: bytes, field: Field) -> int:
    return reach(_NEXT_LINE, text, field.value_at)


def _hide_names(scan: Scan, field: Field) -> None:
    text = scan.text
    values = literals(text, field)
    if values is None:
        start = _value_start(text, field)
        name = _name_at(text, start, any_case=b"=" not in field.separator)
        is_code = _CODE_GOES_ON.match(text, name.end)
        values = [name] if is_value(text, name) and not is_code else []
    for value in values:
        if not _FILE_OR_TEMPLATE.fullmatch(text, value.start, min(value.end, value.start + 200)):
            scan.hide(*value, Kind.NAME)


def _person_field(scan: Scan, start: int, _: int) -> None:
    if field := field_at(scan.text, reach(_PERSON_KEY_END, scan.text, start)):
        _hide_names(scan, field)


def _bare_name(scan: Scan, start: int, _: int) -> None:
    """`name` alone also names tools and products, which their neighbouring keys give away."""
    text = scan.text
    field = field_at(text, start + len("name"))
    if not field or len(field.words) > 1:
        return
    # Source code and settings name all sorts of things, mostly in one word.
    in_code = not field.quoted and text[start] == ord("n") and field.separator != b">"
    if in_code and (field.separator == b" = " or not _TWO_WORDS.match(text, field.value_at)):
        return
    before = behind(text, start, 120)
    if field.quoted and (_THING_BEFORE.search(before) or _THING_AFTER.match(text, field.value_at)):
        return
    if _QUALIFIED.fullmatch(before[-2:]) or (in_code and before.endswith(b"- ")):
        return
    words = (spelled(text[start:end]).split() for start, end in literals(text, field) or ())
    if all(
        len(name) <= 6 and all(_NAME_WORD.fullmatch(w.strip(".,")) for w in name) for name in words
    ):
        _hide_names(scan, field)


def _name_phrase(scan: Scan, start: int, end: int) -> None:
    name = _name_at(scan.text, end, any_case=end - start > len("Shri. "))
    if name.end > name.start:
        scan.hide(*name, Kind.NAME)


def _full_name(scan: Scan, start: int, _: int) -> None:
    """Weak cues, which count only before two capitalised words."""
    name = _name_at(scan.text, reach(_FULL_NAME_START, scan.text, start), any_case=False)
    if b" " in scan.text[name.start : name.end]:
        scan.hide(*name, Kind.NAME)


def _correspondent(scan: Scan, _: int, end: int) -> None:
    name = _name_at(scan.text, end - 1, any_case=False)
    if name.end > name.start and _MAILBOX_OPENS.match(scan.text, name.end):
        scan.hide(*name, Kind.NAME)


def _address_at(text: bytes, start: int) -> Value:
    line = text[start : reach(_ADDRESS_LINE, text, start)]
    return Value(start, start + len(line.rstrip(b" .,')]}")))


def _address_field(scan: Scan, start: int, _: int) -> None:
    text = scan.text
    field = field_at(text, reach(_ADDRESS_KEY_END, text, start))
    if not field or _NOT_POSTAL.search(behind(text, start, 12)):
        return
    values = literals(text, field)
    if values is None:
        line = _address_at(text, _value_start(text, field))
        marked = re.search(rb"\d|, [A-Z]|[\x80-\xf4]", text[line.start : line.end])
        line = Value(line.start, reach(_MORE_ADDRESS, text, line.end))
        values = [line] if marked and field.separator != b" = " else []
    lines = (text[value.start : value.end][:200] for value in values)
    if any(_POSTAL.match(line) or (line.istitle() and line.isalpha()) for line in lines):
        for value in values:
            scan.hide(*value, Kind.ADDRESS)


def _address_phrase(scan: Scan, start: int, end: int) -> None:
    text = scan.text
    line = _address_at(text, end)
    found = text[line.start : line.end]
    own = text[start : start + 1] in (b"a", b"A", b"\xe0") and re.search(rb"\d|, [A-Z]", found)
    postal = _POSTAL.match(found) and not _NOT_POSTAL.search(behind(text, start, 12))
    if postal and (own or _HOUSE.match(found)):
        scan.hide(*line, Kind.ADDRESS)


def _birth_date(scan: Scan, _: int, end: int) -> None:
    if date := _BIRTH_DATE.match(scan.text, end):
        scan.hide(*date.span(1), Kind.BIRTH_DATE)
