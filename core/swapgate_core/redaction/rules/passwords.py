"""What a secret looks like, and what only stands where one might."""

from __future__ import annotations

import re

from swapgate_core.redaction.rules.labels import Value, is_value, string_at
from swapgate_core.redaction.rules.tokens import secret_kind
from swapgate_core.redaction.scan import Scan, pattern, reach
from swapgate_core.redaction.view import QUOTE

PASSWORD = r"pass(?:words?|wd|wort|phrase|code)|kennwort|wachtwoord|(?:\b|_)senha|mot de passe"
SCHEME = pattern(r"(?i)(?:Bearer|Basic|Token|Digest|Negotiate|NTLM|ApiKey|Bot|AWS4-HMAC-SHA256) +")
CODE = pattern(
    r"""[A-Za-z_][\w.]*+(?:\(.*|\[(?:[\w\[\].:+-]*+(?:['(].*)?))  # a call or a subscript
    | [A-Za-z_]++\d?(?:\.[A-Za-z_]++\d?)+        # an attribute
    | \$?[(\[{].* | [|>*&$:-][\W_a-z]* | ![01]\b.* | (?:null|true|false|None)\b.* | 0x\w{1,8}""",
    re.VERBOSE,
)
GLANCE = 256
"""A word is judged by its start, and read to its end only to be hidden."""

LINE_END = pattern(rf"\.(?:\s|\0)|[ \t]*(?:[\0\r\n\v&;#|{QUOTE}]|<(?![A-Z_]+_[0-9a-f]{{12}})|\w+=)")

# Chinese and Japanese go on without a space.
_WORD = pattern(
    rf"(?:[^\s\0&;,<`{QUOTE}\xe3-\xef]++|(?<![\w!])[\xe3-\xef]"
    r"|[&;,](?![\w.-]{1,40}[=:]|[\s\0\xe3-\xef])|<(?!/))*+"
)
_TRAILING = b".,;:)]}'"
_PLACEHOLDER = pattern(
    r"(?i)(?:[a-z]{2,4}-)?(?:your|my|insert|enter|replace)[ _-][a-z _-]*"
    r"(?:key|token|secret|password)(?:[ _-](?:goes[ _-])?here)?"
    r"|[a-z]{2,4}[_-](?:\.*|x+|\*+)|<[\w -]+>:<[\w -]+>"
    r"|(?-i:[A-Z_]+_(?:KEY|TOKEN|SECRET|PASSWORD)|(?:access|refresh|id|api)_(?:token|key))"
    r"|(?-i:Password|[A-Z][a-z]+ (?:[a-z]+ ){0,4}[Pp]assword(?: [a-z ]+)?[?.:]?)"  # a form's label
    r"|(?:oauth|sha|md|base|utf|pbkdf|argon|aes|rsa|[hre]s|ntlmv|x)-?\d{1,3}[a-z]{0,2}"
)
_TEMPLATE = pattern(r"[{<]\w+[}>]|\$\{|:\$[A-Z_]+$|%s|:\*+$")
_MIXED = pattern(r"(?=.*[A-Za-z])(?=.*(?:\d|[!@#$%^&*]\w|\w!$))\S{6,128}")
_NAME_OR_AMOUNT = pattern(
    r"\d+-?[a-z]+|[a-z]+-\d[\w.-]{0,8}|[A-Za-z]+!|"
    r"[a-z_]+[_.-][a-z_.-]*\d{0,2}[a-z_.-]*|[A-Z]+[_-][A-Z_-]*\d*|v?\d+\.\d.*"
    r"|[/.~%$@#&*:-].*|.*(?://|::|@\w+\.\w|/\w+\.[a-z]).*|"
    r"(?i:.*(?:password|token|key|secret)s?_?\d?|u?int\d+)"
)
_KEY_LIKE = pattern(
    r"(?=\D*\d)(?=.*[A-Za-z])[\w+/:-]*(?:[A-Za-z0-9]{16}[\w+/=.-]*|[A-Za-z0-9+/]{24}=+)"
)


def word_at(text: bytes, start: int, limit: int = GLANCE, of: re.Pattern[bytes] = _WORD) -> Value:
    match = of.match(text, start, start + limit)
    return Value(start, start + len(match[0].rstrip(_TRAILING) if match else b""))


def closed_string(text: bytes, place: int) -> Value | None:
    quoted = string_at(text, place)
    return quoted if quoted and text[quoted.end] == text[place] else None


def value_at(text: bytes, place: int) -> Value:
    return closed_string(text, place) or word_at(text, place)


def looks_like_password(word: bytes) -> bool:
    """Letters with digits or symbols, which prose and identifiers seldom are."""
    return bool(_MIXED.fullmatch(word)) and not (
        _NAME_OR_AMOUNT.fullmatch(word) or CODE.fullmatch(word)
    )


def is_template(login: bytes) -> bool:
    return bool(_TEMPLATE.search(login))


def looks_like_key(word: bytes) -> bool:
    return bool(_KEY_LIKE.fullmatch(word[:GLANCE]))


def hide_secret(scan: Scan, value: Value, *, ahead: bool = False) -> None:
    """With `ahead`, the search still goes through the text before the value."""
    text, end = scan.text, value.end
    start = reach(SCHEME, text, value.start)
    if start >= end or not is_value(text, Value(start, end)):
        return
    if end - start > GLANCE or not _PLACEHOLDER.fullmatch(text, start, end):
        (scan.expect if ahead else scan.hide)(start, end, secret_kind(text[start:end]))
