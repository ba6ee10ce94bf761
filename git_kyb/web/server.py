"""Listening on a port, and running the application on uvicorn."""

import errno
import logging
import secrets
import socket
from collections.abc import Sequence
from contextlib import closing

import uvicorn

from git_kyb.errors import InvalidInput, KybError, Refused
from git_kyb.index.kept_connections import keeping_connections
from git_kyb.mcp.vector_maker import VectorMaker
from git_kyb.memory.memory import Memory
from git_kyb.store import server_tokens
from git_kyb.text.plain import quoted
from git_kyb.web.access import Access, Caller
from git_kyb.web.app import build_app
from git_kyb.web.request_log import RequestLog

DEFAULT_PORT = 8592
_LOOPBACK = "127.0.0.1"
# Room for the longest query, percent-encoded.
_MOST_HEADER_BYTES = 256 * 1024
_SECONDS_TO_FINISH = 10


class Server:
    def __init__(
        self,
        memory: Memory,
        *,
        host: str | None = None,
        port: int | None = None,
        read_only: bool = False,
        allowed_hosts: Sequence[str] = (),
        shares_sources: bool = False,
    ) -> None:
        if host is not None and not server_tokens.read(memory.repository):
            raise Refused(
                "--host needs named tokens, and there are none",
                "make one with `git kyb serve token add NAME --role ROLE`",
                code="no_tokens",
            )
        self.token = secrets.token_urlsafe(32) if host is None else None
        address = _LOOPBACK if host is None else host.strip().strip("[]").lower()
        self._socket = _listener(address, port, may_move=host is None)
        bound, bound_port = self._socket.getsockname()[:2]
        machine = socket.gethostname().lower()
        name = machine if bound in ("0.0.0.0", "::") else address
        self.url = f"http://{f'[{name}]' if ':' in name else name}:{bound_port}"
        self._access = Access(
            memory.repository,
            self.token,
            memory.agent,
            read_only,
            own_names=() if host is None else (address, machine),
            proxy_names=[_bare_name(text) for text in allowed_hosts],
            shares_sources=shares_sources,
        )
        self._log, self._helper = RequestLog(), VectorMaker()
        config = uvicorn.Config(
            build_app(self._access, self._log, self._helper),
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            h11_max_incomplete_event_size=_MOST_HEADER_BYTES,
            timeout_keep_alive=30,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Serve until a signal comes or `stop` is called. The requests under way are finished first."""
        # These loggers are silenced, as they may quote a request. The gate logs requests and failures.
        for name in ("uvicorn", "mcp"):
            logging.getLogger(name).addHandler(logging.NullHandler())
        with closing(self._log), keeping_connections():
            # Loads the model too, which spares the first search that wait.
            self._helper.start(self._access.memory(Caller(None, None, None)))
            self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def _listener(host: str, port: int | None, may_move: bool) -> socket.socket:
    wanted = DEFAULT_PORT if port is None else port
    try:
        found = socket.getaddrinfo(host, wanted, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
    except (OSError, ValueError):
        raise InvalidInput(
            f"{quoted(host)} is not an address of this machine", "0.0.0.0 stands for all of them"
        ) from None
    family, kind, protocol, _, address = min(found, key=lambda one: one[0] != socket.AF_INET)
    # With the protocol named, asyncio turns Nagle's delay off, which would add 40 ms to each answer.
    listener = socket.socket(family, kind, protocol)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen()
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE and port is None and may_move:
            return _listener(host, 0, may_move=False)
        raise KybError(
            f"cannot listen on {host}, port {wanted}: {error.strerror}",
            "give another --host or --port; --port 0 takes any that is free",
            code="listen",
        ) from None
    return listener


def _bare_name(text: str) -> str:
    """Return the host name in an --allow-host value, since people paste a URL, or a name with its port."""
    place = text.strip().lower().rpartition("//")[2].partition("/")[0]
    return place[1:].partition("]")[0] if place.startswith("[") else place.partition(":")[0].removesuffix(".")
