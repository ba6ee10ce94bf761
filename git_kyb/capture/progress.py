"""How far the hooks have read the code's history, and what of it has landed."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from git_kyb.capture.untracked_tip import untracked_tip
from git_kyb.code.commits import full_ids, unreached
from git_kyb.code.default_branch import DefaultBranch
from git_kyb.git.refs import read_refs
from git_kyb.git.repository import Repository

SEEN = "captured"
_PUSHED = "pushed-drafts"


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
    landed = DefaultBranch(repository, code_remote, refs).remote_tip()
    if code_remote and not landed:
        landed = untracked_tip(repository, code_remote)
    return Tips(sorted(local - {memory_tip}), landed)


def ever_pushed(repository: Repository, commits: Iterable[str], *, remember: bool) -> set[str]:
    """Those of `commits` that a remote's branch has, or had at an earlier call that remembered them."""
    present = {*full_ids(repository, commits).values()}
    before = {*repository.read_state(_PUSHED).split()}
    pushed = present - (unreached(repository, list(present - before), "--remotes") - before)
    if remember and pushed != before:
        repository.write_state(_PUSHED, "\n".join(sorted(pushed)))
    return pushed


def last_seen(repository: Repository) -> Tips | None:
    with suppress(ValueError, TypeError):
        seen = Tips(*json.loads(repository.read_state(SEEN)))
        if all(str.isalnum(commit) for commit in seen.all):
            return seen
    return None


def note_seen(repository: Repository, tips: Tips) -> None:
    repository.write_state(SEEN, json.dumps(tips))
