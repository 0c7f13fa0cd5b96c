"""Values that a key, a header, a flag or a phrase marks as secret."""

from __future__ import annotations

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
from swapgate_core.redaction.scan import Rule, Scan, pattern, reach
from swapgate_core.redaction.view import QUOTE

_PASSWORD = "pass(?:words?|wd|wort|phrase|code)"
_KEYS = (
    rf"(?i:{_PASSWORD}|pwd|[_.-]pass|\bpass|secrets?|token|authorization|cookie|credentials?|\bauth"
    r"|_auth|cv[vc]2?|\botp|\bm?pin|[?&](?:key|sig|code)|signature|password_?(?:hash|confirmation)"
    r"|(?:api|access|secret|private|account|master|signing|encryption|subscription|license|auth)"
    r"[ _-]?keys?)"
)
_KEY = pattern(f"{_KEYS}(?={ASSIGNS})")
_WEAK_KEYS = frozenset(b"token pass pwd auth credential credentials sig code signature".split())
"""Words with harmless meanings too, under which only a value that looks random is hidden."""

_STRONG_TOKENS = frozenset(b"access refresh auth api bearer session id secret bot security".split())
_NOT_SECRET_TOKENS = frozenset(
    b"page next continuation sync pagination cursor eos bos pad unk stop cancellation max".split()
)
_CODES = frozenset(b"cvv cvc otp pin mpin".split())
_SCHEME = pattern(r"(?i)(?:Bearer|Basic|Token|Digest|Negotiate|NTLM|ApiKey|Bot|AWS4-HMAC-SHA256) +")
_WORD = pattern(rf"(?:[^\s\0&;,<`{QUOTE}]++|[&;,](?![\w.-]+=|[\s\0])|<(?!/))*+")
_REST_OF_HEADER = pattern(rf"[^\0\r\n\v'`{QUOTE}]*")
_LINE_END = pattern(rf"[ \t]*(?:[\0\r\n\v&;<#{QUOTE}]|\w+=)")
_CODE = pattern(
    r"[A-Za-z_][\w.]*[(\[].*|[A-Za-z_]+(?:[._][A-Za-z_]+\d?)+|[(\[{|>*&!$:-][\W_a-z]*|\{.*"
)
_VERSION = pattern(r"[~^<>=]* ?\d+\.[\dx]+\.[\dx].*|[~^]\d.*")
_RANDOM = pattern(r"(?=\D*\d)(?![/.~])\S{6,}|[A-Za-z+/=_-]{24,}")
_UNUSUAL = pattern(r"[\d!@#$%^&*+]")
_TRAILING = b".,;:)]}'"


def rules(_: Level) -> list[Rule]:
    return [
        Rule(_KEYS + ASSIGNS, _field),
        Rule(rf"--(?i:(?:[a-z]{{1,12}}-)?(?:{_PASSWORD}|token|secret|api-key)) +", _phrase),
        Rule(rf"(?i:(?:{_PASSWORD}|api key|secret key|token) (?:is|was|to):? )", _phrase),
        Rule(r"\b(?i:cv[vc]2?|otp|m?pin)(?: is| was)? \d{3}", _short_code),
        Rule(r" (?:-u|--user) ['\"\xf5]?[\w.@-]{1,64}:", _login),
    ]


def _hide(scan: Scan, value: Value) -> None:
    start = reach(_SCHEME, scan.text, value.start)
    if start < value.end and is_value(scan.text, Value(start, value.end)):
        scan.hide(start, value.end, secret_kind(scan.text[start : value.end]))


def _field(scan: Scan, start: int, _: int) -> int | None:
    text = scan.text
    field = field_at(text, reach(_KEY, text, start))
    if not field or not field.words:
        return None
    values = literals(text, field)
    bare = values is None
    for value in [_bare(text, field)] if values is None else values:
        found = text[value.start : value.end]
        if _is_secret(text, field, found) and not (bare and _is_prose_or_code(text, field, value)):
            _hide(scan, value)
    return None


def _word(text: bytes, start: int) -> Value:
    """A long word is cut, so that one made of keys and separators is not read again and again."""
    end = reach(_WORD, text[start : start + 4096])
    return Value(start, start + len(text[start : start + end].rstrip(_TRAILING)))


def _bare(text: bytes, field: Field) -> Value:
    start = field.value_at
    scheme = _SCHEME.match(text, start)
    if field.words[-1] == b"cookie" or (scheme and scheme[0].startswith((b"Digest", b"AWS4"))):
        return Value(start, start + reach(_REST_OF_HEADER, text[start : start + 8192]))
    return _word(text, scheme.end() if scheme else start)


def _is_secret(text: bytes, field: Field, value: bytes) -> bool:
    qualifier, noun = [b"", *field.words][-2:]
    if _VERSION.fullmatch(value):  # in a list of packages
        return False
    if noun in _CODES:
        return value.isdigit() and 3 <= len(value) <= 8
    if noun == b"cookie":
        return b"=" in value.replace(b" =", b"") or bool(_RANDOM.fullmatch(value))
    if noun in (b"sig", b"code", b"signature") or (noun == b"key" and not qualifier):
        in_query = text[field.start - 1] in b"?&"
        return in_query and len(value) >= 16 and bool(_RANDOM.fullmatch(value))
    if noun == b"token" and qualifier in _NOT_SECRET_TOKENS:
        return False
    if noun in _WEAK_KEYS and not (noun == b"token" and qualifier in _STRONG_TOKENS):
        return bool(_RANDOM.fullmatch(value, reach(_SCHEME, value)))
    return True


def _is_prose_or_code(text: bytes, field: Field, value: Value) -> bool:
    found = text[value.start : value.end]
    if field.separator == b">" or field.words[-1] == b"cookie":
        return False
    constant = text[field.start : field.value_at].isupper() and field.separator == b"="
    if _CODE.fullmatch(found) and not (constant and b"(" not in found and found[:1].isalpha()):
        return True
    if not found.isalpha() or value.start > field.value_at:
        return False
    is_variable = found.lower() in (field.words[-1], b"".join(field.words), b"self")
    return is_variable or field.separator == b" = " or not _LINE_END.match(text, value.end)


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
        _hide(scan, value)


def _short_code(scan: Scan, _: int, end: int) -> None:
    value = _word(scan.text, end - 3)
    if scan.text[value.start : value.end].isdigit() and value.end - value.start <= 8:
        scan.hide(*value, Kind.SECRET)


def _login(scan: Scan, _: int, end: int) -> None:
    value = _word(scan.text, end)
    if not scan.text[value.start : value.end].isdigit():  # docker run -u 1000:1000
        _hide(scan, value)
