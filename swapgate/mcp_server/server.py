"""The tools."""

import asyncio
import contextlib
import itertools
import math
from collections.abc import Iterator
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from swapgate.mcp_server.allowance import Allowance
from swapgate.mcp_server.project import SUITE_SUFFIXES, Project, UnfitSuiteError, open_for_agent
from swapgate.mcp_server.results import Eval, Evals, Summary, summarise
from swapgate.mcp_server.trial import run_trial
from swapgate_core import history
from swapgate_core.config import Config
from swapgate_core.errors import SwapgateError, UsageError
from swapgate_evaluator.latest import Wanted, find_latest
from swapgate_evaluator.receipt.keys import trusted_keys
from swapgate_evaluator.receipt.verify import RefusedError, verify

_INSTRUCTIONS = (
    "Tells whether one model can replace another on this project's own traffic. Start with "
    "list_evals. compare_models and plan_migration spend real money. Only a person can approve "
    "a suite."
)
_MOST_EVALS = 100
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_SPENDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)

ModelName = Annotated[str, Field(description="One of the models that list_evals names.")]
SuitePath = Annotated[str, Field(description="A path from list_evals.")]
LowerBudget = Annotated[float | None, Field(ge=0, description="A lower cap than list_evals gives.")]


def build_server(config: Config, root: Path) -> MCPServer[Any]:
    """The config is fixed from here on, so an agent gains nothing by editing its file."""
    tools = _Tools(config, Project(config, root))
    server: MCPServer[Any] = MCPServer(
        "swapgate", instructions=_INSTRUCTIONS, version=version("swapgate"), log_level="WARNING"
    )
    server.tool(annotations=_READS)(tools.list_evals)
    server.tool(annotations=_SPENDS)(tools.compare_models)
    server.tool(annotations=_SPENDS)(tools.plan_migration)
    server.tool(annotations=_READS)(tools.read_receipt)
    return server


class _Tools:
    def __init__(self, config: Config, project: Project) -> None:
        self._config, self._project = config, project

    def list_evals(self) -> Evals:
        """List the project's suites and catalogs, the models, and the budget that is left."""
        with _as_tool_errors():
            paths = list(itertools.islice(self._project.suite_files(), _MOST_EVALS + 1))
            budget = Allowance(self._config).next_run()
            return Evals(
                evals=[self._describe(path) for path in paths[:_MOST_EVALS]],
                truncated=len(paths) > _MOST_EVALS,
                models=self._project.models,
                budget_usd=None if math.isinf(budget) else budget,
            )

    async def compare_models(
        self,
        suite: SuitePath,
        baseline: ModelName,
        candidate: ModelName,
        context: Context[Any, Any],
        budget_usd: LowerBudget = None,
    ) -> Summary:
        """Replay a suite on two models, and say whether the candidate can replace the baseline."""
        return await self._run(suite, baseline, candidate, context, budget_usd)

    async def plan_migration(
        self,
        suite: SuitePath,
        baseline: ModelName,
        candidates: Annotated[list[ModelName], Field(min_length=1)],
        context: Context[Any, Any],
        budget_usd: LowerBudget = None,
    ) -> Summary:
        """Find the cheapest candidate that can replace the baseline, for each prompt template."""
        return await self._run(suite, baseline, candidates, context, budget_usd)

    async def _run(
        self,
        suite: str,
        baseline: str,
        candidates: str | list[str],
        context: Context[Any, Any],
        budget_usd: float | None,
    ) -> Summary:
        with _as_tool_errors():
            path, allowed = self._project.file(suite, SUITE_SUFFIXES), self._project.model
            old = allowed(baseline)
            new = (
                allowed(candidates) if isinstance(candidates, str) else [*map(allowed, candidates)]
            )
            await asyncio.to_thread(open_for_agent, self._config, path)
            report = context.report_progress
            return summarise(await run_trial(self._config, path, old, new, budget_usd, report))

    def read_receipt(
        self,
        receipt: Annotated[
            str | None, Field(description="A receipt's id, or a .json file in the project.")
        ] = None,
        suite: Annotated[
            str | None, Field(description="Or a suite's name, for its newest gate.")
        ] = None,
        candidate: Annotated[
            str | None, Field(description="With a suite, only gates of this model.")
        ] = None,
    ) -> Summary:
        """Verify a receipt with the project's keys, and summarise it."""
        data = self._config.data
        with _as_tool_errors():
            if suite and not receipt:
                wanted = Wanted(suite, timedelta.max, candidate)
                return summarise(find_latest(self._config, wanted, trusted_keys(data)).receipt)
            if suite or not receipt:
                raise UsageError("Give either receipt or suite.")
            if receipt.lower().endswith(".json"):
                content = self._project.file(receipt, (".json",)).read_bytes()
            else:
                content = history.read_receipt(data, receipt)
            return summarise(verify(content, trusted_keys(data)))

    def _describe(self, path: Path) -> Eval:
        shown = str(path.relative_to(self._project.root))
        try:
            suite = open_for_agent(self._config, path)
        except UnfitSuiteError as error:
            return Eval(path=shown, status=error.status)
        return Eval(
            path=shown,
            status="catalog" if suite.origin == "catalog" else "approved",
            name=suite.name,
            cases=len(suite.cases),
            approved_by=suite.approved_by,
            coverage=suite.coverage,
        )


@contextlib.contextmanager
def _as_tool_errors() -> Iterator[None]:
    """The SDK passes on the text of a ToolError, and hides that of any other."""
    try:
        yield
    except RefusedError as error:  # its reason can quote the file
        raise ToolError(
            f"That is not a valid receipt of this project (step {error.step})."
        ) from None
    except SwapgateError as error:
        raise ToolError(str(error)) from None
