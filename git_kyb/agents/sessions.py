"""Briefing a conversation once, though several of our hooks fire for it.

A hook may stand in the project's settings and in the user's, and some agents run each other's.
The first to fire owns the conversation, and the others keep silent. After a pause the first to fire takes
it over, since the owner may have been uninstalled.
"""

import os
import time
from contextlib import suppress

from git_kyb.agents.conversations import remove_old
from git_kyb.entry.keys import digest
from git_kyb.errors import KybError
from git_kyb.git.locks import locked
from git_kyb.git.repository import Repository

_FOLDER = "sessions"
# A conversation that is resumed sooner than this has a brief that is still good.
_FRESH_SECONDS = 3600
_PATIENCE = 1.0


def is_due(repository: Repository, session: str, hook: str, *, recurs: bool) -> bool:
    """Whether this hook should brief the conversation; in doubt, it should.

    `recurs` says that the event comes again and again, as compaction does.
    """
    if not session:
        return True
    folder = repository.state_path(_FOLDER)
    path = os.path.join(folder, digest(ascii(session), 32))
    with suppress(OSError, KybError), locked(repository, _FOLDER, _PATIENCE):
        repository.make_folder(folder)
        if not os.path.lexists(path) or time.time() - os.lstat(path).st_mtime > _FRESH_SECONDS:
            with suppress(FileNotFoundError):
                os.unlink(path)
            # The link's target records which hook came first.
            os.symlink(hook, path)
            remove_old(folder)
        elif recurs and os.readlink(path) == hook:
            os.utime(path, follow_symlinks=False)
        else:
            return False
    return True
