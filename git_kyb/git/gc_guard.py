"""Writing while `git gc --prune=now` runs.

A gc deletes every object that no ref reached when it looked, and a ref may come to reach one in
between. It spares a pack that appears after it has listed the packs, or that is marked as kept.
"""

import os
import time
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from git_kyb.errors import KybError
from git_kyb.git.objects_plumbing import lines
from git_kyb.git.repository import Repository

Outcome = TypeVar("Outcome")
_ATTEMPTS = 6
# Git itself takes an older gc.pid for the remains of a crash.
_LONGEST_GC = 12 * 3600


def is_gc_running(repository: Repository) -> bool:
    """Whether gc.pid names a live gc. As in git, a process on another host is taken to be alive."""
    try:
        with open(os.path.join(repository.common_dir, "gc.pid"), encoding="utf-8") as file:
            pid, _, host = file.read().partition(" ")
        if host.strip() == os.uname().nodename:
            os.kill(int(pid), 0)
    except (FileNotFoundError, ProcessLookupError, ValueError):
        return False
    except PermissionError:
        pass
    return time.time() - _changed_at(repository, "gc.pid") < _LONGEST_GC


class Watch:
    """Detects whether a gc has run at any time since this object was made."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._was_running = is_gc_running(repository)
        # Every gc writes its list of packs there.
        self._repacked_at = _changed_at(repository, "objects/info")

    def saw_gc(self) -> bool:
        return (
            self._was_running
            or is_gc_running(self._repository)
            or _changed_at(self._repository, "objects/info") != self._repacked_at
        )


def despite_gc(
    repository: Repository, action: Callable[[], Outcome], codes: Container[str] = ("git",)
) -> Outcome:
    """Run `action`, and retry if it fails while a gc runs, which may have deleted its new objects."""
    for attempt in range(1, _ATTEMPTS):
        watch = Watch(repository)
        try:
            return action()
        except KybError as error:
            if error.code not in codes or not watch.saw_gc():
                raise
        time.sleep(0.01 * attempt)
    return action()


@contextmanager
def shielding(repository: Repository, tip: str, reached: Iterable[str | None]) -> Iterator[None]:
    """Protect new objects from gc while the block moves a ref to `tip`. Fails first if any is gone."""
    watch = Watch(repository)
    pack = _pack(repository, tip, reached)
    mark = _store(repository, pack, "--keep=git kyb") if watch.saw_gc() else None
    try:
        yield
    finally:
        if mark:
            with suppress(FileNotFoundError):
                os.unlink(mark)
    if not mark and watch.saw_gc():
        despite_gc(repository, lambda: _store(repository, pack))


def secure(repository: Repository, tip: str, reached: Iterable[str | None]) -> None:
    """Pack the new objects of a ref that moved to `tip` during a gc. Fails if the gc deleted any."""
    pack = _pack(repository, tip, reached)
    despite_gc(repository, lambda: _store(repository, pack))


def _pack(repository: Repository, tip: str, reached: Iterable[str | None]) -> bytes:
    options = ("--quiet", "--revs", "--stdout", "--window=0", "--no-use-bitmap-index")
    revisions = [tip, *(f"^{commit}" for commit in reached if commit)]
    return repository.git("pack-objects", *options, stdin=lines(revisions)).output


def _store(repository: Repository, pack: bytes, *options: str) -> str | None:
    """Write a pack into the repository, and return its .keep file if one was made."""
    if pack[8:12] == bytes(4):  # the number of objects
        return None
    made, name = repository.git_durably("index-pack", "--stdin", *options, stdin=pack).text.split()
    path = os.path.join(repository.common_dir, "objects", "pack", f"pack-{name}.keep")
    return path if made == "keep" else None


def _changed_at(repository: Repository, name: str) -> float:
    try:
        return os.path.getmtime(os.path.join(repository.common_dir, name))
    except OSError:
        return 0.0
