"""Locks that the kernel gives back when their holder dies."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from git_kyb.errors import KybError
from git_kyb.git.repository import Repository

_PATIENCE = 600.0


def lock_file(repository: Repository, name: str) -> str:
    return repository.state_path(f"{name}.lock")


@contextmanager
def locked(repository: Repository, name: str, patience: float = _PATIENCE) -> Iterator[None]:
    path = lock_file(repository, name)
    try:
        repository.make_folder(os.path.dirname(path))
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    except OSError as error:
        raise KybError(
            f"cannot write in {repository.common_dir}: {error.strerror}",
            "run this outside a read-only sandbox; an agent can write through `git kyb mcp`",
            code="read_only",
        ) from None
    try:
        repository.share(path)
        if not acquire(descriptor, patience):
            raise KybError(
                f"another git kyb process has locked {path}", "wait for it, or end it", code="busy"
            )
        yield
    finally:
        os.close(descriptor)


def is_locked(repository: Repository, name: str) -> bool:
    """Whether some process holds that lock at this moment."""
    try:
        with locked(repository, name, patience=0):
            return False
    except KybError as error:
        return error.code == "busy"


def acquire(descriptor: int, seconds: float) -> bool:
    """Lock an open file. False if another process still holds it after that many seconds."""
    deadline, pause = time.monotonic() + seconds, 0.002
    while True:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        if time.monotonic() >= deadline:
            return False
        time.sleep(pause)
        pause = min(pause * 1.5, 0.03)
