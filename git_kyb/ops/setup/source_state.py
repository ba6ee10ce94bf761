"""How much of the commits and documents is searchable, for `init`, `status` and `index`."""

import os
from contextlib import closing, suppress
from dataclasses import dataclass

from git_kyb.code.commits import OFFLINE
from git_kyb.git.repository import Repository
from git_kyb.index.docset import DocSet
from git_kyb.index.meaning.model_files import ModelUnavailable, chosen_model
from git_kyb.index.meaning.vectors import Vectors
from git_kyb.memory.memory import Memory
from git_kyb.read.source_choice import why_no_sources
from git_kyb.sources.background import finish_in_background
from git_kyb.sources.source_index import sources_folder
from git_kyb.sources.table import COMMENTS, COMMITS, DOCS, SOURCES, THREADS, source_reading
from git_kyb.sources.threads.local_copy import LocalCopy, is_switched_on
from git_kyb.sources.views import view_of
from git_kyb.text.times import iso

_SECONDS_TO_COUNT = 1.0


@dataclass
class ThreadsState:
    # As HOST/OWNER/NAME; None until the first download.
    project: str | None
    pull_requests: int
    issues: int
    # The descriptions and comments that can be searched.
    posts: int
    # When a download last came to its end, and whether none has been cut short since.
    downloaded: str | None
    complete: bool


@dataclass
class SourcesState:
    # The searchable commits, the tracked documents, and the sections and changelog items of those.
    commits: int = 0
    documents: int = 0
    sections: int = 0
    # How many of the commits, sections, comments and posts can be found by meaning.
    vectors: int = 0
    complete: bool = False
    # While it is not complete: how many commits have been read, and how many there are if that is known.
    commits_read: int = 0
    commits_in_all: int | None = None
    # None where kyb.threads is off.
    threads: ThreadsState | None = None
    # The comments and docstrings that explain something.
    comments: int = 0


def head_with_sources(memory: Memory) -> str | None:
    """The commit whose sources are searched today; None if there is none, or they are switched off."""
    return None if why_no_sources(memory) else memory.repository.commit_id("HEAD")


def sources_state(memory: Memory, seconds: float = 0) -> SourcesState | None:
    """With `seconds`, index for that long first. Without, an index that was never made stays so."""
    repository, tip = memory.repository, head_with_sources(memory)
    if tip is None:
        return None
    if not (seconds or os.path.isdir(sources_folder(repository))):
        return SourcesState(threads=_threads_state(repository, 0))
    index = memory.sources
    view = view_of(index, tip, seconds=seconds or _SECONDS_TO_COUNT / 4)
    commits, sections, comments, posts = (
        index.part(view, [name]).candidates for name in (COMMITS, DOCS, COMMENTS, THREADS)
    )
    paths = index.database.rows_for("SELECT path FROM files WHERE file IN (?)", list(view.files))
    documents = sum(source_reading(path) in (SOURCES[DOCS], None) for (path,) in paths)
    vectors = _embedded(memory, commits | sections | comments | posts)
    state = SourcesState(len(commits), documents, len(sections), vectors, view.is_complete)
    state.commits_read = view.mask.count(1) - len(sections | comments | posts)
    state.comments, state.threads = len(comments), _threads_state(repository, len(posts))
    if not view.is_complete:
        finish_in_background(repository, tip)
        count = ("rev-list", "--count", tip, "--")
        counted = repository.git(*count, check=False, environment=OFFLINE, timeout=_SECONDS_TO_COUNT)
        state.commits_in_all = int(counted.text) if counted.ok else None
    return state


def _threads_state(repository: Repository, posts: int) -> ThreadsState | None:
    if not is_switched_on(repository):
        return None
    with closing(LocalCopy(repository)) as copy:
        meta = copy.meta if copy else {}
        downloaded = iso(int(meta["checked"])) if "checked" in meta else None
        return ThreadsState(meta.get("project"), *copy.counts(), posts, downloaded, copy.is_complete)


def _embedded(memory: Memory, docs: DocSet) -> int:
    with suppress(ModelUnavailable):
        if choice := chosen_model(memory.repository):
            with closing(Vectors(memory.sources, choice.files().identity)) as vectors:
                return len(docs & (vectors.embedded() | vectors.left_out()))
    return 0
