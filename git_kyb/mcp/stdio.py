"""Serving one client on standard input and output, a JSON-RPC message a line, for as long as it is there."""

import json
import os
import sys
import threading
import time
from contextlib import suppress
from typing import Any, BinaryIO

from git_kyb.agents.detection import agent_behind
from git_kyb.git.repository import Repository
from git_kyb.index.kept_connections import keeping_connections
from git_kyb.mcp.methods import (
    CALL,
    INTERNAL_ERROR,
    INVALID_PARAMS,
    INVALID_REQUEST,
    PARSE_ERROR,
    Methods,
    RequestError,
)
from git_kyb.mcp.toolbox import Toolbox
from git_kyb.memory.memory import Memory

_LAST_ANSWERS_SECONDS = 60
_MOST_CALLS_AT_ONCE = 40


def serve(*, read_only: bool, compact: bool = False) -> None:
    """Serve until the client leaves.

    An agent may start the server anywhere, so outside a repository it still starts, and each call says so.
    """

    def memory_for(client: str) -> Memory:
        return Memory(Repository.discover(_workspace()), agent_behind(client))

    # Whatever else a library may print goes to standard error, and not among the messages.
    replies = open(os.dup(1), "wb")  # noqa: SIM115 (it is flushed after each reply, and lasts as long as we do)
    os.dup2(2, 1)
    connection = _Connection(Methods(Toolbox(read_only=read_only, compact=compact), memory_for), replies)
    with keeping_connections():
        for line in sys.stdin.buffer:
            connection.take(line.decode("utf-8-sig", errors="replace"))
        connection.finish_calls()


def _workspace() -> str | None:
    """Return the folder in KYB_WORKSPACE, or None if it is none, as with an unfilled placeholder."""
    folder = os.path.expanduser(os.environ.get("KYB_WORKSPACE", ""))
    return folder if os.path.isdir(folder) else None


class _Connection:
    def __init__(self, methods: Methods, replies: BinaryIO) -> None:
        self._methods = methods
        self._replies = replies
        self._sending = threading.Lock()
        self._turns = threading.Semaphore(_MOST_CALLS_AT_ONCE)
        self._calls: list[threading.Thread] = []
        # The ids of the requests whose answer the client still wants.
        self._awaited: set[str | int] = set()

    def take(self, line: str) -> None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            if line.strip():
                self._refuse(None, RequestError(PARSE_ERROR, "Parse error: send one JSON object a line"))
            return
        match message:
            case {"jsonrpc": "2.0", "method": str(method), "id": str() | int() as number}:
                self._begin(number, method, message.get("params"))
            case {"method": "notifications/cancelled", "params": {"requestId": str() | int() as number}}:
                self._awaited.discard(number)
            case {"jsonrpc": "2.0", "method": str()} if "id" not in message:
                pass
            case {"result": _} | {"error": _}:
                pass
            case _:
                named = message.get("id") if isinstance(message, dict) else None
                refusal = RequestError(
                    INVALID_REQUEST, "Invalid request: send a JSON-RPC 2.0 object with a method"
                )
                self._refuse(named if isinstance(named, str | int) else None, refusal)

    def finish_calls(self) -> None:
        """A script that pipes its requests in still wants the answers."""
        deadline = time.monotonic() + _LAST_ANSWERS_SECONDS
        for call in self._calls:
            call.join(max(deadline - time.monotonic(), 0))

    def _begin(self, number: str | int, method: str, params: object) -> None:
        self._awaited.add(number)
        if not isinstance(params, dict | None):
            self._refuse(number, RequestError(INVALID_PARAMS, "Invalid parameters: send an object"))
        elif method == CALL:
            call = threading.Thread(
                target=self._answer_in_turn, args=(number, method, params or {}), daemon=True
            )
            self._calls = [*filter(threading.Thread.is_alive, self._calls), call]
            call.start()
        else:
            self._answer(number, method, params or {})

    def _answer_in_turn(self, number: str | int, method: str, params: dict[str, Any]) -> None:
        with self._turns:
            if number in self._awaited:
                self._answer(number, method, params)

    def _answer(self, number: str | int, method: str, params: dict[str, Any]) -> None:
        try:
            outcome = {"result": self._methods.answer(method, params)}
        except RequestError as error:
            outcome = {"error": error.described}
        except Exception as error:
            # The client gets no more than this, since the error's text may quote a secret.
            sys.excepthook(type(error), error, error.__traceback__)
            outcome = {"error": RequestError(INTERNAL_ERROR, "Internal error").described}
        if number in self._awaited:
            self._send(number, outcome)

    def _refuse(self, number: str | int | None, error: RequestError) -> None:
        self._send(number, {"error": error.described})

    def _send(self, number: str | int | None, outcome: dict[str, Any]) -> None:
        self._awaited.difference_update([number])
        text = json.dumps(
            {"jsonrpc": "2.0", "id": number, **outcome}, ensure_ascii=False, separators=(",", ":")
        )
        with self._sending, suppress(BrokenPipeError):
            self._replies.write(text.encode(errors="backslashreplace") + b"\n")
            self._replies.flush()
