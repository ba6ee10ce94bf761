"""Erasing an entry for good, as far as it has not left this machine."""

import glob
import os
from dataclasses import dataclass

from git_kyb.errors import Conflict, Refused
from git_kyb.index.index import discard_words
from git_kyb.index.purge import purge_vectors
from git_kyb.ops.corpus import Corpus
from git_kyb.ops.memory import Memory
from git_kyb.ops.operation import operation
from git_kyb.ops.results import Result
from git_kyb.ops.show import Key
from git_kyb.store.erasure import erase_unreachable
from git_kyb.store.history import walk
from git_kyb.store.layout import entry_path, key_at
from git_kyb.store.locks import locked
from git_kyb.store.refs import read_refs, set_ref
from git_kyb.store.rewriting import BACKUP_REFS, published_tips, without_key
from git_kyb.store.store import Store


@dataclass
class Erased(Result):
    key: str
    scope: str
    version: str
    # How many unpublished versions were erased.
    erased: int
    # What is left to do, where earlier versions are published.
    steps: list[str]


@operation
def scrub(memory: Memory, key: Key) -> Erased:
    """Erase an entry from every commit that is not yet published, and from the index, reflog and disk.

    This cannot be undone. To withdraw what is merely wrong, use `git kyb retract`. For what is
    published already, it prints the steps to take.

    Example:
        git kyb scrub staging-login
    """
    scope, snapshot, last = Corpus(memory).locate(key, deleted=True)
    store, key = memory.stores[scope], last.key
    version_ids = {version.id for version in snapshot.history(key)}
    with locked(store.repository, "sync"), store.writing():
        old, published = store.local_tip(), published_tips(store)
        unpublished = {commit.id for commit in walk(store.repository, old, *published)} if old else set()
        steps = _steps(store, key) if version_ids - unpublished else []
        if old is None or not version_ids & unpublished:
            raise Refused(
                f"{key} is published, so it cannot be erased from here", "\n".join(steps), code="published"
            )
        new, erased = without_key(store, old, published, key)
        if not store.advance(old, new, "scrub"):
            raise Conflict(f"{store.branch} moved meanwhile, so nothing was erased", "run the command again")
        _erase_traces(memory, store, key, old, [new, *published])
    memory.close_indexes()
    discard_words(store)
    purge_vectors(memory.index(scope))
    return Erased(key, scope, new, erased, steps)


def _erase_traces(memory: Memory, store: Store, key: str, old: str, kept: list[str]) -> None:
    repository = store.repository
    abandoned = {
        old,
        *repository.git("rev-list", "--walk-reflogs", store.ref, "--", check=False).text.split(),
    }
    for name, commit in read_refs(repository, BACKUP_REFS).items():
        if any(key_at(path) == key for one in walk(repository, commit, *kept) for path in one.changes):
            set_ref(repository, name, None)
            abandoned.add(commit)
            memory.notice(f"the backup {name} held it too, and was deleted")
    repository.git("reflog", "expire", "--expire-unreachable=now", "--expire=never", "--rewrite", store.ref)
    if old in erase_unreachable(repository, sorted(abandoned), kept):
        holders = repository.git("for-each-ref", "--format=%(refname)", f"--contains={old}").text.split()
        memory.notice(
            f"a copy remains in {', '.join(holders) or 'the reflog of another ref'}; delete that,"
            " then run `git gc --prune=now`"
        )
    for draft in glob.glob(
        os.path.join(glob.escape(memory.repository.state_path("drafts")), f"{key}-????????.md")
    ):
        os.unlink(draft)


def _steps(store: Store, key: str) -> list[str]:
    remote = store.remote.name if store.remote else "REMOTE"
    return [
        "1. If it is a secret, revoke it now: others may have fetched it.",
        f"2. In a fresh clone: git filter-repo --refs {store.branch} --invert-paths --path {entry_path(key)}",
        f"3. From there: git push --force {remote} {store.branch}",
        "4. In every other clone: git kyb sync --adopt, then delete the backup ref that it names.",
        "5. Ask the host to drop its cached copies.",
    ]
