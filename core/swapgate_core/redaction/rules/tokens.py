"""Credentials that are known by their own form: providers' keys, JWTs and private keys."""

from __future__ import annotations

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.scan import Rule, Scan, pattern, reach
from swapgate_core.redaction.view import QUOTE

_PREFIXES = (
    "sk-|pk-lf-|xai-|pplx-|gsk_|hf_|r8_|nvapi-|fw_|csk-|tvly-|pcsk_|lsv2_",  # models and tooling
    "[sr]k_|whsec_|rzp_(?:live|test)_|sq0(?:atp|csp)-|shp(?:at|ca|pa|ss)_",  # payments
    "gh[pousr]_|github_pat_|gl(?:pat|ptt|rt|dt)-|npm_|pypi-|dckr_pat_|ATATT|lin_api_",  # code
    r"xox[abeprs]-|xapp-|xkeysib-|ntn_|SG\.|PMAK-|sntry[su]_",  # messaging and work tools
    r"AIza|ya29\.|GOCSPX-|do[opr]_v1_|hv[sb]\.|dp\.(?:pt|st)\.|sbp_|sb_secret_|glsa_",  # clouds
    "AGE-SECRET-KEY-",
)
_KEY = (
    rf"\b(?:(?:{'|'.join(_PREFIXES)})[\w-]{{16,}}|A[KS]IA[A-Z0-9]{{16}}\b"
    r"|(?:SK|key-|dapi)[0-9a-f]{32}\b)"
)
_WHOLE_KEY = pattern(rf"{_KEY}(?:\.[\w-]{{20,}})*=*|\d{{8,10}}:AA[\w-]{{33}}")
_RANDOM = pattern(r"[A-Za-z0-9]{12}|\d[A-Za-z]+\d|[A-Z][a-z]*[A-Z][a-z]*\d|\d{8}")
_WORDS = pattern(
    r"[a-z]+\d?(?:[_-](?:[a-z]{1,15}\d{0,3}|\d{1,4}))+|[a-z]+[_-](?:[A-Z]+[_-])+[A-Z]+"
)
_JWT = pattern(r"eyJ[\w-]{7,}+=*(?:\.[\w-]*+=*\.[\w-]*+(?:\.[\w-]++\.[\w-]++)?|\.eyJ[\w-]++)")
_SEGMENT = pattern(r"[\w-]*")
_PEM_LABEL = "[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----"
_PEM_REST = pattern(rf"(?:[^\0{QUOTE}-]++|-(?!----)){{1,400}}+-----END {_PEM_LABEL}")
_PEM_LINE = pattern(
    rf"(?:\s*(?:Proc-Type|DEK-Info): [\w,-]+)*[\s{QUOTE}'+,>\\]{{0,80}}+"
    r"([A-Za-z0-9+/]{20,}+=*(?:\s*+[A-Za-z0-9+/]{20,}+=*)*+|[A-Za-z0-9+/]{2,19}=+)"
)
_WEBHOOKS = r"hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/|telegram\.org/bot"
_WEBHOOK_PATH = pattern(r"\d+:[\w-]{30,}|[\w/-]{20,}")
_BEARER = pattern(r"[\w.~+/-]+=*")


def rules(_: Level) -> list[Rule]:
    return [
        Rule(_KEY, _key),
        Rule(r"\beyJ[\w-]{7}", _jwt),
        Rule(f"-----BEGIN {_PEM_LABEL}", _private_key),
        Rule(_WEBHOOKS, _webhook),
        Rule(r"\b[Bb]earer [\w.~+/-]{12}", _bearer),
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
    if _RANDOM.search(key) and not _WORDS.fullmatch(key):
        scan.hide(start, end, Kind.API_KEY)
    return end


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


def _webhook(scan: Scan, _: int, end: int) -> None:
    if path := _WEBHOOK_PATH.match(scan.text, end):
        scan.hide(*path.span(), Kind.SECRET)


def _bearer(scan: Scan, start: int, _: int) -> int:
    start += len("Bearer ")
    token = scan.text[start : reach(_BEARER, scan.text, start)].rstrip(b".")
    if token.translate(None, b"0123456789") != token or secret_kind(token) != Kind.SECRET:
        scan.hide(start, start + len(token), secret_kind(token))
    return start + len(token)
