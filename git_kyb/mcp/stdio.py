"""Serving one client on standard input and output, a JSON-RPC message a line, for as long as it is there."""

import json
import os
import sys
import threading
import time
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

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
    batch_refusal,
    reply,
)
from git_kyb.mcp.toolbox import Toolbox
from git_kyb.memory.memory import Memory

_LAST_ANSWERS_SECONDS = 60
_MOST_CALLS_AT_ONCE = 40


def serve(*, read_only: bool) -> None:
    """Serve until the client leaves.

    An agent may start the server anywhere, so outside a repository it still starts, and each call says so.
    """

    def memory_for(client: str) -> Memory:
        return Memory(Repository.discover(_workspace()), agent_behind(client))

    # Whatever else a library may print goes to standard error, and not among the messages.
    replies = open(os.dup(1), "wb")  # noqa: SIM115 (it is flushed after each reply, and lasts as long as we do)
    os.dup2(2, 1)
    connection = _Connection(Methods(Toolbox(read_only=read_only), memory_for), replies)
    with keeping_connections():
        for line in sys.stdin.buffer:
            connection.take(line.decode("utf-8-sig", errors="replace"))
        connection.finish_calls()


def _workspace() -> str | None:
    """Return the folder in KYB_WORKSPACE, or None if it is none, as with an unfilled placeholder."""
    folder = os.path.expanduser(os.environ.get("KYB_WORKSPACE", ""))
    return folder if os.path.isdir(folder) else None


class _Request(NamedTuple):
    number: str | int | None
    # None if the message is malformed.
    method: str | None
    params: object


class _Connection:
    def __init__(self, methods: Methods, replies: BinaryIO) -> None:
        self._methods = methods
        self._replies = replies
        self._sending = threading.Lock()
        self._turns = threading.Semaphore(_MOST_CALLS_AT_ONCE)
        self._calls: list[threading.Thread] = []
        # The ids of the requests whose answer the client still wants.
        self._awaited: set[str | int | None] = set()

    def take(self, line: str) -> None:
        try:
            sent = json.loads(line)
        except (ValueError, RecursionError):
            if line.strip():
                self._send(reply(None, RequestError(PARSE_ERROR, "Parse error: send one JSON object a line")))
            return
        is_batch = isinstance(sent, list)
        if is_batch and (refusal := batch_refusal(sent, self._methods.version)):
            self._send(reply(None, refusal))
            return
        requests = [*filter(None, map(self._request_in, sent if is_batch else [sent]))]
        self._awaited.update(one.number for one in requests)
        if any(one.method == CALL for one in requests):
            call = threading.Thread(target=self._answer_in_turn, args=(requests, is_batch), daemon=True)
            self._calls = [*filter(threading.Thread.is_alive, self._calls), call]
            call.start()
        else:
            self._answer(requests, is_batch)

    def finish_calls(self) -> None:
        """A script that pipes its requests in still wants the answers."""
        deadline = time.monotonic() + _LAST_ANSWERS_SECONDS
        for call in self._calls:
            call.join(max(deadline - time.monotonic(), 0))

    def _request_in(self, message: Any) -> _Request | None:
        """What the message wants answered, if anything."""
        match message:
            case {"jsonrpc": "2.0", "method": str(method), "id": str() | int() as number}:
                return _Request(number, method, message.get("params"))
            case {"method": "notifications/cancelled", "params": {"requestId": str() | int() as number}}:
                self._awaited.discard(number)
            case {"jsonrpc": "2.0", "method": str()} if "id" not in message:
                pass
            case {"result": _} | {"error": _}:
                pass
            case _:
                named = message.get("id") if isinstance(message, dict) else None
                return _Request(named if isinstance(named, str | int) else None, None, None)
        return None

    def _answer_in_turn(self, requests: list[_Request], is_batch: bool) -> None:
        with self._turns:
            self._answer(requests, is_batch)

    def _answer(self, requests: list[_Request], is_batch: bool) -> None:
        replies = [reply(one.number, self._outcome(one)) for one in requests if self._wants(one.number)]
        replies = [one for one in replies if self._wants(one["id"])]
        self._awaited.difference_update(one.number for one in requests)
        if replies:
            self._send(replies if is_batch else replies[0])

    def _wants(self, number: str | int | None) -> bool:
        return number is None or number in self._awaited

    def _outcome(self, request: _Request) -> dict[str, Any] | RequestError:
        if request.method is None:
            return RequestError(INVALID_REQUEST, "Invalid request: send a JSON-RPC 2.0 object with a method")
        if not isinstance(request.params, dict | None):
            return RequestError(INVALID_PARAMS, "Invalid parameters: send an object")
        try:
            return self._methods.answer(request.method, request.params or {})
        except RequestError as error:
            return error
        except Exception as error:
            # The client gets no more than this, since the error's text may quote a secret.
            sys.excepthook(type(error), error, error.__traceback__)
            return RequestError(INTERNAL_ERROR, "Internal error")

    def _send(self, message: object) -> None:
        text = json.dumps(message, ensure_ascii=False, separators=(",", ":"))
        with self._sending, suppress(BrokenPipeError):
            self._replies.write(text.encode(errors="backslashreplace") + b"\n")
            self._replies.flush()
