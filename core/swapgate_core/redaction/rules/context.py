"""What the words around a number say that it is."""

from __future__ import annotations

import functools
import re
from typing import NamedTuple

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.scan import Scan, behind, pattern, reach
from swapgate_core.redaction.view import END, QUOTE

OTHER = "other"
"""The label of an order, a sum of money or another thing that is no person's."""

ID = "id"
"""The label of some id. It may be a person's, so it speaks only for ungrouped digits."""

# A word that is missing here costs little: a number without a label is judged by its own form.
_WORDS: dict[str, str] = {
    Kind.PHONE: """phone phones telephone tel ph mobile mobiles mob cell cellphone fax whatsapp sms
        landline msisdn dial hotline helpline phonenumber telefon telefono telefone telefoon
        telefonnummer handy celular movil wa.me wa_id""",
    Kind.CARD: """card cards cc visa mastercard amex maestro rupay creditcard cardnumber tarjeta
        diners jcb unionpay carte kreditkarte karte carta""",
    Kind.SSN: "ssn ss social itin",
    Kind.AADHAAR: "aadhaar aadhar adhaar adhar uidai",
    Kind.AADHAAR_VID: "vid virtual",
    Kind.PAN: "pan",
    Kind.UPI: "upi vpa",
    Kind.BANK_ACCOUNT: "account acct acc ac a/c khata",
    OTHER: """order orders invoice tracking awb sku ref reference transaction txn ticket isbn ean
        upc gtin serial imei part item product booking pnr shipment timestamp ts time epoch created
        updated amount total price balance rs inr usd eur size bytes count seed hash commit version
        build utr rrn claim policy case model meeting flight revenue trace span etag rng lot code
        confirmation reservation receipt parcel package rma po routing pid thread job offset limit
        issue room zip doi pmid ein ndc cas issn population pedido commande bestellung factura""",
}
_LABELS = {word.encode(): name for name, words in _WORDS.items() for word in words.split()}
_NATIVE_LABELS = {
    Kind.AADHAAR: re.compile("आधार"),
    Kind.PAN: re.compile("पैन"),
    Kind.BANK_ACCOUNT: re.compile("खात[ाे]"),
    Kind.CARD: re.compile("कार्ड|cartão|карт[аыу]|卡号|カード"),
    Kind.PHONE: re.compile(
        "t[eé]l[eé](?:ph|f)on|^tél$|móvil|телефон|^тел$|फ़?ोन|मोबाइल|电话|電話|전화"
    ),
    OTHER: re.compile("订单|注文|주문|заказ|ऑर्डर"),
}
_FILLERS = frozenset(
    """number numbers num no nr nbr id is was are s it its me us him her them on at to my our your
    the new back here please directly or and of via as security value role user content numero
    nummer es est ist lautet de hai नंबर नम्बर संख्या है número numéro""".encode().split()
)
_CALLS = pattern(  # what is called or texted is a phone number
    r"(?i)\b(?:call|ring|text|reach|contact)(?: (?:me|us|him|her|them))?(?: back)?"
    r"(?: (?:on|at))?:? \Z"
    r"|\b(?:my|his|her|their) number(?: is|:) \Z"
)
_WORD = pattern(r"[Aa]/[Cc]\b|WhatsApp|iPhone|wa\.me|wa_id|[A-Z]?[a-z\x80-\xf4]+|[A-Z]+(?![a-z])")
_DIGITS_AS_END = bytes.maketrans(b"0123456789", END * 10)
_PSEUDONYM_END = pattern(r"[a-f]+>")  # may spell a label, such as "cc"
_LIST_GAP = pattern(r"""[\s,;/"'\xf5-\xfd]*(?:- |or |and )?""")
_LINK = pattern(  # from a label to its value
    r"[ _-]?(?:numbers?|num|no\.?|nr\.?|id|code)?(?: is| was| of| es|t? ist?|(?<=rs)\.)?"
    rf"[ :=#'{QUOTE}\[(*_-]*"
)
_NUMBERED_KEY = pattern(  # its digits end the search for a label
    rf"(?:(?i:phone|mobile)_?(?:\d|[eE]164)['{QUOTE}]? ?[:=]|TEL;[\w=,;]+:"
    rf"|(?i:phone)\W+\{{[^{{}}]*\Wnumber\W:)[ '{QUOTE}]*\Z"
)
_MAY_BE_KEY = pattern("hone|obile|TEL;")
_TAG = pattern(r"</?[a-z]+ [^<>]*>|</?(?:span|strong|div|t[dh]|d[dt]|b)>")
_WINDOW = 56
_MAX_STRAY_WORDS = 2


class Label(NamedTuple):
    name: str = ""
    adjacent: bool = False  # only words such as "number is" stand between it and the value


NONE = Label()
NOT_PERSONAL = Label(OTHER, True)


def label_before(scan: Scan, start: int) -> Label:
    if scan.hits and _continues_list(scan, start):
        return Label(Kind.PHONE, False)
    window = behind(scan.text, start, _WINDOW)
    label = _label_in(window.translate(_DIGITS_AS_END).rpartition(END)[2])
    if label is NONE and _MAY_BE_KEY.search(window) and _NUMBERED_KEY.search(window):
        return Label(Kind.PHONE, True)
    return label


@functools.lru_cache(4096)  # forms and templates repeat their labels
def _label_in(recent: bytes) -> Label:
    recent = _TAG.sub(b" ", recent[reach(_PSEUDONYM_END, recent) :])
    if _CALLS.search(recent[-28:]):
        return Label(Kind.PHONE, True)
    strays, is_id = 0, False
    for word in reversed(b" ".join(_WORD.findall(recent)).lower().split()):
        if word in _FILLERS:
            is_id = is_id or (word == b"id" and not strays)
        elif name := _LABELS.get(word) or _native(word):
            if is_id and name in (Kind.PHONE, Kind.BANK_ACCOUNT):  # "phone_id", "account id"
                break
            link = recent.lower().rfind(word) + len(word)
            if name == OTHER and not _LINK.fullmatch(recent.lower(), link):
                break
            return Label(name, name == OTHER or not strays)
        elif (strays := strays + 1) > _MAX_STRAY_WORDS:
            break
    return Label(ID, True) if is_id else NONE


def _continues_list(scan: Scan, start: int) -> bool:
    """Phone numbers in a list share one label."""
    _, end, kind = scan.hits[-1]
    near = start - end < _WINDOW and kind == Kind.PHONE
    return near and bool(_LIST_GAP.fullmatch(scan.text, end, start))


def _native(word: bytes) -> str | None:
    """Many scripts inflect their words or put no spaces between them."""
    if word.isascii():
        return None
    text = word.decode(errors="ignore").lower()
    return next((name for name, label in _NATIVE_LABELS.items() if label.search(text)), None)
