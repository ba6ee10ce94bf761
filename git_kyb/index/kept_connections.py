"""Keeping SQLite connections open for a while, in a process that serves one request after another.

Closing the last connection to a file copies its log back and flushes both to disk, which takes as long as a
whole search.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, TypeAlias

# A file that was deleted and made again is another one.
File: TypeAlias = tuple[str, int, int]
# An open file would keep its disk from being unmounted.
_IDLE_SECONDS = 10.0


class _Idle(NamedTuple):
    file: File
    connection: sqlite3.Connection
    since: float


_idle: list[_Idle] = []
_lock = threading.Lock()
_is_keeping = threading.Event()


@contextmanager
def keeping_connections() -> Iterator[None]:
    has_ended = threading.Event()

    def close_the_idle() -> None:
        while not has_ended.wait(_IDLE_SECONDS / 2):
            close_all(idle_for=_IDLE_SECONDS)

    threading.Thread(target=close_the_idle, daemon=True).start()
    _is_keeping.set()
    try:
        yield
    finally:
        _is_keeping.clear()
        has_ended.set()
        close_all()


def identity(path: str) -> File | None:
    """What tells this file from any other; None if its connection is not to be kept."""
    if not _is_keeping.is_set():
        return None
    try:
        return path, os.stat(path).st_ino, os.stat(f"{path}-wal").st_ino
    except OSError:
        return None


def take(path: str) -> sqlite3.Connection | None:
    file = identity(path)
    with _lock:
        at = next((at for at in reversed(range(len(_idle))) if _idle[at].file == file), None)
        return None if at is None else _idle.pop(at).connection


def release(file: File, connection: sqlite3.Connection) -> None:
    if _is_keeping.is_set():
        with _lock:
            _idle.append(_Idle(file, connection, time.monotonic()))
    else:
        connection.close()


def close_all(idle_for: float = 0) -> None:
    with _lock:
        old = [one for one in _idle if time.monotonic() - one.since >= idle_for]
        _idle[:] = [one for one in _idle if one not in old]
    for one in old:
        with suppress(sqlite3.Error):
            one.connection.close()
