"""The HTTP server: an API drawn from the operation table, MCP over HTTP, and the console."""
