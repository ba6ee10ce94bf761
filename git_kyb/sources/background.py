"""Indexing the sources without a deadline. Run as a module, this is the process that does it unasked."""

import os
import sys
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Literal, TypeAlias

from git_kyb.git.locks import is_locked, locked
from git_kyb.git.repository import Repository
from git_kyb.import_path import module_command
from git_kyb.index.docset import DocSet
from git_kyb.index.meaning.model_files import chosen_model
from git_kyb.index.progress import KeepGoing, Progress, no_progress
from git_kyb.sources.reverts.revert_index import LOCK as REVERTS_LOCK
from git_kyb.sources.reverts.revert_index import RevertIndex
from git_kyb.sources.source_index import SourceIndex
from git_kyb.sources.table import SOURCES
from git_kyb.sources.views import LOCK, view_of
from git_kyb.sources.worth_a_vector import worth_a_vector

if TYPE_CHECKING:
    from git_kyb.index.meaning.model import Model

# `git kyb index` holds this while it makes the vectors itself, on all cores.
FOREGROUND_LOCK = "sources-index"
_VECTORS_LOCK = "sources-vectors"
_EMBEDDED_AT_ONCE = 200

Job: TypeAlias = Literal["reverts", "words", "vectors"]
_LOCKS = {"reverts": REVERTS_LOCK, "words": LOCK, "vectors": _VECTORS_LOCK}


def finish_in_background(repository: Repository, tip: str, job: Job = "words") -> bool:
    """See that some process is indexing that commit. False where none can, since nothing can be saved."""
    from git_kyb.git.detach import detach

    if not os.access(repository.state_path("index"), os.W_OK):
        return False
    if not is_locked(repository, _LOCKS[job]):
        places = [repository.git_dir, repository.common_dir, repository.work_tree or ""]
        with suppress(OSError):
            detach(module_command(__name__, job, tip, *places))
    return True


def make_vectors(
    index: SourceIndex,
    docs: DocSet,
    model: "Model",
    progress: Progress,
    keep_going: KeepGoing,
    *,
    threads: int,
) -> bool:
    """Give vectors to those of these documents that are worth one. False if it was stopped."""
    from git_kyb.index.meaning.vectors import Vectors, discard_vectors

    with closing(Vectors(index, model.identity)) as vectors:
        if not vectors.database.is_saved:
            return True
        discard_vectors(index.folder, keep=vectors.stem)
        embedded, chosen = vectors.embedded(), worth_a_vector(index, docs)
        missing = [doc for doc in chosen if doc not in embedded]
        label = "Indexing commits and documents by meaning"
        for start in range(0, len(missing), _EMBEDDED_AT_ONCE):
            progress(label, start, len(missing))
            part = missing[start : start + _EMBEDDED_AT_ONCE]
            if not vectors.embed_in_order(model, part, no_progress, keep_going, threads):
                return False
        if missing:
            progress(label, len(missing), len(missing))
        vectors.leave_out(docs - vectors.embedded())
        return True


def _work(repository: Repository, tip: str, job: str) -> None:
    if job == "reverts":
        with closing(RevertIndex(repository)) as reverts:
            reverts.at(tip)
        return
    with closing(SourceIndex(repository)) as index:
        if job == "words":
            view_of(index, tip)
        elif choice := chosen_model(repository):
            with locked(repository, _VECTORS_LOCK, patience=0):
                from git_kyb.index.meaning.model import load_model

                def keep_going() -> bool:
                    return os.path.isdir(index.folder) and not is_locked(repository, FOREGROUND_LOCK)

                docs = index.part(view_of(index, tip), list(SOURCES)).candidates
                make_vectors(index, docs, load_model(choice), no_progress, keep_going, threads=1)


if __name__ == "__main__":
    os.nice(10)
    job, commit, git_dir, common_dir, work_tree = sys.argv[1:]
    _work(Repository(git_dir, common_dir, work_tree or None), commit, job)
