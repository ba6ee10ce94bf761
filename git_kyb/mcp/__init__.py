"""The memory as MCP tools, for coding agents."""
