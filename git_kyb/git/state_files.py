"""Small files of local state that several processes change at once, and that nothing depends on.

Where such a file cannot be written, it is read if it can be, and changes to it are dropped.
"""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from git_kyb.git.repository import Repository

# A holder needs a few milliseconds. One that was stopped must not hold up an agent's hook.
_PATIENCE = 1.0


class StateFile:
    def __init__(self, path: str, descriptor: int | None) -> None:
        self._descriptor = descriptor
        self.text = text_of(path)

    def append(self, text: str) -> None:
        if self._descriptor is not None:
            with suppress(OSError):
                os.write(self._descriptor, text.encode())

    def replace(self, text: str) -> None:
        if self._descriptor is not None:
            with suppress(OSError):
                os.ftruncate(self._descriptor, 0)
                self.append(text)


def text_of(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


@contextmanager
def held(repository: Repository, path: str) -> Iterator[StateFile]:
    """The file, locked against other processes and threads."""
    descriptor = None
    with suppress(OSError):
        repository.make_folder(os.path.dirname(path))
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW, 0o666)
        repository.share(path)
    try:
        yield StateFile(path, descriptor if descriptor is not None and _lock(descriptor) else None)
    finally:
        if descriptor is not None:
            os.close(descriptor)


def _lock(descriptor: int) -> bool:
    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.002)
        except OSError:
            break
        else:
            return True
    return False
