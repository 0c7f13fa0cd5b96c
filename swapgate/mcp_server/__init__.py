"""The MCP server. Its callers are agents, and nothing that they send is trusted."""

from swapgate.mcp_server.server import build_server

__all__ = ["build_server"]
