"""Handing a read to the warm process. If anything fails, the command runs in its own process."""

import _socket
import marshal
import os
import stat
import sys
import time

from git_kyb.cli.output import Answer, Terminal
from git_kyb.registry.table import OPERATIONS

COMMANDS = {name for name, row in OPERATIONS.items() if row.warm}
HEARTBEAT = b"."
ANSWER = b"="
# Tells a hook that its turn has come.
BEGUN = b">"
HOOK = "agent-hook"
HEARTBEAT_SECONDS = 0.25
# Loading a model holds up even the heartbeat for a while.
_SILENCE_SECONDS = 3.0
# A hook waits no longer for its turn, since the process may be loading a model or making an index.
_HOOK_PATIENCE_SECONDS = 0.3
_LONGEST_SOCKET_PATH = 100


def is_allowed() -> bool:
    return os.environ.get("KYB_WARM", "1").lower() not in ("0", "false", "no", "off")


def socket_path() -> str:
    for base in (os.environ.get("XDG_RUNTIME_DIR"), os.environ.get("TMPDIR"), "/tmp"):
        path = f"{base}/git-kyb-{os.getuid()}/warm"
        if base and len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH and os.path.isdir(base):
            break
    return path


def is_private(folder: str) -> bool:
    found = os.lstat(folder)
    return stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o077


def installation() -> str:
    """Return a text that tells this installation from another, and from itself after an upgrade."""
    return f"{sys.executable} {__file__} {os.stat(__file__).st_mtime_ns}"


def ask(arguments: list[str], terminal: Terminal) -> Answer | None:
    """Return the warm process's answer to a command line, or None if the caller must run it."""
    if not arguments or arguments[0] not in COMMANDS or not is_allowed():
        return None
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        _send(connection, arguments, vars(terminal), _SILENCE_SECONDS)
        reply = b"".join(iter(lambda: connection.recv(1 << 18), b"")).lstrip(HEARTBEAT)
        return Answer(**marshal.loads(reply[1:])) if reply.startswith(ANSWER) else None
    except TimeoutError:
        _abandon(socket_path())
    except (OSError, EOFError, ValueError, TypeError):
        pass
    finally:
        connection.close()
    return None


def ask_for_hook(arguments: list[str], given: bytes, deadline: float) -> str | None:
    """Return the warm process's answer to an agent's hook, or None if the caller must find it."""
    if not is_allowed():
        return None
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    reply, turn_by = b"", time.time() + _HOOK_PATIENCE_SECONDS
    try:
        _send(connection, [HOOK, *arguments], (given, deadline), _HOOK_PATIENCE_SECONDS)
        while (left := (deadline if reply else turn_by) - time.time()) > 0:
            connection.settimeout(left)
            if not (chunk := connection.recv(1 << 16)):
                answer = reply.lstrip(BEGUN + HEARTBEAT)
                return str(marshal.loads(answer[1:])["text"]) if answer.startswith(ANSWER) else None
            reply = (reply + chunk).lstrip(HEARTBEAT)
    except TimeoutError:
        pass
    except (OSError, EOFError, ValueError, TypeError):
        return None
    finally:
        connection.close()
    return "{}" if reply else None


def _send(
    connection: _socket.socket,
    arguments: list[str],
    details: "dict[str, int] | tuple[bytes, float]",
    seconds: float,
) -> None:
    path = socket_path()
    if not is_private(os.path.dirname(path)):
        raise PermissionError(path)
    connection.settimeout(seconds)
    connection.connect(path)
    connection.sendall(marshal.dumps((installation(), arguments, os.getcwd(), dict(os.environ), details)))
    connection.shutdown(_socket.SHUT_WR)


def _abandon(path: str) -> None:
    """Remove a stuck process's socket: the next search starts another, and the stuck one ends on waking."""
    try:
        os.unlink(path)
    except OSError:
        return
