"""The warm process: it keeps the model and the vectors loaded, and runs reads for its user.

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
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import NamedTuple

from git_kyb.cli.output import Answer, Terminal
from git_kyb.cli.warm_client import ANSWER, BEGUN, COMMANDS, HEARTBEAT, HEARTBEAT_SECONDS, HOOK, installation

_IDLE_SECONDS = 600.0
# Background work waits this long for a next request, so that a burst of them is not held up.
_LULL_SECONDS = 0.3
# A request that takes longer is left to its caller, and this process makes way for a fresh one.
_LONGEST_REQUEST_SECONDS = 30.0
# A caller whose turn has not come by then is sent away, to run the command itself.
_LONGEST_WAIT_SECONDS = 3.0
# Work that deserves a progress bar is left to the caller too.
_MANY = 2000
# Loaded with the first chore, to spare the first request.
_LOADED_EARLY = ("git_kyb.cli.main", "git_kyb.cli.agent_hook_work", "git_kyb.ops.agents.recall")


class Surroundings(NamedTuple):
    folder: str
    environment: dict[str, str]


class _LeftToCaller(BaseException):
    pass


class Server:
    def __init__(self, listener: socket.socket, path: str) -> None:
        self._listener = listener
        self._path = path
        self._socket_id = self._id_of_socket()
        self._installation = installation()
        self._waiting: queue.Queue[socket.socket] = queue.Queue()
        # Each caller, and until when it waits for its turn.
        self._connected: dict[socket.socket, float] = {}
        self._lock = threading.Lock()
        self._request_began: float | None = None
        self._idle_seconds = float(os.environ.get("KYB_WARM_IDLE") or _IDLE_SECONDS)
        self.chores: dict[str, Surroundings] = {}

    def serve(self) -> None:
        threading.Thread(target=self._accept_and_send_heartbeats, daemon=True).start()
        while True:
            try:
                connection = self._waiting.get(timeout=_LULL_SECONDS if self.chores else self._idle_seconds)
            except queue.Empty:
                if not self.chores:
                    self._end()
                self._do_chore()
                continue
            with self._lock:
                if connection not in self._connected:
                    self._request_began = None
                    continue
                self._connected[connection], self._request_began = math.inf, time.monotonic()
            answer = None
            # Whatever goes wrong here, the caller runs the command itself and reports it properly.
            with suppress(Exception, _LeftToCaller, SystemExit):
                answer = self._answer(connection)
            with self._lock:
                del self._connected[connection]
            with connection, suppress(OSError):
                if answer and answer.status == 0:
                    connection.sendall(ANSWER + marshal.dumps(vars(answer)))
            self._request_began = None

    def _answer(self, connection: socket.socket) -> Answer | None:
        caller, *request = marshal.loads(b"".join(iter(lambda: connection.recv(1 << 18), b"")))
        if caller != self._installation:
            self._end()
        arguments, folder, environment, details = request
        place = Surroundings(folder, environment)
        if arguments[0] == HOOK:
            from git_kyb.cli.agent_hook_work import answer_warm

            # This fails if the hook has stopped waiting, and then nothing must count as given.
            connection.sendall(BEGUN)
            given, deadline = details
            with _as_caller(place):
                return Answer(answer_warm(arguments[1:], given, deadline, _Host(self, place)))
        if arguments[0] not in COMMANDS or {"-h", "--help"} & set(arguments):
            return None
        from git_kyb.cli.main import run

        with _as_caller(place):
            return run(arguments, Terminal(**details), _Host(self, place))

    def _do_chore(self) -> None:
        name, place = self.chores.popitem()
        with suppress(Exception), _as_caller(place):
            for module in _LOADED_EARLY:
                import_module(module)
            from git_kyb.memory.memory import Memory
            from git_kyb.ops.setup.index import work_in_background

            if not work_in_background(Memory.open(), self._waiting.empty):
                self.chores[name] = place

    def _accept_and_send_heartbeats(self) -> None:
        while True:
            busy = self._connected or self.chores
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
            if is_stuck or self._id_of_socket() != self._socket_id:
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


class _Host:
    """The `Host` of a command that runs in the warm process."""

    def __init__(self, server: Server, place: Surroundings) -> None:
        self._server = server
        self._place = place

    def admit(self, wants_warm: bool) -> None:
        if not wants_warm:
            raise _LeftToCaller

    def progress(self, label: str, done: int, total: int) -> None:
        if total > _MANY:
            raise _LeftToCaller

    def keep_warm(self, repository: str, by_meaning: bool) -> None:
        if by_meaning:
            self._server.chores[repository] = self._place._replace(folder=os.getcwd())


@contextmanager
def _as_caller(place: Surroundings) -> Iterator[None]:
    os.chdir(place.folder)
    for name in os.environ.keys() - place.environment.keys():
        del os.environ[name]
    os.environ.update(place.environment)
    time.tzset()
    try:
        yield
    finally:
        # Holding a folder would keep its disk from being unmounted.
        os.chdir("/")


if __name__ == "__main__":
    import numpy  # noqa: F401 (searches use it once it is loaded, and are quicker for it)

    server = Server(socket.socket(fileno=int(sys.argv[1])), sys.argv[2])
    server.chores.update({folder: Surroundings(folder, dict(os.environ)) for folder in sys.argv[3:]})
    server.serve()
