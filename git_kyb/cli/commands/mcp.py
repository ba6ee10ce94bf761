"""`mcp`: serving the operations to a coding agent. This command has no row in the operation table."""

import click


@click.command("mcp", short_help="Run the MCP server that coding agents connect to")
@click.option("--read-only", is_flag=True, help="Offer only the tools that read.")
def mcp(read_only: bool) -> None:
    """Serve the memory as MCP tools on standard input and output, until the client leaves.

    An agent starts this itself; `git kyb agent install` tells it how.

    \b
    Example:
        git kyb mcp --read-only
    """
    from git_kyb.mcp.stdio import serve

    serve(read_only=read_only)
