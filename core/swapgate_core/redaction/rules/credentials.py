"""Credentials at a fixed place in a command, a call, a URL or a stock phrase. All are data."""

from __future__ import annotations

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.labels import ANY_QUOTE
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.rules.passwords import looks_like_key
from swapgate_core.redaction.rules.shapes import Shape
from swapgate_core.redaction.scan import Rule
from swapgate_core.redaction.view import QUOTE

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

_WEBHOOKS = r"hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/|telegram\.org/bot"
_SHORT_CODE = (
    r"\b(?i:cv[vc]2?|otp|m?pin|(?:verification|security|login|one-time|2fa) (?:pass)?code)"
    r"(?i: code| number| no\.?)?(?: for (?:[a-z]+ ){1,4}is| is| was)?:? "
)
_MY_KEY = r"\b(?i:(?:my|your|our|this|with) (?:key|token)):? (?:is:? )?"
_MNEMONIC = rf"(?i:(?:seed|recovery)[ _]phrase|mnemonic){ANY_QUOTE}?(?: is|:|=)"
_SHAPES = (
    *(Shape(Kind.SECRET, trigger, lead, [example]) for trigger, lead, example in _COMMANDS),
    Shape(
        Kind.SECRET,
        _WEBHOOKS,
        rf"(?:{_WEBHOOKS})(\d+:[\w-]{{30,}}|[\w/-]{{20,}})",
        ["hooks.slack.com/services/«SECRET T01/B02/Zx81Qm7Lp0Aa93Kd»"],
    ),
    Shape(
        Kind.API_KEY,
        r":AA[\w-]{33}",
        r"(\d{8,10}:AA[\w-]{33})",
        ["«API_KEY 123456789:AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw1»"],
        reach=10,
    ),
    Shape(
        Kind.SECRET,
        rf"{_MY_KEY}[A-Za-z0-9]{{20}}",
        _MY_KEY,
        ["Here's my key: «SECRET 9f8e7d6c5b4a39281706f5e4»"],
        looks_like_key,
    ),
    Shape(
        Kind.SECRET,
        rf"{_SHORT_CODE}\d{{3}}",
        rf"(?<!GPIO )(?!(?i:pin code)\D+\d{{6}}\b){_SHORT_CODE}(?=\d)",  # India's postcode
        ["Your verification code is «SECRET 482913»", "PIN code 411001"],
        lambda code: code.isdigit() and len(code) <= 8,
    ),
    Shape(
        Kind.SECRET,
        r"\d is your (?:[A-Za-z-]+ ){0,3}(?:OTP|code|PIN)\b",
        r"\b(\d{4,8}) is your",
        ["«SECRET 482913» is your login code"],
        reach=7,
    ),
    Shape(
        Kind.SECRET,
        _MNEMONIC,
        rf"{_MNEMONIC}[\s:'{QUOTE}]{{0,3}}([a-z]{{3,8}}(?: [a-z]{{3,8}}){{11,23}})\b",
        ["mnemonic: «SECRET able about able about able about able about able about act add»"],
    ),
)


def rules(_: Level) -> list[Rule]:
    return [shape.rule() for shape in _SHAPES]
