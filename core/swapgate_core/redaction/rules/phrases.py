"""Secrets that follow a word such as `password`, and are no field's value."""

from __future__ import annotations

import re

from swapgate_core.redaction.rules.labels import ANY_QUOTE, Value
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.rules.passwords import (
    CODE,
    LINE_END,
    PASSWORD,
    closed_string,
    hide_secret,
    looks_like_password,
    word_at,
)
from swapgate_core.redaction.scan import Rule, Scan, as_bytes, behind, pattern
from swapgate_core.redaction.view import QUOTE

NATIVE_PASSWORD = as_bytes(
    "[Cc]ontraseña|(?:П|п)ароль|密码|密碼|パスワード|비밀번호|पासवर्ड|[Hh]asło|(?:Ş|ş)ifre"
    "|[Ll]ösenord|[Mm]i clave|[Kk]ata sandi|ật khẩu|كلمة المرور"
)
_IS = "is|was|to|ist|est|es|lautet|è|é|是|は|는"
_GOES_ON = "for|of|on|I|you|we|they|that|which|has|is|was|set|reset|changed|should|will|now"
_STATED = pattern(rf"(?: (?:{_IS}):? | ?(?:{_IS}|[:=]) ?|{ANY_QUOTE} ?[:=] ?)(?<![a-z])")
_ANOTHER_WAY = pattern(
    rf"""(?::\ ?[|>]?-?\r?[\n\v]|\r?[\n\v][ ]*value:)[ \t]*
    | \ \w+={ANY_QUOTE}[^<>\0]{{0,160}}>
    | (?::?\ &?[\w.\[\]|\ ]{{1,24}}|\[\d*\]|)\ ?(?:={{1,3}}|!==?|<-|:)\ ?(?=[`'{QUOTE}])
    | \*{{0,2}}:\*{{0,2}}\ (?=`)
    | (?:{ANY_QUOTE}(?:,\ ?|\)\.\w+\(|\ \{{\s*default\ *=\ )|\()(?={ANY_QUOTE})
    | \ \((?=[^\s)]{{1,64}}\))
    | (?:\ (?:(?:{_GOES_ON})\ (?:[A-Za-z][\w@.'-]{{0,40}}\ ){{0,4}}?)??
        (?:{_IS}|from)|'s|\ [a-z]+ed(?=:))?
        :?\ (?:-\ )?(?=\S{{0,64}}[\d!@\#$%^&*])
    """,
    re.VERBOSE,
)
"""What else may stand between a key and its value, in prose, YAML, XML and source code."""

_CHANGED_TO = pattern(rf"[`'{QUOTE}]? to ")
_ARGUMENT_BEFORE = pattern(rf"\(\s*{ANY_QUOTE}[\w#.-]*\Z")
_UNUSUAL = pattern(r"[\d@#$%^&*+]|![^!]|[A-Z].*!")
_OF_KEY = pattern(r"(?i)(?!wifi)[a-z _]*(?:key|token) [a-z]")
_SHORTEST_KEY = 8


def rules(_: Level) -> list[Rule]:
    return [
        Rule(
            rf"--(?i:(?:[a-z]{{1,12}}-)?(?:{PASSWORD}|token|secret|api-key)) +",
            _stated,
            ["run --password «SECRET s3cr3t»"],
        ),
        Rule(NATIVE_PASSWORD, after_key, ["contraseña: «SECRET secreto123»"]),
        Rule(
            r"\b(?i:token) (?:is|was|to|ist|est):? ",
            _stated,
            ["The token is «SECRET 9f8e7d6c5b4a»"],
        ),
    ]


def after_key(scan: Scan, start: int, end: int) -> None:
    """What follows a word such as `password`. The looser the link, the surer the value must be."""
    text = scan.text
    if (link := _STATED.match(text, end)) and _stated(scan, start, link.end()):
        return
    if not (link := _ANOTHER_WAY.match(text, end)):
        return
    if link[0].rstrip().endswith(b",") and not _ARGUMENT_BEFORE.search(behind(text, start, 48)):
        return  # the next of a list of keys
    value = hide_if_likely(scan, link.end())
    if value and link[0].endswith(b" from ") and (to := _CHANGED_TO.match(text, value.end)):
        hide_if_likely(scan, to.end())


def hide_if_likely(scan: Scan, place: int) -> Value | None:
    text = scan.text
    quoted = closed_string(text, place)
    value = quoted or word_at(text, place + (text[place] == ord("`")))
    if not looks_like_password(text[value.start : value.end].removeprefix(b"Bearer ")):
        return None
    hide_secret(scan, value, ahead=True)
    return value


def _stated(scan: Scan, start: int, end: int) -> int | None:
    """Hide what is plainly said to be a secret, and return its end."""
    text = scan.text
    if value := closed_string(text, end):
        if text[start:end].lower().startswith(b"token"):
            return None
    else:
        found = text[slice(*word_at(text, end))]
        is_flag = text[start] == ord("-") and found.isalpha()
        is_flag = is_flag and bool(LINE_END.match(text, end + len(found)))
        shortest = _SHORTEST_KEY if _OF_KEY.match(text, start, end) else 4
        if (
            len(found) < shortest
            or CODE.fullmatch(found)
            or not (_UNUSUAL.search(found) or is_flag)
        ):
            return None
        value = word_at(text, end, len(text))
    hide_secret(scan, value)
    return value.end
