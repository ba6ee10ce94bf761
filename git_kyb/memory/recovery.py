"""Running work again after the index has turned out to be damaged or read-only."""

import sqlite3
from collections.abc import Callable
from typing import TypeVar

from git_kyb.errors import KybError
from git_kyb.index.database import IndexDamaged, cannot_write
from git_kyb.index.index import discard_words, index_folder
from git_kyb.memory.memory import Memory

Outcome = TypeVar("Outcome")
INDEX_ERRORS = (sqlite3.DatabaseError, IndexDamaged)


def with_sound_index(memory: Memory, work: Callable[[], Outcome]) -> Outcome:
    """Run `work`, and retry with a read-only or rebuilt index if the index is unwritable or damaged."""
    remedies = [_discard_vectors, _discard_words]
    read_only = False
    while True:
        try:
            with memory.in_use(read_only_index=read_only):
                return work()
        except INDEX_ERRORS as error:
            if cannot_write(error) and not read_only:
                read_only = True
            elif remedies:
                remedies.pop()(memory)
                memory.notice("the index was damaged and has been rebuilt")
            else:
                folder = memory.repository.state_path("index")
                raise KybError(
                    f"the index cannot be used: {error}",
                    f"delete {folder}; it is rebuilt from git",
                    code="index",
                ) from error
        except OSError as error:
            place = f" ({error.filename})" if error.filename else ""
            raise KybError(
                f"{error.strerror or error}{place}",
                "check the file permissions and the free disk space, then try again",
                code="io",
            ) from error


def _discard_words(memory: Memory) -> None:
    from git_kyb.sources.reverts.revert_index import discard_reverts
    from git_kyb.sources.source_index import discard_sources

    for store in memory.stores.values():
        discard_words(store)
    discard_sources(memory.repository)
    discard_reverts(memory.repository)


def _discard_vectors(memory: Memory) -> None:
    from git_kyb.index.meaning.vectors import discard_vectors
    from git_kyb.sources.source_index import sources_folder

    for store in memory.stores.values():
        discard_vectors(index_folder(store))
    discard_vectors(sources_folder(memory.repository))
