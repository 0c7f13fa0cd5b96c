"""Values that a key or a header marks as secret."""

from __future__ import annotations

from swapgate_core.redaction.rules.labels import (
    ASSIGNS,
    NEXT_TURN,
    Field,
    Value,
    field_at,
    literals,
)
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.rules.passwords import (
    CODE,
    GLANCE,
    LINE_END,
    PASSWORD,
    SCHEME,
    hide_secret,
    looks_like_key,
    word_at,
)
from swapgate_core.redaction.rules.phrases import (
    NATIVE_PASSWORD,
    after_key,
    hide_if_likely,
)
from swapgate_core.redaction.scan import Rule, Scan, behind, pattern, reach
from swapgate_core.redaction.view import QUOTE

_SECRET_USES = (
    "api|access|secret|private|account|master|signing|encryption|subscription|license|auth"
)
_MIXED_USES = (
    "client|session|consumer|app|application|shared|functions|admin|service|write|tls|openai"
)
"""Keys for these are as often the names of things, so they must look like keys."""

_PLAIN_KEYS = (
    rf"{PASSWORD}|\bpwd?\b|(?:{_SECRET_USES}|wifi)[ _-]?keys?"
    r"|(?:client|app|jwt)[ _-]?secret|(?:access|auth|api|refresh|bot)[ _-]?token"
)
"""Words that announce a secret in any kind of text."""

_SUFFIXES = (
    "hash|confirmation|confirm|value|string|data|base|production|prod|dev|staging|test|live"
    "|readonly|old|new|primary|secondary"
)
_SUFFIX = rf"(?:[_-]?(?:{_SUFFIXES})|_?\d)?"
_KEYS = (
    rf"(?:(?i:{_PLAIN_KEYS}|pwd|[_.-]pass|\bpass|secrets?|token|jwt|authorization|cookie|credentials?"
    r"|\bauth|_auth|cv[vc]|\botp|\bm?pin|[?&](?:key|sig|code|appid)|signature|sess(?:ion)?id)"
    rf"|_KEY|(?i:(?:{_MIXED_USES})[_.-]?key|\bpsk))(?i:{_SUFFIX})"
)
_NOT_ONLY_WORDS = (
    rf"(?:[(\['?*\r\n\v{QUOTE}]| (?:[A-Za-z.']*[A-Za-z] )*"
    r"(?:'|[A-Za-z]*[^A-Za-z .,'\0\n\v]|[A-Za-z.,']*[\d!@#$%^&*+]))"
)
"""Most sentences about passwords hold none, and so cost nothing.

Counting the words would take a copy of RE2's automaton for each count.
"""

_KEY = pattern(f"{_KEYS}(?={ASSIGNS})")
_PLAIN_KEY = pattern(f"(?i:(?:{_PLAIN_KEYS}){_SUFFIX})")
_ASKED = pattern(
    rf"(?:(?i:(?:{_PLAIN_KEYS}){_SUFFIX})(?![\w-])|{NATIVE_PASSWORD})[^\0\n\v]{{0,96}}\Z"
)
_REPLY = pattern(rf"(?:{NEXT_TURN})(?![\w.]{{1,64}}=\w)")  # not a setting
_ENDINGS = frozenset(_SUFFIXES.encode().split(b"|"))
_SECRET_KEYS = tuple(f"{_SECRET_USES}|wifi".encode().split(b"|"))
_OPEN_KEYS = frozenset(
    b"public publishable cache idempotency partition object s routing site trace".split()
)
_WEAK_KEYS = frozenset(b"token jwt pass pw pwd oldpwd auth credential credentials".split())
"""Words with harmless meanings too, under which only a value that looks random is hidden."""

_STRONG_TOKENS = frozenset(b"access refresh auth api bearer session id secret bot security".split())
_NOT_SECRET_TOKENS = frozenset(
    b"page next continuation sync pagination cursor eos bos pad unk stop max per key".split()
)
_CODES = frozenset(b"cvv cvc otp pin mpin".split())
_WHOLE_LINES = (b"cookie", b"passphrase")
_REST_OF_HEADER = pattern(rf"[^\0\r\n\v'`{QUOTE}]*")
_TYPE = pattern(
    r"_?[A-Z]\w*(?:Str|Bytes|Types?|Keys?|Auth|Params?|Credentials?|(?:Client|Access)(?:Secret|Token))"
)
_VARIABLE = pattern(r"[A-Za-z_]+")
_EVERYDAY = ([b"secret"], [b"authorization"])
_PLAIN_WORD = pattern(r"[A-Z]?[a-z]{1,11}")
_WORD_LIST = pattern(r"(?!.*\b(?:the|an?|to|for|of|is|be|or|str)\b)[a-z ]+")
_COOKIES = pattern(r"[\w.-]+=")
_VERSION = pattern(r"[~^<>=]* ?\d+\.[\dx]+\.[\dx].*|[~^]\d.*")
_RANDOM = pattern(r"(?=\D*\d)(?![/.~]|#[0-9a-f]{6}$|Ġ|▁)\S{6,}|[A-Za-z+/=_-]{24,}")
_OPAQUE = pattern(r"(?=.{8})(?!same-origin)[A-Za-z]+[_-][\w-]+")


