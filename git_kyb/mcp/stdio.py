"""Serving one client on standard input and output, for as long as it is there."""

import json
import os
import sys
from collections.abc import AsyncIterator
from typing import Any, cast

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from git_kyb.agents.detection import agent_behind
from git_kyb.git.repository import Repository
from git_kyb.mcp.server import Context, build_server
from git_kyb.memory.memory import Memory

_LAST_ANSWERS_SECONDS = 10


def serve(*, read_only: bool, compact: bool = False) -> None:
    """Serve until the client leaves.

    An agent may start the server anywhere, so outside a repository it still starts, and each call says so.
    """
    found: Repository | None = None

    def memory_for(context: Context, client: str) -> Memory:
        nonlocal found
        found = found or Repository.discover(_workspace())
        # A copy, since each call reads the settings afresh and calls run side by side.
        own = Repository(found.git_dir, found.common_dir, found.work_tree, found.prefix)
        return Memory(own, agent_behind(client))

    try:
        anyio.run(_Connection().run, build_server(memory_for, read_only=read_only, compact=compact))
    except* BrokenPipeError:
        pass


def _workspace() -> str | None:
    """Return the folder in KYB_WORKSPACE, or None if it is none, as with an unfilled placeholder."""
    folder = os.path.expanduser(os.environ.get("KYB_WORKSPACE", ""))
    return folder if os.path.isdir(folder) else None


class _Connection:
    def __init__(self) -> None:
        self._unanswered: set[str] = set()
        self._replies, self._outgoing = anyio.create_memory_object_stream[SessionMessage]()

    async def run(self, server: Server[Any]) -> None:
        async with (
            stdio_server(cast(Any, self._lines())) as (requests, wire),
            anyio.create_task_group() as tasks,
        ):
            tasks.start_soon(self._send, wire)
            async with self._replies:
                await server.run(requests, self._replies, server.create_initialization_options())

    async def _lines(self) -> AsyncIterator[str]:
        """Yield the input lines that are messages, and answer the others with an error.

        The SDK answers a malformed request, but silently ignores a line that is no message at all.
        """
        async for raw in anyio.wrap_file(sys.stdin.buffer):
            line = raw.decode("utf-8-sig", errors="replace")
            try:
                message = json.loads(line)
            except (ValueError, RecursionError):
                if line.strip():
                    await self._complain(types.PARSE_ERROR, "Parse error: send one JSON object a line")
                continue
            match message:
                case {"jsonrpc": "2.0", "method": str(), "id": str() | int() as number}:
                    self._unanswered.add(str(number))
                case {"method": "notifications/cancelled", "params": {"requestId": number}}:
                    self._unanswered.discard(str(number))
                case {"method": _} | {"result": _} | {"error": _}:
                    pass
                case _:
                    await self._complain(
                        types.INVALID_REQUEST, "Invalid request: send an object with a method"
                    )
                    continue
            yield line
        # A script that pipes its requests in still wants the answers.
        with anyio.move_on_after(_LAST_ANSWERS_SECONDS):
            while self._unanswered:
                await anyio.sleep(0.01)

    async def _complain(self, code: int, text: str) -> None:
        error = types.JSONRPCError(jsonrpc="2.0", id=None, error=types.ErrorData(code=code, message=text))
        await self._replies.send(SessionMessage(error))

    async def _send(self, wire: Any) -> None:
        async with wire, self._outgoing:
            async for reply in self._outgoing:
                await wire.send(reply)
                self._unanswered.discard(str(getattr(reply.message, "id", None)))
