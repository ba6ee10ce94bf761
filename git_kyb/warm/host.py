"""The process that a command runs in, and what the warm one needs of its caller: a place and consent."""

import marshal
import os
import select
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, Protocol

from git_kyb.warm.client import MAY_I_WRITE, YES

# Work that deserves a progress bar is left to the caller.
_MANY = 2000
_SECONDS_FOR_CONSENT = 3.0


class LeftToCaller(BaseException):
    """The warm process gives a command back, and its caller runs it from the start."""


class Host(Protocol):
    """The process that a command runs in: the user's own, or the warm one."""

    is_warm: bool

    def require_own_process(self) -> None:
        """Call before work that only the user's process can do, such as reading its input."""

    def progress(self, label: str, done: int, total: int) -> None: ...

    def keep_warm(self, repository: str, by_meaning: bool) -> None: ...

    def before_write(self, lock_file: str) -> None: ...


class Surroundings(NamedTuple):
    folder: str
    environment: dict[str, str]
    umask: int


@contextmanager
def as_caller(place: Surroundings) -> Iterator[None]:
    os.chdir(place.folder)
    current = dict(os.environ)
    for name in current.keys() - place.environment.keys():
        del os.environ[name]
    os.environ.update(place.environment.items() - current.items())
    os.umask(place.umask)
    time.tzset()
    try:
        yield
    finally:
        # Holding a folder would keep its disk from being unmounted.
        os.chdir("/")


class WarmHost:
    """The `Host` of a command that runs in the warm process."""

    is_warm = True

    def __init__(
        self,
        place: Surroundings,
        background_jobs: dict[str, Surroundings],
        tell_caller: Callable[[bytes], object],
        consent_pipe: int | None,
    ) -> None:
        self._place = place
        self._background_jobs = background_jobs
        self._tell_caller = tell_caller
        self._consent_pipe = consent_pipe
        # From then on the caller will not run the command itself, and must be told how it ended.
        self.has_consent = False

    def require_own_process(self) -> None:
        raise LeftToCaller

    def progress(self, label: str, done: int, total: int) -> None:
        if total > _MANY and not self.has_consent:
            raise LeftToCaller

    def keep_warm(self, repository: str, by_meaning: bool) -> None:
        if by_meaning:
            self._background_jobs[repository] = self._place._replace(folder=os.getcwd())

    def before_write(self, lock_file: str) -> None:
        """Ask the caller, who may have left, given up on us, or have no right to write there."""
        if self.has_consent:
            return
        found, pipe = os.stat(lock_file), self._consent_pipe
        if pipe is None:
            raise LeftToCaller
        try:
            self._tell_caller(MAY_I_WRITE + marshal.dumps((lock_file, found.st_dev, found.st_ino)))
        except OSError:
            raise LeftToCaller from None
        if not (select.select([pipe], [], [], _SECONDS_FOR_CONSENT)[0] and os.read(pipe, 1) == YES):
            raise LeftToCaller
        self.has_consent = True
