"""Removing the objects of abandoned commits from disk, and no others.

`git gc --prune=now` would do it, but would also take every dropped stash and commit of the user's.
"""

import glob
import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress

from git_kyb.entry.keys import digest
from git_kyb.git.objects_plumbing import PlumbingObjects, lines
from git_kyb.git.refs import logged_values, read_refs, set_ref
from git_kyb.git.repository import Repository
from git_kyb.store.backups import TAKEN_BACK_REFS, backups
from git_kyb.store.layout import entry_path, key_at
from git_kyb.store.store import Store
from git_kyb.store.sync.merge_trees import SCRATCH
from git_kyb.store.written import written_tips


class Traces:
    """Where a store's past holds an entry, apart from its present history."""

    def __init__(self, store: Store, key: str, kept: Sequence[str]) -> None:
        """`kept` are the commits that stay: the branch's tip and what is published."""
        self._repository = repository = store.repository
        self._key, self._kept = key, kept
        logs = [*read_refs(repository, store.ref, f"refs/remotes/**/{store.branch}")]
        # In a store's own repository HEAD names the branch, and git logs each move twice.
        logs += (
            ["HEAD"] if repository.git("symbolic-ref", "-q", "HEAD", check=False).text == store.ref else []
        )
        self._logs = [ref for ref in logs if repository.git("reflog", "exists", ref, check=False).ok]
        self._abandoned = {commit for ref in self._logs for commit in logged_values(repository, ref)}
        refs = backups(repository) | backups(repository, TAKEN_BACK_REFS) | written_tips(repository)
        self.backups = {name: commit for name, commit in refs.items() if self._holds_key([commit])}

    def exist(self) -> bool:
        return bool(
            self.backups
            or self._holds_key(self._abandoned)
            or self._leftovers(_reachable(self._repository))[0]
        )

    def erase(self, *abandoned: str) -> list[str]:
        """Erase the abandoned history from disk, and return the places that still hold a copy of the
        entry.
        """
        repository = self._repository
        commits = {*abandoned, *self._abandoned, *self.backups.values()}
        suspects = _objects(repository, "--stdin", stdin=self._range(commits))
        for name in self.backups:
            set_ref(repository, name, None)
        for ref in self._logs:
            repository.git("reflog", "expire", "--expire-unreachable=now", "--expire=never", "--rewrite", ref)
        reachable = _reachable(self._repository)
        _erase(repository, (suspects - reachable).union(*self._leftovers(reachable)))
        _remove(glob.escape(repository.state_path(SCRATCH)) + "*")
        copies = [commit for commit in suspects & reachable & commits if self._holds_key([commit])]
        if not copies:
            return []
        contains = (f"--contains={commit}" for commit in copies)
        holders = repository.git("for-each-ref", "--format=%(refname)", *contains).text.split()
        return holders or ["the reflog of another ref"]

    def _range(self, commits: Iterable[str]) -> list[str]:
        return [*commits, *(f"^{commit}" for commit in self._kept)]

    def _holds_key(self, commits: Iterable[str]) -> bool:
        git = self._repository.git
        beyond = git("rev-list", "--stdin", stdin=lines(self._range(commits))).output
        paths = git(
            "diff-tree", "--stdin", "-r", "-m", "-z", "--root", "--name-only", "--no-commit-id", stdin=beyond
        )
        return any(key_at(path) == self._key for path in paths.text.split("\0"))

    def _leftovers(self, reachable: set[str]) -> tuple[set[str], set[str]]:
        """The unreachable objects left by dry runs and failed writes: the entry's files, and memory
        commits.
        """
        listing = self._repository.git("cat-file", "--batch-all-objects", "--batch-check", "--unordered")
        rows = (row.split()[:2] for row in listing.text.splitlines())
        strays = {name: kind for name, kind in rows if kind in ("tree", "commit") and name not in reachable}
        reader = PlumbingObjects(self._repository)
        files, commits = set(), set()
        for (name, kind), content in zip(strays.items(), reader.read_named([*strays]), strict=True):
            if kind == "commit" and b"\nKyb-Op: " in (content or b""):
                commits.add(name)
            elif kind == "tree" and f" {self._key}.md\0".encode() in (content or b""):
                tree = reader.read_tree(name)
                blob = tree[f"{self._key}.md"].id if f"{self._key}.md" in tree else ""
                # A folder of the user's may have a file of that name too.
                is_shard = len({digest(other.removesuffix(".md"), 2) for other in tree}) == 1
                if blob and is_shard and (reader.read_named([blob])[0] or b"").startswith(b"---\ntitle:"):
                    files |= {name, blob} - reachable
        return files, commits


