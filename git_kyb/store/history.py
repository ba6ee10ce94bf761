"""Walking the memory branch, with plumbing whose output no user setting can change."""

import os
from typing import NamedTuple

from git_kyb.git.objects_partial import OFFLINE
from git_kyb.git.objects_plumbing import lines
from git_kyb.git.repository import Repository
from git_kyb.store.commit_message import Audit, read_audit

_DIFF = ("diff-tree", "-r", "-z", "--raw", "--no-renames", "--no-abbrev")


class Commit(NamedTuple):
    id: str
    parents: list[str]
    time: int
    author: str
    audit: Audit
    # The blob now at each path that differs from any parent; None where there is no file.
    changes: dict[str, str | None]


def walk(repository: Repository, tip: str, *known: str | None) -> list[Commit]:
    """The commits that `tip` has and `known` lacks, parents first."""
    listing = repository.git(
        *("rev-list", "--topo-order", "--reverse", "--encoding=UTF-8", "--ignore-missing"),
        "--format=%x00%H%x00%P%x00%at%x00%an <%ae>%x00%B%x00",
        *(tip, *(f"^{commit}" for commit in known if commit), "--"),
    )
    parts = listing.output.decode(errors="replace").split("\0")
    commits = {}
    for start in range(1, len(parts), 6):
        commit_id, parents, time, author, message = parts[start : start + 5]
        seconds = min(int(time), 2**40) if time.isdigit() else 0
        commits[commit_id] = Commit(commit_id, parents.split(), seconds, author, read_audit(message), {})
    if commits:
        diffs = repository.git(*_DIFF, "--stdin", "-m", "--root", stdin=lines(list(commits)))
        tokens = iter(diffs.output.split(b"\0")[:-1])
        changes: dict[str, str | None] = {}
        for token in tokens:
            if token.startswith(b":"):
                changes[os.fsdecode(next(tokens))] = _new_blob(token)
            else:
                changes = commits[token.decode()].changes
    return list(commits.values())


def paths_here(repository: Repository, old: str | None, new: str) -> list[str] | None:
    """The paths that differ between two commits, with no fetch; None if a partial clone lacks the trees."""
    command = ("diff-tree", "-r", "--no-renames", old) if old else ("ls-tree", "-r", "--full-tree")
    listing = repository.git(*command, "-z", "--name-only", new, check=False, environment=OFFLINE)
    return [*map(os.fsdecode, listing.output.split(b"\0")[:-1])] if listing.ok else None


def changed_files(repository: Repository, old: str, new: str) -> dict[str, str | None]:
    tokens = repository.git(*_DIFF, old, new).output.split(b"\0")[:-1]
    return {os.fsdecode(path): _new_blob(row) for row, path in zip(tokens[::2], tokens[1::2], strict=True)}


def files_in(repository: Repository, commit: str, *paths: str) -> dict[str, str]:
    """The blob of each file in a commit, or of those at `paths`."""
    listing = repository.git(
        "--literal-pathspecs", "ls-tree", "-r", "-z", "--full-tree", commit, "--", *paths
    )
    rows = (row.split(b"\t", 1) for row in listing.output.split(b"\0")[:-1])
    return {os.fsdecode(path): row.split()[2].decode() for row, path in rows if row.startswith(b"100")}


def _new_blob(row: bytes) -> str | None:
    _, mode, _, blob, _ = row.split()
    return blob.decode() if mode.startswith(b"100") else None
