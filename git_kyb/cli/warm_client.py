"""Handing a read to the warm process. If anything fails, the command runs in its own process."""

import _socket
import marshal
import os
import stat
import sys

from git_kyb.cli.output import Answer, Terminal
from git_kyb.registry.table import OPERATIONS

COMMANDS = {name for name, row in OPERATIONS.items() if row.warm}
HEARTBEAT = b"."
ANSWER = b"="
HEARTBEAT_SECONDS = 0.25
# Loading a model holds up even the heartbeat for a while.
_SILENCE_SECONDS = 3.0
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
    path = socket_path()
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        if not is_private(os.path.dirname(path)):
            return None
        request = (installation(), arguments, os.getcwd(), dict(os.environ), vars(terminal))
        connection.settimeout(_SILENCE_SECONDS)
        connection.connect(path)
        connection.sendall(marshal.dumps(request))
        connection.shutdown(_socket.SHUT_WR)
        reply = b"".join(iter(lambda: connection.recv(1 << 18), b"")).lstrip(HEARTBEAT)
        return Answer(**marshal.loads(reply[1:])) if reply.startswith(ANSWER) else None
    except TimeoutError:
        _abandon(path)
    except (OSError, EOFError, ValueError, TypeError):
        pass
    finally:
        connection.close()
    return None


def _abandon(path: str) -> None:
    """Remove a stuck process's socket: the next search starts another, and the stuck one ends on waking."""
    try:
        os.unlink(path)
    except OSError:
        return
