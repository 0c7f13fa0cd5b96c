"""Which attribute fills which field, worked out once for each set of attribute keys.

An application sends the same few sets over and over, so reading a span is then only indexing.
"""

from __future__ import annotations

import functools
import importlib
import operator
import pkgutil
from collections.abc import Callable
from typing import Any

from swapgate_core.chat.params import is_param
from swapgate_core.chat.values import MAX_NESTING, too_deep
from swapgate_daemon.decode.call import RawCall
from swapgate_daemon.decode.memo import Memo
from swapgate_daemon.decode.spans import dialects
from swapgate_daemon.decode.spans.dialect import Dialect, Via
from swapgate_daemon.decode.tags import IS_TAG

Getter = Callable[[list[Any]], Any]
_Tree = dict[str, "_Tree | int"]  # key segments down to the position of a value


def _dialects() -> list[Dialect]:
    names = [module.name for module in pkgutil.iter_modules(dialects.__path__)]
    modules = [importlib.import_module(f"{dialects.__name__}.{name}") for name in names]
    found = [module.DIALECT for module in modules if hasattr(module, "DIALECT")]
    return sorted(found, key=lambda dialect: dialect.rank)


_FIELDS = [name for name in RawCall.__struct_fields__ if name not in ("params", "lost")]
_DIALECTS = _dialects()
_OPERATION_KEYS = [key for dialect in _DIALECTS for key in dialect.operation_keys]
_SOURCES = {
    name: [source for dialect in _DIALECTS for source in dialect.sources.get(name, ())]
    for name in _FIELDS
}
_SOURCE_KEYS = {s if isinstance(s, str) else s.key for listed in _SOURCES.values() for s in listed}
_NAMESPACES = tuple(prefix for dialect in _DIALECTS for prefix in dialect.namespaces)
_TAG_PREFIXES = [prefix for dialect in _DIALECTS for prefix in dialect.tag_prefixes]
_PARAM_PREFIXES = [prefix for dialect in _DIALECTS for prefix in dialect.param_prefixes]
_TAGS = {key: name for dialect in _DIALECTS for key, name in dialect.tags.items()}
_ANNOTATIONS = [
    f"{scope}{word}s.N.{word}" for scope in ("", "trace.") for word in ("annotation", "evaluation")
]
CALL_OPERATIONS = frozenset(word for dialect in _DIALECTS for word in dialect.calls)


class Plan:
    def __init__(self, keys: tuple[str, ...]) -> None:
        self._positions = {key: position for position, key in enumerate(keys)}
        self._numbered = _numbered(self._positions)
        self.operation = next(
            (self._positions[key] for key in _OPERATION_KEYS if key in self._positions), None
        )
        """The position of the value that says what kind of span this is."""
        self.skips = [skip for d in _DIALECTS for key, skip in d.skips.items() if key in keys]
        self.fixes = [fix for d in _DIALECTS for key, fix in d.fixes.items() if key in keys]
        self.tags = [(name, n) for key, n in self._positions.items() if (name := tag_name(key))]
        """The name and position of each of the sender's tags."""
        self.annotations = [
            (key.startswith("trace."), get)
            for key in _ANNOTATIONS
            if (get := self._getter(key, ""))
        ]
        """For each list of ratings, whether they are of the whole trace, and its getter."""
        self.has_gap = False
        """Whether numbered messages or tools start late or skip some."""
        self.fields: set[str] = set()
        """The fields of `RawCall` that have a source."""
        self._computed: list[Getter] = []
        self._size = len(keys)
        self._pick = operator.itemgetter(*map(self._place, _FIELDS))
        self._params = _params(self._positions)
        self._nested_params = _nested_params(self._positions)

    def read(self, values: list[Any]) -> RawCall:
        row = [*values, None]
        for compute in self._computed:
            row.append(compute(values))
        call = RawCall(*self._pick(row))
        if self._params or self._nested_params:
            call.params = self.params(values)
        return call

    def params(self, values: list[Any]) -> dict[str, Any]:
        params = {}
        for name, position in self._params:
            params[name] = values[position]
        for name, build in self._nested_params:
            params.setdefault(name, build(values))
        return params

    def _place(self, name: str) -> int:
        """Where in the row of `read` a field will be."""
        getters: list[Getter] = []
        for source in _SOURCES[name]:
            key, convert = source if isinstance(source, Via) else (source, None)
            if not (get := self._getter(key, name)):
                continue
            self.fields.add(name)
            if key in self._positions and not (convert or getters):
                return self._positions[key]
            getters.append(_then(get, convert) if convert else get)
            if not convert:
                break
        if not getters:
            return self._size
        self._computed.append(functools.reduce(_or_else, getters))
        return self._size + len(self._computed)

    def _getter(self, key: str, name: str) -> Getter | None:
        if key in self._positions:
            return operator.itemgetter(self._positions[key])
        prefix, is_list, suffix = key.partition(".N")
        items: _Tree = {}
        for number, rest, position in self._numbered.get(prefix, ()) if is_list else ():
            if rest == suffix or rest.startswith(suffix + "."):
                _plant(items, [number, *rest[len(suffix) :].split(".")[1:]], position)
        if name in ("messages", "tools") and items and name not in self.fields:
            numbers = sorted(map(int, items))
            # Some emitters count from 1, and then do so in every list.
            start = min(1, *(int(each[0]) for group in self._numbered.values() for each in group))
            self.has_gap |= numbers[0] > start or numbers[-1] - numbers[0] >= len(numbers)
        return _builder(items) if items else None


