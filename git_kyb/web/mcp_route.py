"""MCP over streamable HTTP. The route keeps no session, so each message is judged by its own token."""

import json
from functools import cache
from typing import TYPE_CHECKING, Any

from anyio import to_thread
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from git_kyb.memory.memory import Memory
from git_kyb.web.access import Access
from git_kyb.web.api import memory_for
from git_kyb.web.messages import MAX_BODY_BYTES, json_response, read_body

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server

    from git_kyb.mcp.server import Context


class McpRoute:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._server = cache(self._build)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        body = await read_body(request)
        if request.method != "POST" or (batch := _batch_in(body)) is None:
            await self._answer(request, body, send)
        else:
            response = await self._answer_batch(request, batch)
            await response(scope, receive, send)

    async def _answer(self, request: Request, body: bytes, send: Send) -> None:
        unread: list[Message] = [{"type": "http.request", "body": body}]
        # On a thread, because the SDK takes a second to import.
        server = await to_thread.run_sync(self._server, bool(request.state.caller.read_only))
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        async def receive_again() -> Message:
            return unread.pop() if unread else await request.receive()

        manager = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=MAX_BODY_BYTES
        )
        async with manager.run():
            await manager.handle_request(request.scope, receive_again, send)

    async def _answer_batch(self, request: Request, batch: list[Any]) -> Response:
        """The SDK knows no batches, so it is given the messages one by one."""
        from git_kyb.mcp.methods import BATCH_VERSION, batch_refusal, reply

        # The header came with the next version.
        if refusal := batch_refusal(batch, request.headers.get("MCP-Protocol-Version", BATCH_VERSION)):
            return json_response(reply(None, refusal), 400)
        replies = []
        for message in batch:
            said = await self._reply_to(request, message)
            if said.startswith(b"{"):
                replies.append(json.loads(said))
            elif said:
                # A fault of the headers, which the SDK tells in plain text.
                return Response(said, 400)
        return json_response(replies) if replies else Response(status_code=202)

    async def _reply_to(self, request: Request, message: object) -> bytes:
        parts = []

        async def keep(sent: Message) -> None:
            parts.append(sent.get("body", b""))

        await self._answer(request, json.dumps(message).encode(), keep)
        return b"".join(parts)

    def _build(self, read_only: bool) -> "Server[Any]":
        from git_kyb.mcp.server import build_server

        return build_server(self._memory, read_only=read_only)

    def _memory(self, context: "Context", client: str) -> Memory:
        assert context.request is not None
        caller = context.request.state.caller
        return memory_for(
            self._access, context.request, caller._replace(agent=caller.agent or caller.guest or client)
        )


def _batch_in(body: bytes) -> list[Any] | None:
    try:
        return list(json.loads(body)) if body.lstrip().startswith(b"[") else None
    except (ValueError, RecursionError):
        return None
