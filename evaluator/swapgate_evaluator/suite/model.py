"""The format of a drafted suite."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from swapgate_core.chat import Message, Tool
from swapgate_evaluator.case import Answer
from swapgate_evaluator.checks import AnyCheck


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Approval(Entry):
    by: str
    at: str
    hash: str


class CaseEntry(Entry):
    id: str
    messages: list[Message]
    tools: list[Tool] = []
    params: dict[str, Any] = {}
    recorded: Answer


class ClusterEntry(Entry):
    id: str
    name: str
    template: str
    share: float
    checks: list[AnyCheck]
    cases: list[CaseEntry]


class SuiteFile(Entry):
    version: Literal[1]
    name: str
    approval: Approval | None = None
    clusters: list[ClusterEntry]
