"""Imports git kyb once, and forks a process for each command that a client hands over.

Most of a short command's time goes to its imports. tests/quick.py says which tests use this.
"""

import gc
import importlib
import marshal
import os
import select
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from tests.forking.client import fixed_at_start

CHECKOUT = Path(__file__).resolve().parents[2]
_LIBRARIES = ("pygit2", "yaml", "rapidfuzz.process")
# Not installed on every Python.
_OPTIONAL_LIBRARIES = ("Stemmer", "ahocorasick")
_MODULES = ("git_kyb.cli.start", "git_kyb.cli.main", "git_kyb.cli.completion")
_PACKAGES = ("ops", "write", "cli/render")


def load():
    for name in (*_LIBRARIES, *_MODULES):
        importlib.import_module(name)
    for name in _OPTIONAL_LIBRARIES:
        with suppress(ImportError):
            importlib.import_module(name)
    for package in _PACKAGES:
        for path in (CHECKOUT / "git_kyb" / package).rglob("[!_]*.py"):
            importlib.import_module(".".join(path.relative_to(CHECKOUT).with_suffix("").parts))
    assert not {"numpy", "fastembed"} & set(sys.modules), "git kyb acts differently once these are loaded"
    gc.freeze()


def serve(listener):
    """Returns, in a fork, when that fork is ready to be a command. Ends when its input is closed."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while 0 not in select.select([listener, 0], [], [])[0]:
        connection = listener.accept()[0]
        if not os.fork():
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            return _take_request(connection)
        connection.close()
    os._exit(0)


def _take_request(connection):
    streams = socket.recv_fds(connection, 1, 3)[1]
    with connection.makefile("rb") as request:
        fixed, arguments, folder, environment = marshal.load(request)
    # An agent's hook forks a process to stay behind, which tests could not then find by its environment.
    stays_behind = arguments[1:2] == ["agent-hook"]
    if stays_behind or fixed != fixed_at_start() or _search_path(environment) - _search_path(os.environ):
        os._exit(0)
    if child := os.fork():
        for stream in streams:
            os.close(stream)
        _report(connection, child)
    connection.close()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    sys.argv = arguments


def _search_path(environment):
    return {CHECKOUT, *(Path(one).resolve() for one in environment.get("PYTHONPATH", "").split(":") if one)}


def _report(connection, child):
    def end_with_the_client():
        connection.recv(1)
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGKILL)

    connection.sendall(child.to_bytes(4))
    threading.Thread(target=end_with_the_client).start()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    connection.send(status.to_bytes(4, signed=True))
    os._exit(0)


if __name__ == "__main__":
    load()
    serve(socket.socket(fileno=int(sys.argv[1])))
    sys.modules["git_kyb.cli.start"].main()
