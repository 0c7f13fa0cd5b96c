"""What stands around an `@` or between colons: e-mail, UPI ids, logins in URLs, and IPv6."""

from __future__ import annotations

import functools
import ipaddress
import re

from swapgate_core.redaction.kinds import Kind
from swapgate_core.redaction.rules.context import label_before
from swapgate_core.redaction.rules.level import Level
from swapgate_core.redaction.rules.numbers import Numbers
from swapgate_core.redaction.rules.passwords import is_template
from swapgate_core.redaction.rules.shapes import Shape
from swapgate_core.redaction.scan import Rule, Scan, behind, pattern, reach
from swapgate_core.redaction.view import QUOTE

# Letters of two bytes (Latin, Greek, Cyrillic, Arabic) belong to the word they touch. Those of
# three often do not, since Chinese, Japanese and Thai put no space before an address.
_NARROW, _NARROW_BACK = r"[\xc3-\xdf][\x80-\xbf]", r"[\x80-\xbf][\xc3-\xdf]"
_WIDE = r"(?:[\xe0\xe1\xe4-\xed][\x80-\xbf]|\xe3[\x81-\xbf])[\x80-\xbf]"
_WIDE_BACK = r"[\x80-\xbf](?:[\x80-\xbf][\xe0\xe1\xe4-\xed]|[\x81-\xbf]\xe3)"
_MAILBOX_BACK = pattern(
    rf"(?:[\w.+%-]+|{_NARROW_BACK}|(?<=\w)(?:'|{_WIDE_BACK})(?=[A-Za-z]))++|(?:{_WIDE_BACK})+"
)
_QUOTED_MAILBOX = pattern(rf"(?<= )([{QUOTE}])(?=.*\w)[\w .@\x80-\xf4-]{{1,64}}\1\Z")
_LABELS = rf"(?:(?:[A-Za-z0-9-]+|{_NARROW}|{_WIDE}){{1,63}}+\.){{1,8}}"
_DOMAIN = pattern(
    rf"{_LABELS}(?:xn--[a-z0-9-]+|[A-Za-z]{{2,24}}+)|{_LABELS}(?:{_NARROW}|{_WIDE}){{2,12}}"
    r"|\[[\d.]{7,15}\]"
)
_FILE_TYPES = tuple(
    b"." + suffix
    for suffix in (
        b"png jpg jpeg gif svg webp js css json ts tgz service socket patch"
        b" avif ico timer mount target slice"
    ).split()
)
_LOGIN = pattern(
    rf"://([^\s\0/:{QUOTE}]{{0,128}}:(?!\d+[/?#])[^\s\0@{QUOTE}]{{1,256}}(?:@[^\s\0/@,{QUOTE}]*)*"
    r"|[\w-]{16,256})@"
)
_SPELLED_DOMAIN = pattern(
    r"(?:[A-Za-z0-9-]{1,63}(?:\.| ?[\[(](?i:dot)[\])] ?)){1,8}(?:[a-z]{2,3}|info)\b"
)
_CODE = pattern(r"\d+\.\d+\.\d|[\w.]{1,64}+(?:\(\)|(?<=[a-z]{4})\()")
_MAIL_ID = pattern(r"(?i)(?:message-id|in-reply-to|references): <\Z")
_OPENS = ord("<")
_HANDLE = pattern(r"[A-Za-z]{2,20}(?![\w-]|\.\w)")
_UPI_HANDLES = pattern(
    r"(?i)ok[a-z]+|wa(?:axis|icici|sbi|hdfcbank)|pt(?:yes|axis|sbi|hdfc)|[a-z]+bank|[yia]bl|axl|y?apl"
    r"|upi|paytm|sbi|icici|hdfc|axisb?|kotak|kmbl?|pnb|boi|cnrb|barodampay|fbl|federal|idbi|indus|rbl"
    r"|airtel|jio|ikwik|freecharge|jupiteraxis|slice|superyes|naviaxis|postbank|dbs|hsbc|uco|iob"
)
_GROUP = "[0-9A-Fa-f]{1,4}"
_IPV6 = pattern(r"[0-9A-Fa-f:]{2,39}(?:(?:\.\d{1,3}){3})?(?:%[a-z0-9]{1,12})?")
_TOO_LONG = pattern(r"[0-9A-Fa-f:]{96,}")
_PORT = pattern(r":\d{0,5}\Z")
# Go's MySQL driver and Oracle's JDBC one take a login that is not in a URL.
_BARE_LOGIN = Shape(
    Kind.SECRET,
    r"@tcp\(|:thin:",
    rf"(\b[\w.-]{{1,32}}:[^\s\0{QUOTE}]{{1,64}})@tcp\(|:thin:(\w+/[^\s\0@{QUOTE}]{{1,64}})@",
    ["«SECRET root:Tr0ub4dor»@tcp(db:3306)/shop", "jdbc:oracle:thin:«SECRET scott/tiger»@db"],
    lambda login: not is_template(login),
    reach=128,
)


