"""The interfaces that other programs drive: the Python API and MCP."""

from __future__ import annotations

import asyncio
import json
import sys
import time
from collections.abc import Iterator

from mcp import Client, StdioServerParameters

from benchmarks import traffic
from benchmarks.lab import PYTHON_ENV, RECEIPT, SUITE, SWAPGATE, Lab
from benchmarks.process import Row, expect


def embedded(lab: Lab) -> Iterator[Row]:
    """Each step as its caller sees it, first use included. The model replies at once."""
    for cases in (100, lab.scaled(10_000)):
        project = lab.fresh()
        log = project.write_log("calls.jsonl", traffic.questions(cases))
        with project.models(more=["cheap"]):
            script = project.run(sys.executable, "-m", "benchmarks.script", log, SUITE, RECEIPT)
            project.expect_passed(cases)
            steps = json.loads(script.output) | asyncio.run(_agent(project))
        for step, seconds in steps.items():
            yield {"Step": step, "Cases": cases, "Seconds": seconds}


async def _agent(lab: Lab) -> dict[str, float]:
    program, *words = *SWAPGATE, "serve-mcp"
    server = StdioServerParameters(command=program, args=words, env=PYTHON_ENV, cwd=lab.folder)
    tools: dict[str, dict[str, object]] = {
        "list_evals": {},
        "compare_models": {"suite": SUITE, "baseline": "old", "candidate": "new"},
        "plan_migration": {"suite": SUITE, "baseline": "old", "candidates": ["cheap"]},
        "read_receipt": {"receipt": RECEIPT},
    }
    started, results = time.perf_counter(), []
    async with Client(server) as client:
        await client.list_tools()
        steps = {"MCP: start and list tools": time.perf_counter() - started}
        for tool, arguments in tools.items():
            started = time.perf_counter()
            results.append(await client.call_tool(tool, arguments))
            steps[f"MCP: `{tool}`"] = time.perf_counter() - started
    expect("refusals", [result.content for result in results if result.is_error], [])
    expect(
        "verdicts", [result.structured_content["verdict"] for result in results[1:]], ["pass"] * 3
    )
    return steps
