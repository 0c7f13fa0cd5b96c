"""Telling IPv4 addresses from versions and section numbers."""

from __future__ import annotations

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.scan import Scan, behind, pattern
from swapgate_core.redaction.view import QUOTE

_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
IPV4 = rf"{_OCTET}(?:\.{_OCTET}){{3}}"

_VERSIONED = "version release build firmware oid kernel driver chrome firefox section clause"
_VERSION_WORDS = "|".join(word[::-1] for word in _VERSIONED.split())
_VERSION_BEFORE = pattern(  # matched against reversed text
    rf"=[=<>~]|[~^]|/[A-Za-z]+[A-Z]\b|(?i:[\s:='{QUOTE}]*(?:si )?(?:{_VERSION_WORDS}))"
)
_SMALL = pattern(r"(?!10\.|(\d)\.\1\.\1\.\1|8\.8\.|1\.2\.3\.4)[12]?\d(?:\.[12]?\d){3}")
_NETWORK = pattern(
    r"(?i)(?:\b|_)ip|addr|host|dns|server|ping|client|connect|gateway|proxy|forwarded|//$"
)
_PORT = pattern(r":\d\d|/\d| port | - \S+ \[")
_VERSION_AFTER = pattern(
    r"[+~]\w|-(?!\d+\.\d+\.\d+\.)\w|\.(?:dev|post|jar|tar|zip|Final)|(?<=\.0)/[12]?\d\b"
)
_NOT_HOSTS = (b"0.", b"127.", b"255.", b"224.0.0.", b"169.254.169.254")


def hide_ipv4(scan: Scan, start: int, end: int) -> None:
    """Hide an address, but not a version, a section's number or one that every machine has."""
    text = scan.text
    if text.startswith(_NOT_HOSTS, start) or _VERSION_AFTER.match(text, end):
        return
    before = behind(text, start, 40)
    if _VERSION_BEFORE.match(before[::-1]):
        return
    if _SMALL.fullmatch(text, start, end) and not (
        _NETWORK.search(before) or _PORT.match(text, end)
    ):
        return
    scan.hide(start, end, Kind.IP)
