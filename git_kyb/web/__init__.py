"""The HTTP face: an API drawn from the operation table, MCP over HTTP, and the console."""