PLANS = Memo(Plan)


def _then(get: Getter, convert: Callable[[Any], Any]) -> Getter:
    return lambda values: None if (value := get(values)) is None else convert(value)


def _or_else(get: Getter, other: Getter) -> Getter:
    return lambda values: other(values) if (value := get(values)) is None else value


def tag_name(key: str) -> str | None:
    """The name under which an attribute of a span or a resource is kept as a tag, if it is one."""
    if key in _TAGS:
        return _TAGS[key]
    prefix = next((prefix for prefix in _TAG_PREFIXES if key.startswith(prefix)), "")
    if not prefix and (key.startswith(_NAMESPACES) or key in _SOURCE_KEYS):
        return None
    return name if IS_TAG[name := key.removeprefix(prefix)] else None


def _numbered(positions: dict[str, int]) -> dict[str, list[tuple[str, str, int]]]:
    """Keys like `prefix.3.rest`, by prefix."""
    found: dict[str, list[tuple[str, str, int]]] = {}
    for key, position in positions.items():
        segments = key.split(".")
        for index, segment in enumerate(segments):
            if _is_index(segment):
                rest = ".".join(["", *segments[index + 1 :]])
                found.setdefault(".".join(segments[:index]), []).append((segment, rest, position))
                break
    return found


def _is_index(segment: str) -> bool:
    return segment.isdecimal() and len(segment) < 10


def _plant(tree: _Tree, path: list[str], position: int) -> None:
    if len(path) > MAX_NESTING:
        raise too_deep()
    for segment in path[:-1]:
        branch = tree.setdefault(segment, {})
        if isinstance(branch, int):  # a value under a shorter key wins
            return
        tree = branch
    tree[path[-1]] = position


def _builder(tree: _Tree | int) -> Getter:
    """A function that builds the tree, with numbered branches as lists, out of a span's values."""
    if isinstance(tree, int):
        return operator.itemgetter(tree)
    if all(map(_is_index, tree)):
        items = [_builder(tree[number]) for number in sorted(tree, key=int)]
        return lambda values: [build(values) for build in items]
    fields = [(name, _builder(branch)) for name, branch in tree.items()]
    return lambda values: {name: build(values) for name, build in fields}


def _params(positions: dict[str, int]) -> list[tuple[str, int]]:
    found = []
    for dialect in reversed(_DIALECTS):  # later ones overwrite
        found += [(name, positions[k]) for k, name in dialect.params.items() if k in positions]
        for prefix in dialect.param_prefixes:
            found += [
                (key.removeprefix(prefix), position)
                for key, position in positions.items()
                if key.startswith(prefix) and is_param(key.removeprefix(prefix))
            ]
    return found


def _nested_params(positions: dict[str, int]) -> list[tuple[str, Getter]]:
    """Objects that were flattened into attributes, such as `thinking_config.thinking_budget`."""
    tree: _Tree = {}
    for key, position in positions.items():
        for prefix in (prefix for prefix in _PARAM_PREFIXES if key.startswith(prefix)):
            path = key.removeprefix(prefix).split(".")
            if len(path) > 1 and is_param(path[0]) and not is_param(".".join(path)):
                _plant(tree, path, position)
    return [(name, _builder(branch)) for name, branch in tree.items()]
