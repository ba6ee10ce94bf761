"""Writing while `git gc --prune=now` runs.

It deletes every object that no ref reached when it looked, and a ref may come to reach one in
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
    """By git's own rule: a process on another host cannot be asked, and is taken to live."""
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
    """Do it again where git failed while a gc ran, which may have taken what was half made."""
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
    """Around the move of a ref to `tip`. Fails beforehand if any of the new objects is gone already."""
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
    """After git has moved a ref to `tip` while a gc ran. Fails if that has taken any new object."""
    pack = _pack(repository, tip, reached)
    despite_gc(repository, lambda: _store(repository, pack))


def _pack(repository: Repository, tip: str, reached: Iterable[str | None]) -> bytes:
    options = ("--quiet", "--revs", "--stdout", "--window=0", "--no-use-bitmap-index")
    revisions = [tip, *(f"^{commit}" for commit in reached if commit)]
    return repository.git("pack-objects", *options, stdin=lines(revisions)).output


def _store(repository: Repository, pack: bytes, *options: str) -> str | None:
    """Returns the file that marks the pack as kept, if one was made."""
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
