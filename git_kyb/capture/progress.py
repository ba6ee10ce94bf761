"""How far the hooks have read the code's history, and what of it has landed."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from git_kyb.code.commits import unreached
from git_kyb.code.default_branch import DefaultBranch
from git_kyb.git.refs import read_refs
from git_kyb.git.repository import Repository

SEEN = "captured"


class Tips(NamedTuple):
    # The tips of the local branches and of every worktree.
    local: list[str]
    # The tip of the remote's default branch.
    landed: str | None

    @property
    def all(self) -> list[str]:
        return [*self.local, *filter(None, [self.landed])]

    def not_landed(self, repository: Repository, commits: Iterable[str]) -> set[str]:
        """Those of `commits` that the remote's default branch lacks. All must exist in this clone."""
        wanted = set(commits)
        return wanted & unreached(repository, list(wanted), self.landed) if self.landed else wanted


def current_tips(repository: Repository, memory_ref: str, code_remote: str | None) -> Tips:
    refs = read_refs(repository, "refs/heads", *([f"refs/remotes/{code_remote}"] if code_remote else []))
    memory_tip = refs.get(memory_ref)
    rows = repository.git("worktree", "list", "--porcelain").text.splitlines()
    heads = {row.removeprefix("HEAD ") for row in rows if row.startswith("HEAD ") and row[5:].strip("0")}
    local = heads | {commit for name, commit in refs.items() if name.startswith("refs/heads/")}
    return Tips(sorted(local - {memory_tip}), DefaultBranch(repository, code_remote, refs).remote_tip())


def last_seen(repository: Repository) -> Tips | None:
    with suppress(ValueError, TypeError):
        seen = Tips(*json.loads(repository.read_state(SEEN)))
        if all(str.isalnum(commit) for commit in seen.all):
            return seen
    return None


def note_seen(repository: Repository, tips: Tips) -> None:
    repository.write_state(SEEN, json.dumps(tips))
