"""`[mcp]`: what agents may spend through `swapgate serve-mcp`."""

from pydantic import Field

from swapgate_core.config.base import Budget, Section


class McpConfig(Section):
    daily_budget_usd: Budget | None = Field(
        None,
        description="Hard cap on all agents' runs together in any 24 hours. "
        "The default is the top-level budget_usd.",
    )
