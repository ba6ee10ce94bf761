"""The tools as a server of the MCP SDK, for the transport over HTTP."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import anyio.to_thread
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError

from git_kyb import __version__
from git_kyb.mcp.toolbox import SERVER_NAME, Toolbox, UnknownTool
from git_kyb.memory.memory import Memory

Context: TypeAlias = ServerRequestContext[Any, Any]
# Makes the Memory for one call, on a worker thread. It must name an agent; the text is the client's own
# name, for where no better one is known. `context.request` is the HTTP request.
MemoryFor: TypeAlias = Callable[[Context, str], Memory]


def build_server(memory_for: MemoryFor, *, read_only: bool = False) -> Server[Any]:
    toolbox = Toolbox(read_only=read_only)

    async def list_tools(context: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate(toolbox.listing())

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        client = context.session.client_params
        name = client.client_info.name if client else ""
        try:
            answer = await anyio.to_thread.run_sync(
                toolbox.call, params.name, params.arguments or {}, name, partial(memory_for, context)
            )
        except UnknownTool as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None
        return types.CallToolResult.model_validate(answer)

    server = Server(
        SERVER_NAME,
        version=__version__,
        instructions=toolbox.instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    # The SDK's one middleware reports each call to OpenTelemetry, wherever the machine has that set up.
    server.middleware.clear()
    return server
