"""Drafting suites from made-up calls, in this process."""

import json

from swapgate_core.chat import tool_call
from swapgate_core.config import load_config
from swapgate_evaluator.case import Answer
from swapgate_evaluator.checks import examine, find_faults
from swapgate_evaluator.draft import build_suite


def draft(project, name="suite.yaml", cases="all", where=None, **settings):
    config = load_config(None, draft={"cases": cases, **settings})
    return build_suite(config, project.root / name, where=where)


def cases_of(suite):
    return [cluster.case(entry) for cluster in suite.clusters for entry in cluster.cases]


def calls(*pairs):
    """An answer that makes these calls, each a name and its arguments."""
    return Answer(tool_calls=[tool_call("call_1", name, arguments) for name, arguments in pairs])


def tool(name, required=(), **properties):
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return {"type": "function", "function": {"name": name, "parameters": schema}}


def as_answer(value):
    if isinstance(value, Answer):
        return value
    return Answer(value if isinstance(value, str) else json.dumps(value))


def finding(case, answer):
    return examine(case, as_answer(answer)).kind


def verdict(case, answer):
    """`pass`, `differs` or `broken`."""
    faults = find_faults(case, as_answer(answer))
    assert all(fault.reason for fault in faults)
    return "broken" if any(f.broken for f in faults) else "differs" if faults else "pass"
