"""Tool definitions for calls that used tools and were recorded without them."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.chat import Message, Tool, ToolCall, to_tools
from swapgate_core.errors import InputError, UsageError
from swapgate_core.event import TOOLS_LOST
from swapgate_core.parallel import Mapper
from swapgate_core.store.scan import Part
from swapgate_evaluator.suite import read_yaml


@dataclass(frozen=True)
class LostTools:
    """Each set of definitions is JSON text, as in the store."""

    by_trace: Mapping[str, Sequence[str]]
    from_files: Sequence[str]

    def restore(self, table: pa.Table) -> pa.Table:
        """Give each such call the first set that defines every tool it used, its trace's first."""
        lost = _are_lost(table)
        if not ((self.by_trace or self.from_files) and pc.any(lost).as_py()):
            return table
        rows = table.select(["trace_id", "messages", "tool_calls", "tools"]).filter(lost)
        found = [self._covering(row) for row in rows.to_pylist()]
        gaps = [None if tools else TOOLS_LOST for tools in found]
        for name, values in (("tools", found), ("incomplete", gaps)):
            column = table[name].combine_chunks()
            column = pc.replace_with_mask(column, lost, pa.array(values, column.type))
            table = table.set_column(table.column_names.index(name), name, column)
        return table

    def _covering(self, row: dict[str, str]) -> str | None:
        messages: list[Message] = msgspec.json.decode(row["messages"] or "[]")
        calls: list[ToolCall] = msgspec.json.decode(row["tool_calls"] or "[]")
        calls += [call for message in messages for call in message.get("tool_calls") or []]
        used = {call["function"]["name"] for call in calls} | _names(row["tools"] or "[]")
        known = (*self.by_trace.get(row["trace_id"], ()), *self.from_files)
        return next((tools for tools in known if used <= _names(tools)), None)


def find_lost_tools(files: Sequence[Path], parts: Sequence[Part], mapper: Mapper) -> LostTools:
    from_files = [msgspec.json.encode(_read_tools(path)).decode() for path in files]
    traces = frozenset(trace for found in mapper(_traces_with_losses, parts) for trace in found)
    by_trace, distinct = defaultdict(set), dict[str, str]()
    for found in mapper(functools.partial(_definitions, traces), parts) if traces else ():
        for trace, tools in found:
            by_trace[trace].add(distinct.setdefault(tools, tools))
    return LostTools({trace: sorted(sets) for trace, sets in by_trace.items()}, from_files)


def _read_tools(path: Path) -> list[Tool]:
    content = read_yaml(path)
    remedy = "Give a JSON or YAML list of tools as the application sends them to its model."
    try:
        tools = to_tools(content.get("tools") if isinstance(content, dict) else content)
    except InputError as error:
        raise UsageError(f"{path} holds no tool definitions: {error}", remedy) from error
    if not tools:
        raise UsageError(f"{path} holds no tool definitions", remedy)
    return tools


def _are_lost(table: pa.Table) -> pa.Array:
    return pc.equal(table["incomplete"], TOOLS_LOST).fill_null(False).combine_chunks()


def _traces_with_losses(part: Part) -> list[str]:
    table = part.read(["trace_id", "incomplete"])
    traces: list[str] = table["trace_id"].filter(_are_lost(table)).drop_null().unique().to_pylist()
    return traces


def _definitions(traces: frozenset[str], part: Part) -> set[tuple[str, str]]:
    table = part.read(["trace_id", "tools", "incomplete"])
    wanted = pc.is_in(table["trace_id"], pa.array(list(traces)))
    table = table.filter(pc.and_not(pc.and_(wanted, table["tools"].is_valid()), _are_lost(table)))
    distinct = table.group_by(["trace_id", "tools"]).aggregate([])
    return {(row["trace_id"], row["tools"]) for row in distinct.to_pylist()}


@functools.lru_cache(maxsize=256)
def _names(tools: str) -> frozenset[str]:
    return frozenset(tool["function"]["name"] for tool in msgspec.json.decode(tools))
