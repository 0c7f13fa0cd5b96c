"""Credentials that are known by their own form: providers' keys, JWTs and private keys."""

from __future__ import annotations

import functools
from importlib import resources
from typing import Any

import re2

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.scan import Rule, Scan, pattern, reach
from swapgate_core.redaction.view import QUOTE

_FORMATS = [
    line.split("\t")[1:]
    for line in (resources.files("swapgate_core.redaction") / "data" / "key_formats.tsv")
    .read_text("utf-8")
    .splitlines()
]
"""Each exact format of a maintained rule set, as a prefix and a pattern for the rest."""

# The keys that turn up most in prompts are hidden at any length, even if cut short.
_BEFORE_ALPHANUMERICS = (
    "xai-|pplx-|gsk_|hf_|r8_|fw_|csk-|gh[pousr]_|npm_|lin_api_|ntn_|secret_|whsec_|sbp_"
    "|(?:[sr]k|rzp)_(?:live|test|prod)_|shp(?:at|ca|pa|ss)_|do[opr]_v1_|lsv2_(?:pt|sk)_"
    "|sk_[A-Za-z0-9]{10}"
)
_BEFORE_BASE64 = (
    "sk-|pk-lf-|nvapi-|tvly-|pcsk_|sq0(?:atp|csp)-|github_pat_|gl(?:pat|ptt|rt|dt)-|pypi-Ag"
    r"|dckr_pat_|ATATT|xox[abeprs]-|xapp-|xkeysib-|SG\.|PMAK-|sntry[su]_|AIza|ya29\.|GOCSPX-"
    r"|hv[sb]\.|dp\.(?:pt|st)\.|sb_secret_|glsa_|AGE-SECRET-KEY-"
)
_KEY = (
    rf"\b(?:(?:{_BEFORE_ALPHANUMERICS})[A-Za-z0-9]{{14}}\w*|(?:{_BEFORE_BASE64})[\w-]{{16,}}"
    r"|A[KS]IA[A-Z0-9]{16}\b|(?:SK|key-|dapi)[0-9a-f]{32}\b)"
)
_WHOLE_KEY = pattern(rf"{_KEY}(?:\.[\w-]{{20,}})*=*|\d{{8,10}}:AA[\w-]{{33}}")
_RANDOM = pattern(r"[A-Za-z0-9]{12}|\d[A-Za-z]+\d|[A-Z][a-z]*[A-Z][a-z]*\d|\d{8}")
_WORDS = pattern(
    r"[a-z]+\d?(?:[_-](?:[a-z]{1,15}\d{0,3}|\d{1,4}))+|[a-z]+[_-](?:[A-Z]+[_-])+[A-Z]+"
)
_JWT = pattern(r"eyJ[\w-]{7,}+=*(?:\.[\w-]*+=*\.[\w-]*+(?:\.[\w-]++\.[\w-]++)?|\.eyJ[\w-]++)")
_SHORTEST_PREFIX, _LONGEST_KEY = 2, 1024
_DIGESTS = (b"sha256=", b"sha256-", b"sha512-")
_SEGMENT = pattern(r"[\w-]*")
_PEM_LABEL = "[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----"
_PEM_REST = pattern(rf"(?:[^\0{QUOTE}-]++|-(?!----)){{1,400}}+-----END {_PEM_LABEL}")
_PEM_LINE = pattern(
    rf"(?:\s*(?:Proc-Type|DEK-Info): [\w,-]+)*[\s{QUOTE}'+,>\\]{{0,80}}+"
    r"([A-Za-z0-9+/]{20,}+=*(?:\s*+[A-Za-z0-9+/]{20,}+=*)*+|[A-Za-z0-9+/]{2,19}=+)"
)
_NOT_A_WORD = pattern(r"\d|[A-Za-z]{20}")
_BEARER = pattern(r"[\w.~+/-]+=*")


def rules(_: Level) -> list[Rule]:
    # RE2 shares the common start of neighbours.
    prefixes = sorted({prefix for prefix, _ in _FORMATS if not prefix.startswith("eyJ")})
    return [
        Rule(_KEY, _key, ["«API_KEY sk-Zx81Qm7Lp0Aa93KdTt5V»", "sk-learn-compatible-estimators"]),
        Rule(
            rf"\b(?:{'|'.join(prefixes)})[\w+/-]{{16}}",
            _exact_key,
            ["«API_KEY rnd_Zx81Qm7Lp0Aa93KdTt5Vb2Nn6Hh4»", "rnd_seed_for_every_worker_process"],
        ),
        Rule(r"\beyJ[\w-]{7}", _jwt, ["«JWT eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI0MiJ9.c2ln»"]),
        Rule(
            f"-----BEGIN {_PEM_LABEL}",
            _private_key,
            ["-----BEGIN PRIVATE KEY-----\n«PRIVATE_KEY Zx81Qm7Lp0Aa93KdTt5Vb2Nn»"],
        ),
        Rule(
            r"\b[Bb]earer [\w.~+/-]{12}",
            _bearer,
            ["Bearer «SECRET Zx81Qm7Lp0Aa9»", "Bearer authentication"],
        ),
    ]


def secret_kind(value: bytes) -> Kind:
    """A key keeps its pseudonym whether or not a label comes with it."""
    if _JWT.fullmatch(value):
        return Kind.JWT
    if value.startswith(b"-----BEGIN"):
        return Kind.PRIVATE_KEY
    return Kind.API_KEY if _WHOLE_KEY.fullmatch(value) else Kind.SECRET


def _key(scan: Scan, start: int, _: int) -> int:
    end = reach(_WHOLE_KEY, scan.text, start)
    key = scan.text[start:end]
    in_digest = scan.text.endswith(_DIGESTS, 0, start)
    if _RANDOM.search(key) and not _WORDS.fullmatch(key) and not in_digest:
        scan.hide(start, end, Kind.API_KEY)
    return end


def _exact_key(scan: Scan, start: int, _: int) -> None:
    text = scan.text
    key = _formats(text[start : start + _SHORTEST_PREFIX]).match(text[start : start + _LONGEST_KEY])
    if key and _RANDOM.search(key[0]) and not _WORDS.fullmatch(key[0]):
        scan.hide(start, reach(_SEGMENT, text, start + key.end()), Kind.API_KEY)


@functools.cache
def _formats(opening: bytes) -> Any:
    """Those whose prefix opens so. All of them together are too large for RE2's automaton."""
    options = re2.Options()
    options.longest_match, options.log_errors = True, False
    formats = (
        f"{prefix}(?:{rest})"
        for prefix, rest in _FORMATS
        if prefix.replace("\\", "").encode().startswith(opening)
    )
    return re2.compile("|".join(formats).encode(), options)


def _jwt(scan: Scan, start: int, _: int) -> int:
    if token := _JWT.match(scan.text, start):
        scan.hide(*token.span(), Kind.JWT)
    return reach(_SEGMENT, scan.text, start)


def _private_key(scan: Scan, start: int, end: int) -> int:
    if rest := _PEM_REST.match(scan.text, end):
        scan.hide(start, rest.end(), Kind.PRIVATE_KEY)
        return rest.end()
    while line := _PEM_LINE.match(scan.text, end):  # cut short, or a string for each line
        scan.hide(*line.span(1), Kind.PRIVATE_KEY)
        end = line.end()
    return end


def _bearer(scan: Scan, start: int, _: int) -> int:
    start += len("Bearer ")
    token = scan.text[start : reach(_BEARER, scan.text, start)].rstrip(b".")
    if _NOT_A_WORD.search(token):
        scan.hide(start, start + len(token), secret_kind(token))
    return start + len(token)
