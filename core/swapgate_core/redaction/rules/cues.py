"""What the words just before a value say that it is."""

from __future__ import annotations

import functools
import re
from typing import NamedTuple

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.labels import NEXT_TURN
from swapgate_core.redaction.scan import Scan, behind, pattern, reach
from swapgate_core.redaction.view import END, QUOTE

OTHER = "other"
"""The cue of an order, a sum of money or another thing that is no person's."""

ID = "id"
"""The cue of some id. It may be a person's, so it speaks only for plain runs of digits."""

_WORDS: dict[str, str] = {
    Kind.PHONE: """phone phones telephone tel ph mobile mobiles mob cell cellphone fax whatsapp sms
        landline msisdn dial hotline helpline phonenumber telefon telefono telefone telefoon
        telefonnummer handy handynummer rufnummer celular cellulare movil portable mobiel
        mobilnummer telefonu telefonum telefoonnummer telepon telemovel wa.me tlf puhelin durchwahl
        wa_id caller_id callerid telefonnr cellulaire""",
    Kind.CARD: """card cards cc visa mastercard amex maestro rupay creditcard cardnumber tarjeta
        diners jcb unionpay carte kreditkarte karte carta""",
    Kind.SSN: "ssn ss social itin",
    Kind.IBAN: "iban",
    Kind.AADHAAR: "aadhaar aadhar adhaar adhar uidai",
    Kind.AADHAAR_VID: "vid virtual",
    Kind.PAN: "pan",
    Kind.UPI: "upi vpa",
    Kind.BANK_ACCOUNT: "account acct acc ac a/c khata",
    OTHER: """order orders invoice tracking awb sku ref reference transaction txn ticket isbn ean
        upc gtin serial imei part item product booking pnr shipment timestamp ts time epoch created
        updated amount total price balance rs inr usd eur size bytes count seed hash commit version
        build utr rrn claim policy case model meeting flight revenue trace span etag rng lot""",
}
_CUES = {word.encode(): cue for cue, words in _WORDS.items() for word in words.split()}
_NATIVE_CUES = {
    Kind.AADHAAR: re.compile("आधार"),
    Kind.PAN: re.compile("पैन"),
    Kind.BANK_ACCOUNT: re.compile("खात[ाे]"),
    Kind.CARD: re.compile("कार्ड|cartão|карт[аыу]|卡号|カード"),
    Kind.PHONE: re.compile(
        "t[eé]l[eé](?:ph|f)on|^tél$|móvil|llám|"
        "телефон|^тел$|звон|llamar|^thoại$|^sđt$|फ़?ोन|\u095eोन|मोबाइल|संपर्क|कॉल"
        "|电话|電話|☎|📞|📱|手机|携帯|전화|연락처|联系方式|هاتف|جوال|טלפון|τηλέφων|โทร"
    ),
}
_FILLERS = frozenset(
    """number numbers num no nr nbr id is was are s it its me us him her them on at to my our your
    the new back here please directly or and of via as security value role user content numero
    nummer nomor mig på мне tôi của là saya es est ist lautet de mein meine unter sie mich moi au
    al op hai नंबर नम्बर संख्या है número numéro""".encode().split()
)
_VERBS = frozenset(
    b"""otp call calling called ring text reach reached reachable contact callback mobil kontakt
    rufen bel liga ligue chiamami appelez erreichen erreichbar joindre joignable llamarme""".split()
)
_OBJECTS = frozenset(b"me us him her them at on op number no au al unter mig".split())
_WORD = pattern(
    r"[Aa]/[Cc]\b|WhatsApp|iPhone|wa\.me|wa_id|caller_?[iI]d"
    r"|[A-Z]?[a-z\x80-\xf4]+|[A-Z]+(?![a-z])"
)
_DIGITS_AS_END = bytes.maketrans(b"0123456789", END * 10)
_PSEUDONYM_END = pattern(r"[a-f]+>")  # may spell a cue, such as "cc"
_LIST_GAP = pattern(r"""[\s,;/"'\xf5-\xfd]*(?:- |or |and )?""")
_OWN_NUMBER = pattern(
    r"(?i)\b(?:my|his|her|their|mera|new|mi|meu|mon|mio|meine|mijn) "
    r"(?:number|no|n(?:u|ú)m(?:e|é)ro|nummer)\b(?! d[ei] )|(?:М|м)ой номер|nomor (?:hp|wa)\b"
)
_NAMES_IT = pattern(
    rf"[ _-]?(?:numbers?|num|no\.?|nr\.?|id|code)?(?: is| was| of|(?<=rs)\.)?[ :=#'{QUOTE}\[(*_-]*"
)
_SHORT_LABEL = pattern(  # of a line in a signature
    rf"(?<![\w'])(?:[TMFPCO]|(?i:direct|office|work|home|desk|wa))"
    rf"\*{{0,2}}[:.][ *'{QUOTE}]*\Z"
)
_LONG_LABEL = pattern(  # which has digits in it
    rf"(?:(?i:phone|mobile)_?(?:\d|[eE]164)['{QUOTE}]? ?[:=]|TEL;[\w=,;]+:"
    rf"|(?i:phone)\W+\{{[^{{}}]*\Wnumber\W:)[ '{QUOTE}]*\Z"
)
_MAY_BE_LABEL = pattern("hone|obile|TEL;")
_TAG = pattern(r"</?[a-z]+ [^<>]*>|</?(?:span|strong|div|t[dh]|d[dt]|b)>")
_STARTS_TURN = pattern(rf"(?:{NEXT_TURN})[A-Za-z ,'.!]{{0,20}}\Z")
_ASKS = pattern(
    r"(?i)\b(?:(?P<PHONE>(?:phone|mobile|cell|contact|callback|whatsapp) n[uo])"
    r"|(?P<SSN>social security|ssn)|(?P<AADHAAR>aadha+r)"
    r"|(?P<other>order|tracking|reference|ticket))"
)
_QUESTION = 200
_WINDOW = 56
_MAX_STRAY_WORDS = 2


