"""Handing a command to the warm process. If anything fails, the command runs in its own process.

A write must not happen twice. So the warm process asks before it moves the branch, and once this process
has agreed, it does not run the command again.
"""

import _socket
import marshal
import os
import stat
import sys
import time

from git_kyb.registry.table import OPERATIONS

# Importing typing would take longer than many an answer.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Answer = TypeVar("Answer")

COMMANDS = {name for name, row in OPERATIONS.items() if row.warm}
HEARTBEAT = b"."
ANSWER = b"="
# Tells a hook that its turn has come.
BEGUN = b">"
MAY_I_WRITE, YES = b"?", b"y"
HOOK = "agent-hook"
HEARTBEAT_SECONDS = 0.25
# Loading a model holds up even the heartbeat for a while.
_SILENCE_SECONDS = 3.0
_WRITE_SECONDS = 30.0
# A hook waits no longer for its turn, since the process may be loading a model or making an index.
_HOOK_PATIENCE_SECONDS = 0.3
_LONGEST_SOCKET_PATH = 100


class OutcomeUnknown(Exception):
    """The warm process was allowed to write, and then gave no answer."""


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


def surroundings() -> tuple[str, dict[str, str], int]:
    """This process's folder, environment and umask."""
    # The umask can be read only by setting it.
    os.umask(umask := os.umask(0o077))
    return os.getcwd(), dict(os.environ), umask


def ask(arguments: list[str], terminal: dict[str, int], make: "Callable[..., Answer]") -> "Answer | None":
    """The warm process's answer, built by `make` from its fields, or None if the caller must run it."""
    if not arguments or arguments[0] not in COMMANDS or not is_allowed():
        return None
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    pipe = os.pipe() if OPERATIONS[arguments[0]].writes else ()
    reply, has_agreed = b"", False
    try:
        _send(connection, arguments, terminal, _SILENCE_SECONDS, *pipe[:1])
        while chunk := connection.recv(1 << 18):
            reply = (reply + chunk).lstrip(HEARTBEAT)
            if pipe and reply.startswith(MAY_I_WRITE):
                if not _may_write(*marshal.loads(reply[1:])):
                    return None
                reply, has_agreed = b"", True
                os.write(pipe[1], YES)
                connection.settimeout(_WRITE_SECONDS)
        if reply.startswith(ANSWER):
            return make(**marshal.loads(reply[1:]))
    except TimeoutError:
        _abandon(socket_path())
    except (OSError, EOFError, ValueError, TypeError):
        pass
    finally:
        connection.close()
        for end in pipe:
            os.close(end)
    if has_agreed:
        raise OutcomeUnknown
    return None


def _may_write(lock_file: str, device: int, inode: int) -> bool:
    """Whether this process, in whatever sandbox or container, sees that very file and could write it."""
    descriptor = os.open(lock_file, os.O_RDWR | os.O_NOFOLLOW)
    found = os.fstat(descriptor)
    os.close(descriptor)
    return (found.st_dev, found.st_ino) == (device, inode)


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
    consent_pipe: int | None = None,
) -> None:
    path = socket_path()
    if not is_private(os.path.dirname(path)):
        raise PermissionError(path)
    connection.settimeout(seconds)
    connection.connect(path)
    request = marshal.dumps((installation(), arguments, surroundings(), details))
    passed = [] if consent_pipe is None else [consent_pipe.to_bytes(4, sys.byteorder)]
    sent = connection.sendmsg([request], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, one) for one in passed])
    if request[sent:]:
        connection.sendall(request[sent:])
    connection.shutdown(_socket.SHUT_WR)


def _abandon(path: str) -> None:
    """Remove a stuck process's socket: the next search starts another, and the stuck one ends on waking."""
    try:
        os.unlink(path)
    except OSError:
        return
