"""Stands in for `git-kyb`, and has the server fork one. It imports next to nothing."""

import _signal
import _socket
import marshal
import os
import sys

_REAL = "import sys; sys.argv.pop(0); from git_kyb.cli.start import main; main()"
_RIGHTS = ("Umask", "Uid", "Gid", "Cap")


def fixed_at_start():
    """What a fork cannot take over from its caller. A caller that differs in it gets a real process."""
    with open("/proc/self/status") as status, open("/proc/self/limits") as limits:
        rights = [line for line in status if line.startswith(_RIGHTS)], limits.read()
    variables = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(("PYTHON", "LD_")) and name not in ("PYTHONPATH", "PYTHONUNBUFFERED")
    }
    return rights, variables, os.getpgid(0), sys.getfilesystemencoding()


def _run_forked(address):
    """The exit code, negative for a signal; None if the command needs a process of its own."""
    connection = _socket.socket(_socket.AF_UNIX)
    is_a_stream_closed = connection.fileno() <= 2
    if is_a_stream_closed or any(map(os.isatty, (0, 1, 2))):
        return None
    try:
        request = marshal.dumps((fixed_at_start(), sys.argv, os.getcwd(), dict(os.environ)))
        connection.connect(address)
        streams = b"".join(number.to_bytes(4, sys.byteorder) for number in (0, 1, 2))
        connection.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
        connection.sendall(request)
    except OSError:
        return None
    if not (reply := connection.recv(4)):
        return None
    child = int.from_bytes(reply)
    for number in (_signal.SIGINT, _signal.SIGTERM):
        _signal.signal(number, lambda number, frame: os.kill(child, number))
    return int.from_bytes(connection.recv(4) or b"\1", signed=True)


def main(address):
    status = _run_forked(address)
    if status is None:
        os.execv(sys.executable, [sys.executable, "-P", "-c", _REAL, *sys.argv])
    if status < 0:
        if -status != _signal.SIGKILL:
            _signal.signal(-status, _signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)
