"""When two values say the same thing in other spelling."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any, TypeVar

from swapgate_core.escape import one_line
from swapgate_evaluator.checks.reading.words import fold, word_count, words

Item = TypeVar("Item")

PHRASE_WORDS = 4
"""Text with more words than this is free text, which two good models word differently."""

_LONGEST_CHAIN = 50
_AMOUNT = re.compile(
    r"([$€£¥₹])?\s?([-+]?(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d+)(?:\.\d+)?)"
    r"( ?%| (?!k\b|hundred|thousand|[a-z]+illion|lakh|crore|dozen)[^\W\d]+(?: [^\W\d]+)?)?"
)
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d")
_DECORATION = " \t\r\n\"'`*“”‘’"
_SEPARATORS = re.compile(r"[\s_]+|(?<=[^\W\d])-(?=[^\W\d])")
_PADDING = re.compile(r"[\"']| (?=\W)|(?<=\W) ")
_EXPLANATION = re.compile(
    r"reason|rationale|expla|justif|\bwhy|thought|think|analysis|evidence|scratch|working"
)
_NOTHING: tuple[Any, ...] = (None, "", [])


def show(value: Any) -> str:
    return one_line(json.dumps(value, ensure_ascii=False), 60)


def is_wording(value: Any) -> bool:
    return isinstance(value, str) and word_count(value) > PHRASE_WORDS


def is_explanation(name: str) -> bool:
    """Whether a field or argument is named as the reasons for a decision, not as a result."""
    return bool(_EXPLANATION.search(name.lower()))


def plain(value: Any) -> str:
    """A value without its letter case, spacing, quotes, emphasis and full stop."""
    text = fold("null" if value is None else str(value))
    bare = text.strip(_DECORATION).rstrip(".!。").strip(_DECORATION)
    bare = _PADDING.sub("", _SEPARATORS.sub(" ", bare))
    return bare or text.strip("\"'")  # a value may be all punctuation


def same_value(expected: Any, given: Any) -> bool:
    """Whether two scalars agree. 18, "18.0" and "$18" do, but "18 kg" and "18 lb" do not."""
    if type(expected) is type(given) and expected == given:
        return True
    if (first := _amount(expected)) and (second := _amount(given)):
        units = {first[1], second[1]} - {None}
        return first[0] == second[0] and len(units) < 2
    return plain(expected) == plain(given) or _same_time(str(expected), str(given))


def same_json(expected: Any, given: Any) -> bool:
    """`same_value` for any JSON. Null, a blank and a missing key are the same."""
    if isinstance(expected, dict) and isinstance(given, dict):
        return all(same_json(expected.get(key), given.get(key)) for key in expected | given)
    if isinstance(expected, list) and isinstance(given, list):
        return same_items(expected, given, same_json)
    return same_value(expected, given) or (expected in _NOTHING and given in _NOTHING)


def _same_time(first: str, second: str) -> bool:
    """ISO times may leave out their seconds or their zone."""
    if not (_ISO_TIME.match(first) and _ISO_TIME.match(second)):
        return False
    try:
        one, other = datetime.fromisoformat(first), datetime.fromisoformat(second)
    except ValueError:
        return False
    if one.tzinfo and other.tzinfo:
        return one == other
    return one.replace(tzinfo=None) == other.replace(tzinfo=None)


def mentions(text: str, value: str) -> bool:
    if not value.isascii():  # the script may have no spaces
        return fold(value) in fold(text)
    wanted = words(value)
    return bool(wanted) and f" {' '.join(wanted)} " in f" {' '.join(words(text))} "


def number_in(value: Any) -> float | None:
    amount = _amount(value)
    return float(amount[0]) if amount else None


def is_close(expected: Any, given: Any, within: float) -> bool:
    first, second = _amount(expected), _amount(given)
    return bool(first and second and abs(first[0] - second[0]) <= Decimal(str(within)))


def _amount(value: Any) -> tuple[Decimal, str | None] | None:
    """The number and its unit."""
    found = _AMOUNT.fullmatch(fold(str(value)).strip(_DECORATION).rstrip("."))
    if not found or re.match(r"0\d", found[2]):  # with a leading zero it is a code
        return None
    unit = (found[3] or "").strip() or found[1]
    return Decimal(found[2].replace(",", "")), unit


def same_items(expected: list[Any], given: list[Any], same: Callable[[Any, Any], bool]) -> bool:
    """Whether two lists agree. Order matters only among numbers, as in a point or a range."""
    if len(expected) != len(given):
        return False
    if all(map(same, expected, given)):
        return True
    ordered = all(isinstance(item, int | float) for item in expected)
    return not ordered and not any(True for _ in unmatched(expected, given, same))


def unmatched(
    expected: Sequence[Item], given: Sequence[Item], same: Callable[[Item, Item], bool]
) -> Iterator[Item]:
    """The expected items left over when as many as possible get a given item of their own.

    `same` is loose, so the first fit may take another item's only partner: a taken partner is
    freed by moving its owner on (Kuhn's matching).
    """
    owners: dict[int, Item] = {}

    def place(item: Item, tried: set[int]) -> bool:
        for index in sorted(range(len(given)), key=owners.__contains__):
            if index not in tried and same(item, given[index]):
                tried.add(index)
                if index not in owners or (
                    len(tried) < _LONGEST_CHAIN and place(owners[index], tried)
                ):
                    owners[index] = item
                    return True
        return False

    return (item for item in expected if not place(item, set()))
