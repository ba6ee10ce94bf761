"""Small files of local state that several processes change at once, and that nothing depends on.

Where such a file cannot be written, it is read if it can be, and changes to it are dropped.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from git_kyb.git.files import read_text
from git_kyb.git.locks import acquire
from git_kyb.git.repository import Repository

# A holder needs a few milliseconds. One that was stopped must not hold up an agent's hook.
_PATIENCE = 1.0


class StateFile:
    def __init__(self, path: str, descriptor: int | None) -> None:
        self._descriptor = descriptor
        self.text = read_text(path)

    def append(self, text: str) -> None:
        if self._descriptor is not None:
            with suppress(OSError):
                os.write(self._descriptor, text.encode())

    def replace(self, text: str) -> None:
        if self._descriptor is not None:
            with suppress(OSError):
                os.ftruncate(self._descriptor, 0)
                self.append(text)


@contextmanager
def held(repository: Repository, path: str) -> Iterator[StateFile]:
    """The file, locked against other processes and threads."""
    with ExitStack() as stack:
        descriptor = None
        with suppress(OSError):
            repository.make_folder(os.path.dirname(path))
            opened = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW, 0o666)
            stack.callback(os.close, opened)
            repository.share(path)
            descriptor = opened if acquire(opened, _PATIENCE) else None
        yield StateFile(path, descriptor)
