"""Reading a memory that has unsent writes as well as fetched ones, which no one commit holds yet.

The two sides are merged on the branch if that can be done unasked. Otherwise the same merge is made in
a temporary folder, and nothing in the repository changes.
"""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from git_kyb.git.objects_plumbing import PlumbingObjects
from git_kyb.git.repository import Repository
from git_kyb.store import binding
from git_kyb.store.commit_message import Audit, compose
from git_kyb.store.store import Store
from git_kyb.store.sync.merge_fetched import MERGE, MergeOutcome, take_in_fetched
from git_kyb.store.sync.merge_trees import merge_commits


def merge_unasked(store: Store, before_write: Callable[[str], None]) -> MergeOutcome:
    """Merge what was fetched into the branch. Does nothing, or raises, where that takes a person."""
    # Signing may ask for a passphrase, and a merge with the wrong remote's memory cannot be taken back.
    is_signed = store.repository.config.flag("commit.gpgSign")
    if is_signed or store.position.is_repointed or store.checked_out_at():
        return MergeOutcome()
    if not binding.was_never_bound(store):
        binding.verify(store)
    with store.writing(waits=False):
        before_write(store.lock_file)
        return take_in_fetched(store)


@contextmanager
def merged_aside(store: Store) -> Iterator[tuple[Store, str]]:
    """A merge of the branch and the fetched tip, and a store that can read it until the block ends."""
    ours, theirs = store.position.local or "", store.position.fetched or ""
    with tempfile.TemporaryDirectory(prefix="git-kyb-") as folder:
        os.mkdir(f"{folder}/pack")
        repository = _Overlay(store.repository, folder)
        aside = Store(repository, store.branch)
        aside.objects = PlumbingObjects(repository)
        merged = merge_commits(aside, ours, theirs)
        # The commit depends on its parents alone, so a version that one answer names holds in the next.
        date = f"@{max(map(repository.commit_time, (ours, theirs)))} +0000"
        author = {"NAME": "git kyb", "EMAIL": "merge@kyb.invalid", "DATE": date}
        commit = repository.git(
            *("commit-tree", "--no-gpg-sign", "-p", ours, "-p", theirs, merged.tree),
            stdin=compose(Audit(MERGE), sorted([*merged.clashes, *merged.overruled])).encode(),
            environment={
                f"GIT_{who}_{part}": author[part] for who in ("AUTHOR", "COMMITTER") for part in author
            },
        )
        yield aside, commit.text


class _Overlay(Repository):
    """A repository whose new objects and scratch files go to another folder."""

    def __init__(self, real: Repository, folder: str) -> None:
        super().__init__(real.git_dir, real.common_dir, real.work_tree, real.prefix)
        self._folder = folder
        # In quotes, since a colon would part two folders.
        objects = f"{real.common_dir}/objects".replace("\\", "\\\\").replace('"', '\\"')
        self.variables = {"GIT_OBJECT_DIRECTORY": folder, "GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{objects}"'}

    def state_path(self, *names: str) -> str:
        return super().state_path(*names) if names else self._folder
