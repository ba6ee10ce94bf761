"""The branches of the code as this clone knows them, read with one call of git."""

import os
import re
from copy import copy
from functools import cached_property
from itertools import pairwise

from git_kyb.code.default_branch import DefaultBranch
from git_kyb.git.repository import Repository
from git_kyb.store.remote import usual_remote

_LOCAL, _REMOTE = "refs/heads/", "refs/remotes/"
_MAKING = re.compile(r"commit|cherry-pick|revert|am:|[^:]*\((?:pick|reword|squash|fixup|continue)\):")
_FORMAT = "--format=%(HEAD)\t%(refname)\t%(objectname)\t%(symref)\t%(committerdate:unix)"


class Branches:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._remote = usual_remote(repository)
        listing = repository.git("for-each-ref", _FORMAT, _LOCAL, _REMOTE, check=False).text
        rows = [line.split("\t") for line in listing.split("\n") if line]
        refs = {ref: commit for _, ref, commit, _, _ in rows}
        self.times = {commit: int(time or 0) for _, _, commit, _, time in rows}
        self.current = next((ref.removeprefix(_LOCAL) for star, ref, *_ in rows if star == "*"), None)
        self._local = {ref.removeprefix(_LOCAL): refs[ref] for ref in refs if ref.startswith(_LOCAL)}
        self._pushed: dict[str, list[str]] = {}
        for ref in refs:
            if ref.startswith(_REMOTE):
                self._pushed.setdefault(ref.split("/", 3)[-1], []).append(refs[ref])
        default = DefaultBranch(repository, self._remote, refs)
        target = next((symref for _, ref, _, symref, _ in rows if ref == default.ref), "") or default.ref
        self.default = target.removeprefix(_LOCAL).removeprefix(f"{_REMOTE}{self._remote}/")
        # The remote's tip comes first. There is none if no default branch is known.
        tips = (default.remote_tip(), self._local.get(self.default))
        self.default_tips = list(dict.fromkeys(filter(None, tips)))

    @cached_property
    def head(self) -> str | None:
        return self._local[self.current] if self.current else self._repository.commit_id("HEAD")

    def seen_from(self, commit: str) -> "Branches":
        """The same branches for a reader who has only this commit, as HEAD and as the default branch."""
        view = copy(self)
        view.current, view.head, view.default_tips = None, commit, [commit]
        view.times = {**self.times, commit: self._repository.commit_time(commit)}
        return view

    def tips(self, branch: str) -> list[str]:
        """The last commits of the branches of this name, here and on the remotes."""
        return sorted(filter(None, {self._local.get(branch), *self._pushed.get(branch, ())}))

    def has_had(self, branch: str) -> bool:
        return branch in self._local or branch in self.left_at

    def is_pushed(self, branch: str) -> bool:
        return branch in self._pushed

    def is_shared(self, commit: str, branch: str) -> bool:
        """Whether a branch of another name stands on this commit."""
        return any(commit in self.tips(name) for name in {*self._local, *self._pushed} - {branch})

    def made_on(self, branch: str) -> set[str]:
        """The commits that this clone made on the branch, as against those that it only moved it to."""
        made, here = set(), False
        for commit, action in reversed(self._head_log):
            if moved := re.match(r"checkout: moving from \S+ to (\S+)", action):
                here = moved[1] == branch
            elif here and _MAKING.match(action):
                made.add(commit)
        # Another worktree has a log of HEAD of its own.
        for commit, action in self._log(_LOCAL + branch) if branch in self._local else ():
            if _MAKING.match(action) or ("(finish): " in action and not action.endswith(commit)):
                made.add(commit)
        return made

    @cached_property
    def left_at(self) -> dict[str, str]:
        """The commit at which each branch was last checked out, which HEAD's reflog keeps for a while."""
        pairs = reversed(list(pairwise(self._head_log)))
        moves = (
            (re.match(r"checkout: moving from (\S+) to ", action), left) for (_, action), (left, _) in pairs
        )
        return {moved[1]: left for moved, left in moves if moved}

    @cached_property
    def _head_log(self) -> list[tuple[str, str]]:
        return self._log("HEAD")

    def _log(self, ref: str) -> list[tuple[str, str]]:
        """A ref's reflog, newest first, as (commit, action)."""
        log = self._repository.git(
            "log", "-g", "--no-show-signature", "--format=%H %gs", ref, "--", check=False
        )
        return [row.partition(" ")[::2] for row in log.text.split("\n") if row]

    @cached_property
    def fetched_at(self) -> float:
        """When all of the remote's branches were last fetched or cloned; 0 if that is not known."""
        repository = self._repository
        if "refs/heads/*" not in (repository.config.get(f"remote.{self._remote}.fetch") or ""):
            return 0
        times = [0.0]
        for path, sign in (
            (f"{repository.git_dir}/FETCH_HEAD", f"branch '{self.default}' of"),
            (f"{repository.common_dir}/{_REMOTE}{self._remote}/HEAD", "ref:"),
        ):
            if os.access(path, os.R_OK):
                with open(path, encoding="utf-8", errors="replace") as file:
                    times += [os.path.getmtime(path)] if sign in file.read() else []
        return max(times)
