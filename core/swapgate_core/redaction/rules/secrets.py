"""Values that a key, a header, a flag or a phrase marks as secret."""

from __future__ import annotations

import re

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.labels import (
    ASSIGNS,
    Field,
    Value,
    field_at,
    is_value,
    literals,
    string_at,
)
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.rules.tokens import secret_kind
from swapgate_core.redaction.scan import Rule, Scan, as_bytes, pattern, reach
from swapgate_core.redaction.view import QUOTE

_PASSWORD = "pass(?:words?|wd|wort|phrase|code)|kennwort|wachtwoord|(?:\b|_)senha|mot de passe"
_NATIVE_PASSWORD = as_bytes("[Cc]ontraseña|(?:П|п)ароль|密码|密碼|パスワード|비밀번호|पासवर्ड")
_KEYS = (
    rf"(?i:{_PASSWORD}|pwd|\bpw|[_.-]pass|\bpass|secrets?|token|jwt|authorization|cookie|credentials?|\bauth"
    r"|_auth|cv[vc]2?|\botp|\bm?pin|[?&](?:key|sig|code)|signature|password_?(?:hash|confirmation)"
    r"|(?:api|access|secret|private|account|master|signing|encryption|subscription|license|auth)"
    r"[ _-]?keys?)"
)
_KEY = pattern(f"{_KEYS}(?={ASSIGNS})")
_WEAK_KEYS = frozenset(b"token jwt pass pw pwd auth credential credentials".split())
"""Words with harmless meanings too, under which only a value that looks random is hidden."""

_STRONG_TOKENS = frozenset(b"access refresh auth api bearer session id secret bot security".split())
_NOT_SECRET_TOKENS = frozenset(
    b"page next continuation sync pagination cursor eos bos pad unk stop max per".split()
)
_CODES = frozenset(b"cvv cvc otp pin mpin".split())
_SCHEME = pattern(r"(?i)(?:Bearer|Basic|Token|Digest|Negotiate|NTLM|ApiKey|Bot|AWS4-HMAC-SHA256) +")
_WORD = pattern(rf"(?:[^\s\0&;,<`{QUOTE}]++|[&;,](?![\w.-]{{1,40}}[=:]|[\s\0])|<(?!/))*+")
_REST_OF_HEADER = pattern(rf"[^\0\r\n\v'`{QUOTE}]*")
_LINE_END = pattern(rf"\.(?:\s|\0)|[ \t]*(?:[\0\r\n\v&;#{QUOTE}]|<(?![A-Z_]+_[0-9a-f]{{12}})|\w+=)")
_CODE = pattern(
    r"""[A-Za-z_][\w.]*+(?:\(.*|\[(?:[\w\[\].:+-]*+(?:['(].*)?))  # a call or a subscript
    | [A-Za-z_]++(?:\.[A-Za-z_]++\d?)+           # an attribute
    | \$?[(\[{].* | [|>*&$:-][\W_a-z]* | ![01]\b.* | (?:null|true|false|None)\b.* | 0x\w{1,8}""",
    re.VERBOSE,
)
_TYPE = pattern(
    r"[A-Z]\w*(?:Str|Bytes|Type|Key|Auth|Credentials?|(?:Client|Access)(?:Secret|Token))"
)
_VARIABLE = pattern(r"[A-Za-z_]+")
_COOKIES = pattern(r"[\w.-]+=")
_VERSION = pattern(r"[~^<>=]* ?\d+\.[\dx]+\.[\dx].*|[~^]\d.*")
_RANDOM = pattern(r"(?=\D*\d)(?![/.~])\S{6,}|[A-Za-z+/=_-]{24,}")
_OPAQUE = pattern(r"(?=.{8})(?!same-origin)[A-Za-z]+[_-][\w-]+")
_UNUSUAL = pattern(r"[\d!@#$%^&*+]")
_MYSQL_PASSWORD = pattern(r"\w+(?: [\w.=-]{1,64}){0,8}? -p(?=\S)")
_GLANCE = 256  # a word is judged by its start, and read to its end only to be hidden
_TRAILING = b".,;:)]}'"


def rules(_: Level) -> list[Rule]:
    return [
        Rule(_KEYS + ASSIGNS, _field),
        Rule(rf"--(?i:(?:[a-z]{{1,12}}-)?(?:{_PASSWORD}|token|secret|api-key)) +", _phrase),
        Rule(rf"(?i:(?:{_PASSWORD}|api key|secret key|token) (?:is|was|to|ist|est):? )", _phrase),
        Rule(rf"(?:{_NATIVE_PASSWORD})(?:['{QUOTE}]? ?[:=] ?| es |{as_bytes('是|は')})", _phrase),
        Rule(r"(?i:identified by|with password) '", _before_quote),
        Rule(r"\bsshpass -p ", _phrase),
        Rule(r"\bmysql(?:dump|admin)? -", _mysql),
        Rule(r"(?i:password) [A-Za-z][\w@!#$*]{4,16}\d", _after_password),
        Rule(r"\b(?i:cv[vc]2?|otp|m?pin)(?: is| was)? \d{3}", _short_code),
        Rule(
            r"(?i:(?:verification|security|login|one-time) code(?: is|:| is:)) \d{4}", _short_code
        ),
        Rule(r" (?:-u|--user) ['\"\xf5]?[\w.@-]{1,64}:", _login),
    ]


