"""How a module of this package says where its emitters keep a model call."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from swapgate_daemon.decode.call import RawCall
from swapgate_daemon.decode.otlp.records import Span


class Via(NamedTuple):
    """An attribute whose value needs reshaping first. `convert` returns None to pass it over."""

    key: str
    convert: Callable[[Any], Any]


@dataclass(frozen=True)
class Dialect:
    """Emitters mix dialects on one span, so each field is taken from the best source present.

    A key with `.N` in it stands for a list that is spread over numbered attributes:
    `a.N.b` gathers `a.0.b.role`, `a.0.b.content`, `a.1.b.role` and so on into a list of objects.
    """

    rank: int
    """Where two dialects offer the same thing, the lower rank is used."""

    sources: Mapping[str, Sequence[str | Via]]
    """For fields of `RawCall`, the attributes that hold them, best first."""

    operation_keys: Sequence[str] = ()
    """Attributes that say what kind of span this is."""

    calls: Sequence[str] = ()
    """Their values for a model call: in lower case, and without anything before a last dot."""

    param_prefixes: Sequence[str] = ()
    """What comes before the name of a request parameter."""

    params: Mapping[str, str] = field(default_factory=dict)
    """Other attributes that hold a request parameter, with its name."""

    skips: Mapping[str, Callable[[Span], str | None]] = field(default_factory=dict)
    """Checks to run on a call that has a certain attribute. Each gives a reason to skip it."""

    fixes: Mapping[str, Callable[[RawCall, Span], None]] = field(default_factory=dict)
    """Changes to make to a call that has a certain attribute, where one source is not enough."""

    namespaces: Sequence[str] = ()
    """How the emitter's own attributes start. Those of no dialect are the sender's tags."""

    tag_prefixes: Sequence[str] = ()
    """What the emitter puts before the name of a sender's tag."""

    tags: Mapping[str, str] = field(default_factory=dict)
    """Other attributes that are tags, with the names that they are stored under."""
