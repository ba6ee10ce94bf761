"""The warm process: it keeps the model and the vectors loaded, and runs commands for its user.

Requests are served one at a time, each under its caller's folder and environment. Between them, it
makes the vectors that searches found missing.
"""

import marshal
import math
import os
import queue
import select
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from git_kyb.index.kept_connections import keeping_connections
from git_kyb.warm.client import (
    ANSWER,
    BEGUN,
    COMMANDS,
    HEARTBEAT,
    HEARTBEAT_SECONDS,
    HOOK,
    installation,
    surroundings,
)
from git_kyb.warm.host import Host, LeftToCaller, Surroundings, WarmHost, as_caller

# Takes a command line and the details that its caller sent along, and returns the fields of the answer.
Runner = Callable[[list[str], Any, Host], dict[str, Any]]

_IDLE_SECONDS = 600.0
# Background work waits this long for a next request, so that a burst of them is not held up.
_PAUSE_SECONDS = 0.3
# A request that takes longer is left to its caller, and this process makes way for a fresh one.
_LONGEST_REQUEST_SECONDS = 30.0
# A caller whose turn has not come by then is sent away, to run the command itself.
_LONGEST_WAIT_SECONDS = 3.0


class Server:
    def __init__(self, listener: socket.socket, path: str, run: Runner, preload: Callable[[], None]) -> None:
        self._listener = listener
        self._path = path
        self._runner = run
        self._preload = preload
        self._socket_id = self._id_of_socket()
        self._installation = installation()
        self._waiting: queue.Queue[socket.socket] = queue.Queue()
        # Each caller, and until when it waits for its turn.
        self._connected: dict[socket.socket, float] = {}
        self._lock = threading.Lock()
        self._request_began: float | None = None
        self._host: WarmHost | None = None
        self._idle_seconds = float(os.environ.get("KYB_WARM_IDLE") or _IDLE_SECONDS)
        self.background_jobs: dict[str, Surroundings] = {}

    def serve(self) -> None:
        threading.Thread(target=self._accept_and_send_heartbeats, daemon=True).start()
        while True:
            try:
                connection = self._waiting.get(
                    timeout=_PAUSE_SECONDS if self.background_jobs else self._idle_seconds
                )
            except queue.Empty:
                if not self.background_jobs:
                    self._end()
                self._do_background_job()
                continue
            with self._lock:
                if connection not in self._connected:
                    self._request_began = None
                    continue
                self._connected[connection], self._request_began = math.inf, time.monotonic()
            answer = None
            # Whatever goes wrong here, the caller runs the command itself and reports it properly.
            with suppress(Exception, LeftToCaller, SystemExit):
                answer = self._answer(connection)
            with self._lock:
                del self._connected[connection]
            with connection, suppress(OSError):
                if answer and (answer["status"] == 0 or self._is_writing):
                    connection.sendall(ANSWER + marshal.dumps(answer))
            self._request_began = self._host = None

    @property
    def _is_writing(self) -> bool:
        return bool((host := self._host) and host.has_consent)

    def _answer(self, connection: socket.socket) -> dict[str, Any] | None:
        start, pipes, _, _ = socket.recv_fds(connection, 1 << 18, 1)
        try:
            request = start + b"".join(iter(lambda: connection.recv(1 << 18), b""))
            return self._run(connection, request, next(iter(pipes), None))
        finally:
            for pipe in pipes:
                os.close(pipe)

    def _run(
        self, connection: socket.socket, request: bytes, consent_pipe: int | None
    ) -> dict[str, Any] | None:
        caller, *rest = marshal.loads(request)
        if caller != self._installation:
            self._end()
        arguments, where, details = rest
        place = Surroundings(*where)
        self._host = host = WarmHost(
            place, self.background_jobs, partial(self._tell, connection), consent_pipe
        )
        if arguments[0] == HOOK:
            # This fails if the hook has stopped waiting, and then nothing must count as given.
            self._tell(connection, BEGUN)
        elif arguments[0] not in COMMANDS or {"-h", "--help"} & set(arguments):
            return None
        with as_caller(place):
            return self._runner(arguments, details, host)

    def _tell(self, connection: socket.socket, message: bytes) -> None:
        # The lock keeps a heartbeat out of the middle of it.
        with self._lock:
            connection.sendall(message)

    def _do_background_job(self) -> None:
        name, place = self.background_jobs.popitem()
        with suppress(Exception), as_caller(place):
            self._preload()
            from git_kyb.memory.memory import Memory
            from git_kyb.ops.setup.index import work_in_background

            if not work_in_background(Memory.open(), self._waiting.empty):
                self.background_jobs[name] = place

    def _accept_and_send_heartbeats(self) -> None:
        while True:
            busy = self._connected or self.background_jobs
            if select.select([self._listener], [], [], HEARTBEAT_SECONDS if busy else 1.0)[0]:
                with suppress(OSError):
                    connection = self._listener.accept()[0]
                    connection.settimeout(5)
                    with self._lock:
                        self._connected[connection] = time.monotonic() + _LONGEST_WAIT_SECONDS
                        # Background work that never makes way is as stuck as a request.
                        self._request_began = self._request_began or time.monotonic()
                    self._waiting.put(connection)
            with self._lock:
                for connection, deadline in list(self._connected.items()):
                    with suppress(OSError):
                        connection.send(HEARTBEAT)
                    if time.monotonic() > deadline:
                        del self._connected[connection]
                        connection.close()
            began = self._request_began
            is_stuck = began is not None and time.monotonic() - began > _LONGEST_REQUEST_SECONDS
            if is_stuck or (self._id_of_socket() != self._socket_id and not self._is_writing):
                self._end()

    def _id_of_socket(self) -> tuple[int, int] | None:
        try:
            found = os.stat(self._path)
        except OSError:
            return None
        return found.st_ino, found.st_mtime_ns

    def _end(self) -> None:
        if self._id_of_socket() == self._socket_id:
            with suppress(OSError):
                os.unlink(self._path)
        os._exit(0)


def serve(run: Runner, preload: Callable[[], None]) -> None:
    """Be the process that `launch.start` started. `preload` imports, between requests, what `run` needs."""
    import numpy  # noqa: F401 (searches use it once it is loaded, and are quicker for it)

    server = Server(socket.socket(fileno=int(sys.argv[1])), sys.argv[2], run, preload)
    here = Surroundings(*surroundings())
    server.background_jobs.update({folder: here._replace(folder=folder) for folder in sys.argv[3:]})
    with keeping_connections():
        server.serve()