def purge_steps(store: Store, keys: Sequence[str]) -> list[str]:
    """What a team must do to erase entries that were sent."""
    remote = store.remote.label if store.remote else "REMOTE"
    paths = " ".join(f"--path {entry_path(key)}" for key in keys)
    scrubs = "; ".join(f"git kyb scrub {store.repository.scope}/{key}" for key in keys)
    return [
        "1. If it is a secret, revoke it now: others may have fetched it.",
        f"2. Make a fresh clone of {remote}: git clone --single-branch --branch {store.branch} URL",
        f"3. In it: git filter-repo --refs {store.branch} --invert-paths {paths}",
        f"4. In it: git push --force origin {store.branch}",
        f"5. In every clone, this one too: {store.repository.sync_command('adopt')}; {scrubs}",
        "6. Delete any refs/kyb/* and refs/notes/kyb on the remote, and ask the host to drop its copies.",
    ]


def erase_past(repository: Repository, ref: str) -> None:
    """Remove the earlier states of a derived ref."""
    logged = repository.git("rev-list", "--walk-reflogs", ref, "--", check=False).text.split()
    if logged:
        suspects = _objects(repository, "--stdin", stdin=logged)
        repository.git("reflog", "expire", "--expire=now", ref)
        _erase(repository, suspects - _reachable(repository))


def _erase(repository: Repository, unwanted: set[str]) -> None:
    folder = os.path.join(repository.common_dir, "objects")
    if unwanted:
        # Git's caches would go on naming what is gone. It makes them again when it next tidies up.
        for cache in ("info/commit-graph*", "info/packs", "pack/multi-pack-index*"):
            _remove(os.path.join(glob.escape(folder), cache))
    for index in glob.glob(os.path.join(glob.escape(folder), "pack", "*.idx")) if unwanted else ():
        _repack_without(repository, index, unwanted)
    for object_id in unwanted:
        with suppress(FileNotFoundError):
            os.unlink(os.path.join(folder, object_id[:2], object_id[2:]))


def _reachable(repository: Repository) -> set[str]:
    # A full listing: with `--not`, git may name objects that older commits still use.
    return _objects(repository, "--all", "--reflog", "--indexed-objects")


def _objects(repository: Repository, *arguments: str, stdin: Sequence[str] = ()) -> set[str]:
    options = ("--objects", "--no-object-names", "--missing=allow-promisor")
    return {*repository.git("rev-list", *options, *arguments, stdin=lines(stdin)).text.split()}


def _repack_without(repository: Repository, index: str, unwanted: set[str]) -> None:
    with open(index, "rb") as file:
        algorithm = repository.config.get("extensions.objectFormat") or "sha1"
        listing = repository.git("show-index", f"--object-format={algorithm}", stdin=file.read())
    held = [row.split()[1] for row in listing.text.splitlines()]
    rest = [object_id for object_id in held if object_id not in unwanted]
    if len(rest) < len(held):
        if rest:
            target = os.path.join(os.path.dirname(index), "pack")
            made = repository.git_durably(
                "pack-objects", "--quiet", "--delta-base-offset", target, stdin=lines(rest)
            )
            # Without its mark, a partial clone would take the objects that it lacks for damage.
            for mark in ("promisor", "keep"):
                for name in made.text.split() if os.path.exists(index.removesuffix("idx") + mark) else ():
                    shutil.copyfile(index.removesuffix("idx") + mark, f"{target}-{name}.{mark}")
        os.unlink(index)
        _remove(glob.escape(index.removesuffix("idx")) + "*")


def _remove(pattern: str) -> None:
    for path in glob.glob(pattern):
        (shutil.rmtree if os.path.isdir(path) else os.unlink)(path)