class Cue(NamedTuple):
    name: str = ""
    adjacent: bool = False  # only words such as "number is" stand between it and the value


NONE = Cue()
_ANSWER = Cue("answer")


def cue_before(scan: Scan, start: int) -> Cue:
    if scan.hits and _continues_list(scan, start):
        return Cue(Kind.PHONE, False)
    window = behind(scan.text, start, _WINDOW)
    cue = _cue_in(window.translate(_DIGITS_AS_END).rpartition(END)[2])
    if cue is _ANSWER:
        return _asked_for(behind(scan.text, start, _QUESTION))
    if cue is NONE and _MAY_BE_LABEL.search(window):
        return Cue(Kind.PHONE, True) if _LONG_LABEL.search(window) else NONE
    return cue


@functools.lru_cache(4096)  # forms and templates repeat their labels
def _cue_in(recent: bytes) -> Cue:
    recent = _TAG.sub(b" ", recent[reach(_PSEUDONYM_END, recent) :])
    if _SHORT_LABEL.search(recent[-16:]):
        return Cue(Kind.PHONE, False)
    return _cue_in_words(recent) or (_ANSWER if _STARTS_TURN.search(recent) else NONE)


def _cue_in_words(recent: bytes) -> Cue | None:
    strays, is_id = 0, False
    words = b" ".join(_WORD.findall(recent)).lower().split()
    for word in reversed(words):
        if word in _FILLERS:
            is_id = is_id or (word == b"id" and not strays)
        elif name := _CUES.get(word) or _native(word):
            if is_id and name in (Kind.PHONE, Kind.BANK_ACCOUNT):  # "call_id", "account id"
                break
            if name == OTHER and not _NAMES_IT.fullmatch(
                recent.lower(), recent.lower().rfind(word) + len(word)
            ):
                break
            return Cue(name, name == OTHER or not strays)
        elif word in _VERBS and not is_id and not recent.endswith(b"_"):  # a tool call's id
            if not strays and not _OBJECTS.isdisjoint(words[-3:]):
                return Cue(Kind.PHONE, True)
            if word != b"text" or recent.endswith(b"text "):  # also the key of a message's part
                return Cue(Kind.PHONE, False)
        elif (strays := strays + 1) > _MAX_STRAY_WORDS:
            break
    if is_id:
        return Cue(ID, True)
    return Cue(Kind.PHONE, strays <= 1) if _OWN_NUMBER.search(recent[-24:]) else None


def _asked_for(before: bytes) -> Cue:
    """In a chat, the label of an answer is somewhere in the question."""
    asked = [match.lastgroup for match in _ASKS.finditer(before) if match.lastgroup]
    return Cue(asked[-1], False) if asked and asked[-1] != OTHER else NONE


def _continues_list(scan: Scan, start: int) -> bool:
    """Phone numbers in a list share one cue."""
    _, end, kind = scan.hits[-1]
    near = start - end < _WINDOW and kind == Kind.PHONE
    return near and bool(_LIST_GAP.fullmatch(scan.text, end, start))


def _native(word: bytes) -> str | None:
    """Many scripts inflect their words or put no spaces between them."""
    if word.isascii():
        return None
    text = word.decode(errors="ignore").lower()
    return next((kind for kind, cue in _NATIVE_CUES.items() if cue.search(text)), None)