def _hide(scan: Scan, value: Value) -> None:
    start = reach(_SCHEME, scan.text, value.start)
    if start < value.end and is_value(scan.text, Value(start, value.end)):
        scan.hide(start, value.end, secret_kind(scan.text[start : value.end]))


def _field(scan: Scan, start: int, _: int) -> None:
    text = scan.text
    field = field_at(text, reach(_KEY, text, start))
    if not field or not field.words or text.endswith(b"://", 0, field.start):  # a URL's login
        return
    if (values := literals(text, field)) is not None:
        for value in values:
            if _is_secret(text, field, text[value.start : value.end]):
                _hide(scan, value)
        return
    value = _bare(text, field, _GLANCE)
    if _is_secret(text, field, text[value.start : value.end]) and not _is_prose_or_code(
        text, field, value
    ):
        _hide(scan, _bare(text, field, len(text)))


def _word(text: bytes, start: int, limit: int = _GLANCE, of: re.Pattern[bytes] = _WORD) -> Value:
    match = of.match(text, start, start + limit)
    return Value(start, start + len(match[0].rstrip(_TRAILING) if match else b""))


def _bare(text: bytes, field: Field, limit: int) -> Value:
    start = field.value_at
    scheme = _SCHEME.match(text, start)
    if field.words[-1] == b"cookie" or (scheme and scheme[0].startswith((b"Digest", b"AWS4"))):
        return _word(text, start, limit, _REST_OF_HEADER)
    return _word(text, scheme.end() if scheme else start, limit)


def _is_secret(text: bytes, field: Field, value: bytes) -> bool:
    qualifier, noun = [b"", *field.words][-2:]
    if _VERSION.fullmatch(value):  # in a list of packages
        return False
    if noun in _CODES:
        return value.isdigit() and 3 <= len(value) <= 8
    if noun == b"cookie":
        return bool(_COOKIES.match(value) or (field.quoted and _RANDOM.fullmatch(value)))
    in_query = text[field.start - 1] in b"?&"
    if noun in (b"sig", b"code", b"signature") or (in_query and field.words == [b"key"]):
        return in_query and len(value) >= 16 and bool(_RANDOM.fullmatch(value))
    if noun == b"token" and qualifier in _NOT_SECRET_TOKENS:
        return False
    if noun in _WEAK_KEYS and not (noun == b"token" and qualifier in _STRONG_TOKENS):
        opaque = field.quoted and _OPAQUE.fullmatch(value)
        return bool(opaque or _RANDOM.fullmatch(value, reach(_SCHEME, value)))
    return True


def _is_prose_or_code(text: bytes, field: Field, value: Value) -> bool:
    found = text[value.start : value.end]
    if field.separator == b">" or field.words[-1] == b"cookie":
        return False
    constant = text[field.start : field.value_at].isupper() and field.separator == b"="
    if _CODE.fullmatch(found) and not (constant and b"(" not in found and found[:1].isalpha()):
        return True
    if len(found) < 3 or (field.separator == b": " and _TYPE.fullmatch(found)):
        return True
    if not _VARIABLE.fullmatch(found) or (value.start > field.value_at and len(found) > 11):
        return False
    if found.lower().replace(b"_", b"") in (field.words[-1], b"".join(field.words), b"self"):
        return True
    if field.separator == b"=" and text[value.end] == ord(" "):
        return False
    return field.separator == b" = " or not _LINE_END.match(text, value.end)


def _phrase(scan: Scan, start: int, end: int) -> None:
    text = scan.text
    if quoted := string_at(text, end):
        if text[quoted.end] == text[end] and b" token" not in b" " + text[start:end].lower():
            _hide(scan, quoted)
        return
    value = _word(text, end)
    found = text[value.start : value.end]
    is_flag = text[start] == ord("-") and found.isalpha() and _LINE_END.match(text, value.end)
    if len(found) >= 4 and not _CODE.fullmatch(found) and (_UNUSUAL.search(found) or is_flag):
        _hide(scan, _word(text, end, len(text)))


def _after_password(scan: Scan, start: int, _: int) -> None:
    _phrase(scan, start, start + len("password "))


def _before_quote(scan: Scan, start: int, end: int) -> None:
    _phrase(scan, start, end - 1)


def _mysql(scan: Scan, start: int, _: int) -> None:
    if flag := _MYSQL_PASSWORD.match(scan.text, start):
        value = string_at(scan.text, flag.end()) or _word(scan.text, flag.end())
        if is_value(scan.text, value):
            scan.ahead.append((*value, Kind.SECRET))  # a host's address may come before it


def _short_code(scan: Scan, start: int, end: int) -> None:
    value = _word(scan.text, scan.text.rindex(b" ", start, end) + 1)
    if scan.text[value.start : value.end].isdigit() and value.end - value.start <= 8:
        scan.hide(*value, Kind.SECRET)


def _login(scan: Scan, _: int, end: int) -> None:
    value = _word(scan.text, end)
    if not scan.text[value.start : value.end].isdigit():  # docker run -u 1000:1000
        _hide(scan, _word(scan.text, end, len(scan.text)))
