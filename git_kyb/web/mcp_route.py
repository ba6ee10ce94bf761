"""MCP over streamable HTTP. The route keeps no session, so each message is judged by its own token."""

from functools import cache
from typing import TYPE_CHECKING, Any

from anyio import to_thread
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from git_kyb.git.config import BOOLEANS
from git_kyb.memory.memory import Memory
from git_kyb.web.access import Access
from git_kyb.web.api import memory_for
from git_kyb.web.messages import MAX_BODY_BYTES, read_body

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server

    from git_kyb.mcp.server import Context


class McpRoute:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._server = cache(self._build)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        unread: list[Message] = [{"type": "http.request", "body": await read_body(request)}]
        compact = bool(BOOLEANS.get(request.query_params.get("compact", "no").lower() or "yes"))
        # On a thread, because the SDK takes a second to import.
        server = await to_thread.run_sync(self._server, bool(request.state.caller.read_only), compact)
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        manager = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=MAX_BODY_BYTES
        )
        async with manager.run():
            await manager.handle_request(scope, receive_again, send)

    def _build(self, read_only: bool, compact: bool) -> "Server[Any]":
        from git_kyb.mcp.server import build_server

        return build_server(self._memory, read_only=read_only, compact=compact)

    def _memory(self, context: "Context", client: str) -> Memory:
        assert context.request is not None
        caller = context.request.state.caller
        return memory_for(
            self._access, context.request, caller._replace(agent=caller.agent or caller.guest or client)
        )
