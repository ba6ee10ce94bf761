"""A repository for hooks, which does not ask git again what its files show to be unchanged.

Starting git is most of what a hook costs the warm process. Git replaces a file by renaming another over it,
so each change shows in the file's inode and change time, and in those of its folder.
"""

import os
import time
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeAlias

from git_kyb.git.repository import Repository
from git_kyb.git.run import GitResult

_Stamp: TypeAlias = tuple[tuple[str, int, int], ...]
# File systems keep coarse times, so a second change this soon after the first might not show.
_SETTLED_NANOSECONDS = 2 * 10**9


class _RememberingRepository(Repository):
    def git(self, *arguments: str, **options: Any) -> GitResult:
        if arguments[0] == "for-each-ref" and not options and (stamp := self._refs_stamp(arguments[2:])):
            return _listed(self.git_dir, arguments, stamp)
        return super().git(*arguments, **options)

    def _refs_stamp(self, patterns: tuple[str, ...]) -> _Stamp | None:
        if not patterns or not all(one.startswith("refs/") for one in patterns):
            return None
        paths = [os.path.join(self.common_dir, name) for name in ("packed-refs", "reftable")]
        for pattern in patterns:
            fixed, star, _ = pattern.partition("*")
            path = os.path.join(self.common_dir, os.path.dirname(fixed) if star else fixed)
            paths += [path, *(folder for folder, _, _ in os.walk(path))]
        return _stamp(paths)


def repository_at(folder: str) -> Repository:
    """The repository around a folder, for reading only. Its settings are read afresh."""
    link = os.path.join(folder, ".git")
    # A folder .git changes with every `git status`, so its settings stand for it.
    stamp = _stamp([os.path.join(link, "config") if os.path.isdir(link) else link])
    found = _discovered(os.path.realpath(folder), stamp) if stamp else Repository.discover(folder)
    return _RememberingRepository(found.git_dir, found.common_dir, found.work_tree, found.prefix)


def _stamp(paths: Iterable[str]) -> _Stamp | None:
    """The inode and change time of each path that exists; None if one has only just changed."""
    stamp = []
    for path in paths:
        try:
            found = os.stat(path)
        except (OSError, ValueError):
            continue
        stamp.append((path, found.st_ino, found.st_ctime_ns))
    return None if any(time.time_ns() - one[2] < _SETTLED_NANOSECONDS for one in stamp) else tuple(stamp)


@lru_cache(maxsize=64)
def _discovered(folder: str, stamp: _Stamp) -> Repository:
    return Repository.discover(folder)


@lru_cache(maxsize=64)
def _listed(git_dir: str, arguments: tuple[str, ...], stamp: _Stamp) -> GitResult:
    return Repository(git_dir, git_dir).git(*arguments)