def rules(_: Level) -> list[Rule]:
    return [
        Rule(
            rf"{_KEYS}{ASSIGNS}|(?i:(?:{_PLAIN_KEYS}){_SUFFIX}){_NOT_ONLY_WORDS}",
            _key,
            ["DB_PASSWORD=«SECRET p@ssw0rd»", "password = getpass()", "The password is incorrect."],
        ),
        Rule(
            rf"(?:{NEXT_TURN})[{QUOTE}]?(?:Bearer )?[^\s\v\0\xe3-\xef{QUOTE}]*[\d!@#$%^&*]",
            _reply,
            [
                "I need the password so that we can get on with it.\nUser: «SECRET Tr0ub4dor»",
                "Which model is it?\nUser: Tr0ub4dor",
            ],
        ),
    ]


def _reply(scan: Scan, start: int, _: int) -> None:
    """A user's turn that opens with what the turn before asked for."""
    reply = _REPLY.match(scan.text, start)
    if reply and _ASKED.search(behind(scan.text, start, 128)):
        hide_if_likely(scan, reply.end())


def _key(scan: Scan, start: int, _: int) -> None:
    text = scan.text
    key = _KEY.match(text, start)
    field = field_at(text, key.end()) if key else None
    if field and text.endswith(b"://", 0, field.start):  # a URL's login
        return
    if not (field and field.words and _field(scan, field)) and (
        key := _PLAIN_KEY.match(text, start)
    ):
        after_key(scan, start, key.end())


def _field(scan: Scan, field: Field) -> bool:
    """Hide a field's value, and tell whether the matter is settled."""
    text = scan.text
    if len(field.words) > 1 and field.words[-1] in _ENDINGS:
        field.words.pop()
    if (values := literals(text, field)) is not None:
        for value in values:
            if _is_secret(text, field, text[value.start : value.end]):
                hide_secret(scan, value)
        return True
    value = _bare(text, field, GLANCE)
    found = text[value.start : value.end]
    if not _is_secret(text, field, found) or _is_prose_or_code(text, field, value):
        return False
    hide_secret(scan, _bare(text, field, len(text)))
    return True


def _bare(text: bytes, field: Field, limit: int) -> Value:
    start = field.value_at
    scheme = SCHEME.match(text, start)
    if field.words[-1] in _WHOLE_LINES or (scheme and scheme[0].startswith((b"Digest", b"AWS4"))):
        return word_at(text, start, limit, _REST_OF_HEADER)
    return word_at(text, scheme.end() if scheme else start, limit)


def _is_secret(text: bytes, field: Field, value: bytes) -> bool:
    qualifier, noun = [b"", *field.words][-2:]
    if _VERSION.fullmatch(value):  # in a list of packages
        return False
    if noun in _CODES:
        return value.isdigit() and 3 <= len(value) <= 8
    if noun == b"cookie":
        return bool(_COOKIES.match(value) or (field.quoted and _RANDOM.fullmatch(value)))
    in_query = text[field.start - 1] in b"?&"
    if noun in (b"sig", b"code", b"signature", b"appid") or (in_query and field.words == [b"key"]):
        return in_query and len(value) >= 16 and bool(_RANDOM.fullmatch(value))
    if noun.endswith((b"sessid", b"sessionid")):
        return field.separator == b"=" and looks_like_key(value)
    if noun == b"id":  # sessionId names a conversation more often than a login
        return False
    if noun == b"key" and qualifier and not qualifier.endswith(_SECRET_KEYS):
        return qualifier not in _OPEN_KEYS and looks_like_key(value)
    if noun == b"token" and qualifier in _NOT_SECRET_TOKENS:
        return False
    if noun in _WEAK_KEYS and not (noun == b"token" and qualifier in _STRONG_TOKENS):
        opaque = field.quoted and _OPAQUE.fullmatch(value)
        return bool(opaque or _RANDOM.fullmatch(value, reach(SCHEME, value)))
    return True


def _is_prose_or_code(text: bytes, field: Field, value: Value) -> bool:
    found = text[value.start : value.end]
    if field.separator == b">" or field.words[-1] == b"cookie":
        return False
    if field.words[-1] == b"passphrase" and b" " in found:
        return not _WORD_LIST.fullmatch(found)
    constant = text[field.start : field.value_at].isupper() and field.separator == b"="
    if CODE.fullmatch(found) and not (constant and b"(" not in found and found[:1].isalpha()):
        return True
    if len(found) < 3 or (field.separator == b": " and _TYPE.fullmatch(found)):
        return True
    if field.separator == b": " and field.words in _EVERYDAY and _PLAIN_WORD.fullmatch(found):
        return value.start == field.value_at
    if not _VARIABLE.fullmatch(found) or (value.start > field.value_at and len(found) > 11):
        return False
    if found.lower().replace(b"_", b"") in (field.words[-1], b"".join(field.words), b"self"):
        return True
    if field.separator == b"=" and text[value.end] == ord(" "):
        return False
    return field.separator == b" = " or not LINE_END.match(text, value.end)
