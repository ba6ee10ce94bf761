"""What background work has to tell the user, kept until their next command."""

import os
import time
from contextlib import suppress

from git_kyb.git.repository import Repository
from git_kyb.memory.sync_notices import MAILBOX
from git_kyb.text.secrets import redact
from git_kyb.text.times import iso

_LAST_FAILURE = "last-failure"
_MOST_KEPT = 20


def post(repository: Repository, *notices: str) -> None:
    kept = dict.fromkeys([*filter(None, repository.read_state(MAILBOX).split("\0")), *map(redact, notices)])
    if notices:
        _keep(repository, MAILBOX, "\0".join(list(kept)[-_MOST_KEPT:]))


def collect(repository: Repository) -> list[str]:
    notices = repository.read_state(MAILBOX).split("\0")
    with suppress(OSError):
        os.unlink(repository.state_path(MAILBOX))
    return [notice for notice in notices if notice]


def note_failure(repository: Repository, text: str | None) -> None:
    """Record a background failure, which `status` shows until a sync succeeds. None clears it."""
    _keep(repository, _LAST_FAILURE, text and f"{iso(int(time.time()))} {redact(text)}")


def last_failure(repository: Repository) -> str | None:
    return repository.read_state(_LAST_FAILURE) or None


def forget(repository: Repository, word: str) -> None:
    """Drop the notices and the recorded failure that mention `word`."""
    post(repository, *(notice for notice in collect(repository) if word not in notice))
    if word in (last_failure(repository) or ""):
        note_failure(repository, None)


def _keep(repository: Repository, name: str, text: str | None) -> None:
    # A worker may outlive its clone, and must not make the folder again.
    if os.path.isdir(repository.common_dir):
        with suppress(OSError):
            repository.write_state(name, text)
