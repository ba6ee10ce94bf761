"""Briefing a conversation once, though several of our hooks fire for it.

A hook may stand in the project's settings and in the user's, and some agents run each other's.
The first to fire owns the conversation, and the others keep silent.
"""

import os
import time
from contextlib import suppress

from git_kyb.entry.keys import digest
from git_kyb.git.repository import Repository

_FOLDER = "sessions"
# A conversation that is resumed sooner than this has a brief that is still good.
_FRESH_SECONDS = 3600
_KEPT_SECONDS = 30 * 86400


def is_due(repository: Repository, session: str, hook: str, *, recurs: bool) -> bool:
    """Whether this hook should brief the conversation; in doubt, it should.

    `recurs` says that the event comes again and again, as compaction does.
    """
    if not session:
        return True
    folder = repository.state_path(_FOLDER)
    path = os.path.join(folder, digest(ascii(session), 32))
    with suppress(OSError):
        repository.make_folder(folder)
        try:
            # Making a link is atomic, and its target records which hook came first.
            os.symlink(hook, path)
        except FileExistsError:
            if os.readlink(path) != hook or not (recurs or _age(path) > _FRESH_SECONDS):
                return False
            os.utime(path, follow_symlinks=False)
        else:
            for old in [one.path for one in os.scandir(folder) if _age(one.path) > _KEPT_SECONDS]:
                os.unlink(old)
    return True


def _age(path: str) -> float:
    return time.time() - os.lstat(path).st_mtime
