"""Updating an index that is far behind. Run as a module, it does so in the background."""

import os
import sys
from contextlib import ExitStack, suppress

from git_kyb.errors import KybError
from git_kyb.git.locks import is_locked, locked
from git_kyb.git.objects_partial import OFFLINE
from git_kyb.git.repository import Repository
from git_kyb.index.index import IndexBehind
from git_kyb.memory.memory import Memory
from git_kyb.memory.recovery import with_sound_index

_LOCK = "catch-up"
_MOST_BEHIND = 200


def is_index_far_behind(memory: Memory) -> bool:
    """Open the index of each scope, unless that would take long."""
    try:
        for scope in memory.stores:
            memory.index(scope, _MOST_BEHIND)
    except IndexBehind:
        return True
    return False


def catch_up(memory: Memory, patience: float) -> None:
    """Open every index. Raises if another process is at it for longer than `patience`, so none pile up."""
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(memory.repository, _LOCK, patience))
        except KybError as error:
            # Where nothing can be written, the index is made in memory.
            if error.code != "read_only":
                raise
        for scope in memory.stores:
            memory.index(scope)


def catch_up_in_background(repository: Repository) -> None:
    from git_kyb.git.detach import detach
    from git_kyb.import_path import module_command

    if os.access(repository.common_dir, os.W_OK) and not is_locked(repository, _LOCK):
        with suppress(OSError):
            detach(module_command(__name__, repository.work_tree or repository.git_dir))


if __name__ == "__main__":
    os.environ.update(OFFLINE)
    opened = Memory.open(sys.argv[1])
    opened.is_reading = True
    with_sound_index(opened, lambda: catch_up(opened, 0))
