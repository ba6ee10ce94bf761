"""A path into another worktree of the repository asks about that worktree's code, branch and history."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from git_kyb.git.repository import Repository
from git_kyb.memory.memory import Memory


class NamedWorktree:
    """Finds the first other worktree that the paths given to it lead into."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._top: str | None = None

    def follow(self, value: Any) -> Any:
        """Take a path, a list of paths or an entry's fields, and return it as it reads from any worktree."""
        if isinstance(value, Mapping) and "anchors" in value:
            return {**value, "anchors": self.follow(value["anchors"])}
        if isinstance(value, list | tuple):
            return [self.follow(one) if isinstance(one, str) else one for one in value]
        repository = self._repository
        # The operation reports a text that cannot be a path.
        with suppress(ValueError, OSError):
            if isinstance(value, str) and (top := repository.other_worktree_of(value)):
                self._top = self._top or top
                return os.path.normpath(os.path.join(repository.work_tree or "/", repository.prefix, value))
        return value

    @contextmanager
    def entered(self, memory: Memory) -> Iterator[None]:
        """Point the memory at that worktree for the block, if there is one."""
        own = self._repository
        if self._top:
            memory.repository = Repository.discover(self._top)
            memory.repository.prefix = own.prefix
            memory.reload()
        try:
            yield
        finally:
            memory.repository = own