def rules(level: Level) -> list[Rule]:
    return [
        _BARE_LOGIN.rule(),
        Rule(
            r"@[\w\x80-\xf4\[]",
            functools.partial(_around_at, level >= Level.BHARAT, Numbers(level)),
            ['«EMAIL ana@example.com» or «EMAIL "ana li"@example.com», not logo@2x.png'],
        ),
        Rule(
            rf"\b{_GROUP}(?:(?::{_GROUP}){{0,6}}::|(?::{_GROUP}){{6}})|::[fF\d]",
            _ipv6,
            ["«IP 2001:db8::1» and «IP 0:0:0:0:0:ffff:10.0.0.1», not a[1::2]"],
        ),
        Rule(
            r" ?(?:\[(?:at|AT)\]|\((?:at|AT)\)) ?",
            _spelled_out,
            ["«EMAIL jane [at] example [dot] com»"],
        ),
        Shape(
            Kind.IP,
            r"\b(?:ec2|ip)(?:-\d{1,3}){4}\b",
            r"\w+-((?:\d+-){3}\d+)",
            ["ip-«IP 10-0-0-5».internal"],
        ).rule(),
    ]


def _mailbox(text: bytes, end: int) -> bytes:
    backwards = _MAILBOX_BACK.match(text[end - 1 : end - 129 if end > 128 else 0 : -1])
    if backwards:
        return backwards[0][::-1].lstrip(b".+%-")
    quoted = _QUOTED_MAILBOX.search(text, max(end - 67, 0), end)
    return quoted[0] if quoted else b""


def _around_at(upi: bool, numbers: Numbers, scan: Scan, at: int, _: int) -> int | None:
    text = scan.text
    scheme = text.rfind(b"://", at - 384 if at > 384 else 0, at)
    if scheme >= 0 and (login := _LOGIN.match(text, scheme, at + 256)) and login.end() > at:
        if not is_template(login[1]):
            scan.hide(*login.span(1), Kind.SECRET)
        return numbers.read_any(scan, login.end() - 1) or login.end()
    if not (mailbox := _mailbox(text, at)):
        return numbers.read_any(scan, at)
    start = at - len(mailbox)
    if domain := _DOMAIN.match(text, at + 1, at + 256):
        if mailbox != b"git" and not _is_other(text, start, domain):
            scan.hide(start, domain.end(), Kind.EMAIL)
    elif upi and (handle := _HANDLE.match(text, at + 1)):
        is_mobile = len(mailbox) == 10 and mailbox.isdigit()
        if (
            is_mobile
            or _UPI_HANDLES.fullmatch(handle[0])
            or label_before(scan, start).name == Kind.UPI
        ):
            scan.hide(start, handle.end(), Kind.UPI)
    else:
        return numbers.read_any(scan, at)  # as in root@203.0.113.7
    return None


def _is_other(text: bytes, start: int, domain: re.Match[bytes]) -> bool:
    """A file, a package's version, a product of matrices or the id of a mail."""
    if domain[0].endswith(_FILE_TYPES) or _CODE.match(text, domain.start()):
        return True
    return text[start - 1] == _OPENS and bool(_MAIL_ID.search(behind(text, start, 16)))


def _spelled_out(scan: Scan, start: int, end: int) -> None:
    mailbox = _mailbox(scan.text, start)
    if mailbox and (domain := _SPELLED_DOMAIN.match(scan.text, end)):
        scan.hide(start - len(mailbox), domain.end(), Kind.EMAIL)


def _ipv6(scan: Scan, start: int, _: int) -> int | None:
    text = scan.text
    if dump := _TOO_LONG.match(text, start):
        return dump.end()
    found = text[start : reach(_IPV6, text, start)]
    end = start + len(found)
    if text[start - 1 : start].isalnum() or text[end : end + 1].isalnum() or text[end] in b"_(":
        return None
    address = next(filter(_is_ipv6, (found, _PORT.sub(b"", found))), None)
    if not address:
        return None
    groups = [group for group in address.split(b":") if group]
    is_fingerprint = b"::" not in address and all(len(group) == 2 for group in groups)
    # Short ones are slices, such as a[1::2], or paths in C++ and Rust, such as Face::add.
    is_code = len(groups) < 3 and not (
        b"." in address
        or (len(groups[0]) == 4 and groups[0].lower().startswith((b"2", b"fd", b"fe8")))
    )
    is_network = text.startswith(b"::/", start + len(address) - 2)
    if not (is_fingerprint or is_code or is_network):
        scan.hide(start, start + len(address), Kind.IP)
    return end


def _is_ipv6(text: bytes) -> bool:
    try:
        return int(ipaddress.IPv6Address(text.decode())) > 1
    except ValueError:
        return False
