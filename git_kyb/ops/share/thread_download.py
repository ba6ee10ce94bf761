"""Downloading threads, which `index` and `sync` do for a person."""

import math

from git_kyb.errors import InvalidInput, KybError
from git_kyb.memory.memory import Memory, require_person
from git_kyb.read.source_choice import why_no_sources
from git_kyb.sources.threads.local_copy import is_switched_on

# Somebody who syncs is waiting for the memory, so long work is left to `index`.
_REQUESTS_OF_A_SYNC, _SECONDS_OF_A_SYNC = 60, 1.0


def download_new_threads(memory: Memory, most_requests: float = math.inf) -> bool:
    """False if they are not wanted. A failure is only a notice, since the caller has other work."""
    if not is_switched_on(memory.repository) or memory.agent or memory.guest or why_no_sources(memory):
        return False
    try:
        _download(memory, most_requests=most_requests)
    except KybError as error:
        memory.notice(f"the threads are not up to date: {error.message}; {error.hint}")
    return True


def download_briefly(memory: Memory) -> None:
    """What is new is indexed too, since hooks do not wait for that."""
    if download_new_threads(memory, _REQUESTS_OF_A_SYNC) and (tip := memory.repository.commit_id("HEAD")):
        from git_kyb.sources.background import finish_in_background
        from git_kyb.sources.views import view_of

        if not view_of(memory.sources, tip, seconds=_SECONDS_OF_A_SYNC).is_complete:
            finish_in_background(memory.repository, tip)


def download_threads(memory: Memory) -> None:
    require_person(memory, "download threads")
    if obstacle := why_no_sources(memory):
        raise InvalidInput(f"threads would not be searched: {obstacle}", "run: git config kyb.sources true")
    _download(memory, is_asked_for=True)


def _download(memory: Memory, *, is_asked_for: bool = False, most_requests: float = math.inf) -> None:
    from git_kyb.sources.threads.download import download

    memory.close_indexes()
    download(memory.repository, memory.progress, is_asked_for=is_asked_for, most_requests=most_requests)
