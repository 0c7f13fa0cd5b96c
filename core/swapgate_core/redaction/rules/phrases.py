"""Secrets that are no field's value: those in sentences, in calls and on command lines."""

from __future__ import annotations

import functools
import re

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.labels import ANY_QUOTE, NEXT_TURN, Value, string_at
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.rules.passwords import (
    CODE,
    LINE_END,
    PASSWORD,
    hide_secret,
    looks_like_key,
    looks_like_password,
    word_at,
)
from swapgate_core.redaction.scan import Rule, Scan, as_bytes, behind, pattern
from swapgate_core.redaction.view import QUOTE

_NATIVE_PASSWORD = as_bytes(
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
    | [^\0\n\v]{{0,96}}?(?-x:{NEXT_TURN})(?![\xe3-\xef]|[\w.]{{1,64}}=\w)  # no sentence, no setting
    """,
    re.VERBOSE,
)
"""What else may stand between a key and its value, in prose, chats, YAML, XML and source code."""

_CHANGED_TO = pattern(rf"[`'{QUOTE}]? to ")
_ARGUMENT_BEFORE = pattern(rf"\(\s*{ANY_QUOTE}[\w#.-]*\Z")
_UNUSUAL = pattern(r"[\d@#$%^&*+]|![^!]|[A-Z].*!")
_OF_KEY = pattern(r"(?i)(?!wifi)[a-z _]*(?:key|token) [a-z]")
_SHORTEST_KEY = 8
_OPTIONS = r"(?: [\w.,=:/-]{1,64}){0,8}?"
_COMMANDS = (
    (
        r"\bmysql(?:dump|admin)? -",
        rf"\w+{_OPTIONS} -p(?=\S)",
        "mysql -u root -p«SECRET S3cr3tPw» shop",
    ),
    (
        r"\bldap(?:search|add|modify) -",
        rf"\w+{_OPTIONS} -w ",
        "ldapsearch -D cn=admin -w «SECRET Wq7!zzPl»",
    ),
    (r"\bredis-cli -", rf"\S+{_OPTIONS} -a ", "redis-cli -h cache -a «SECRET Tr0ub4dor»"),
    (
        r"\b(?:sqlcmd|bcp|ipmitool|mosquitto_[ps]ub) -",
        rf"\w+{_OPTIONS} -P ",
        "sqlcmd -S db -P «SECRET Tr0ub4dor»",
    ),
    (
        r"\b(?:sshpass|mongo(?:sh|dump)?|(?:docker|podman|az|oc) login) ",
        rf"\w+{_OPTIONS} -p ",
        "docker login -u ci -p «SECRET Tr0ub4dor»",
    ),
    (
        r"\b(?:aws configure|npm config) set ",
        r"\w+ \w+ set \S{0,64}(?i:secret|token)\w{0,16} ",
        "npm config set _authToken «SECRET 0f1e2d3c-4b5a»",
    ),
    (
        rf" (?:-u|--user) {ANY_QUOTE}?[\w.@-]{{1,64}}:",
        r"[^:]+:(?!\d+\b)",  # not docker run -u 1:1
        "curl -u ana:«SECRET hunter2» x",
    ),
    (
        rf" (?:-b|--cookie) {ANY_QUOTE}[\w.-]{{1,40}}=",
        r" \S+ ",
        "curl -b '«SECRET sid=9f8e7d6c5b4a»' x",
    ),
    (
        r"(?:(?i:identified by|with password)|\bPASSWORD) '",
        r"[^']+",
        "IDENTIFIED BY '«SECRET hunter»'",
    ),
    (
        r"ConvertTo-SecureString ",
        rf"\S+ (?:-String )?(?={ANY_QUOTE})",
        "ConvertTo-SecureString '«SECRET Tr0ub4dor»'",
    ),
    (
        rf"(?:auth ?= ?|BasicAuth|\.login)\({ANY_QUOTE}",
        rf"[^,\n\v\0]{{1,96}}, ?(?={ANY_QUOTE})",
        "smtp.login('bot', '«SECRET Tr0ub4dor»')",
    ),
)
"""A trigger, what leads from its start to the secret, and an example."""

_SHORT_CODE = (
    r"\b(?i:cv[vc]2?|otp|m?pin|(?:verification|security|login|one-time|2fa) (?:pass)?code)"
    r"(?i: code| number| no\.?)?(?: for (?:[a-z]+ ){1,4}is| is| was)?:? \d{3}"
)
_POSTCODE = pattern(r"(?i)pin code\D+\d{6}\b")
_CODE_BEFORE = pattern(r"\b\d{4,8}\Z")
_WORD_LIST = pattern(rf"[\s:'{QUOTE}]{{0,3}}([a-z]{{3,8}}(?: [a-z]{{3,8}}){{11,23}})\b")


def rules(_: Level) -> list[Rule]:
    return [
        *(
            Rule(trigger, functools.partial(_command, pattern(lead)), [example])
            for trigger, lead, example in _COMMANDS
        ),
        Rule(
            rf"--(?i:(?:[a-z]{{1,12}}-)?(?:{PASSWORD}|token|secret|api-key)) +",
            _stated,
            ["run --password «SECRET s3cr3t»"],
        ),
        Rule(_NATIVE_PASSWORD, after_key, ["contraseña: «SECRET secreto123»"]),
        Rule(
            r"\b(?i:token) (?:is|was|to|ist|est):? ",
            _stated,
            ["The token is «SECRET 9f8e7d6c5b4a»"],
        ),
        Rule(
            r"\b(?i:(?:my|your|our|this|with) (?:key|token)):? (?:is:? )?[A-Za-z0-9]{20}",
            _key,
            ["Here's my key: «SECRET 9f8e7d6c5b4a39281706f5e4»"],
        ),
        Rule(_SHORT_CODE, _short_code, ["Your verification code is «SECRET 482913»"]),
        Rule(
            r"\d is your (?:[A-Za-z-]+ ){0,3}(?:OTP|code|PIN)\b",
            _code_before,
            ["«SECRET 482913» is your login code"],
        ),
        Rule(
            rf"(?i:(?:seed|recovery)[ _]phrase|mnemonic){ANY_QUOTE}?(?: is|:|=)",
            _word_list,
            ["mnemonic: «SECRET able about able about able about able about able about act add»"],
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
    value = _likely(scan, link.end())
    if value and link[0].endswith(b" from ") and (to := _CHANGED_TO.match(text, value.end)):
        _likely(scan, to.end())


def _likely(scan: Scan, place: int) -> Value | None:
    text = scan.text
    quoted = _closed_string(text, place)
    value = quoted or word_at(text, place + (text[place] == ord("`")))
    if not looks_like_password(text[value.start : value.end].removeprefix(b"Bearer ")):
        return None
    hide_secret(scan, value, ahead=True)
    return value


def _closed_string(text: bytes, place: int) -> Value | None:
    quoted = string_at(text, place)
    return quoted if quoted and text[quoted.end] == text[place] else None


def _stated(scan: Scan, start: int, end: int) -> int | None:
    """Hide what is plainly said to be a secret, and return its end."""
    text = scan.text
    if value := _closed_string(text, end):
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


def _command(lead: re.Pattern[bytes], scan: Scan, start: int, _: int) -> None:
    if flag := lead.match(scan.text, start):
        value = _closed_string(scan.text, flag.end()) or word_at(scan.text, flag.end())
        hide_secret(scan, value, ahead=True)  # a host's address may come before it


def _key(scan: Scan, start: int, end: int) -> None:
    value = word_at(scan.text, scan.text.rindex(b" ", start, end) + 1)
    if looks_like_key(scan.text[value.start : value.end]):
        hide_secret(scan, value)


def _short_code(scan: Scan, start: int, end: int) -> None:
    text = scan.text
    value = word_at(text, text.rindex(b" ", start, end) + 1)
    is_code = text[value.start : value.end].isdigit() and value.end - value.start <= 8
    if is_code and not _POSTCODE.match(text, start) and not text.endswith(b"GPIO ", 0, start):
        scan.hide(*value, Kind.SECRET)


def _code_before(scan: Scan, start: int, _: int) -> None:
    if code := _CODE_BEFORE.search(scan.text, max(start - 7, 0), start + 1):
        scan.hide(*code.span(), Kind.SECRET)


def _word_list(scan: Scan, _: int, end: int) -> None:
    if words := _WORD_LIST.match(scan.text, end):
        scan.hide(*words.span(1), Kind.SECRET)
