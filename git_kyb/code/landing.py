"""Whether a branch's work has reached the default branch or HEAD, by a merge, a squash or a rebase.

Only the work's commits or its lines count as evidence. A likeness of words, files or names does not.
"""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from git_kyb.code import branch_work
from git_kyb.code.branch_work import Patch, Work, marks_in
from git_kyb.code.branches import Branches
from git_kyb.code.commits import OFFLINE, CodeCommit, full_ids, read_commits
from git_kyb.git.objects_plumbing import lines
from git_kyb.git.repository import Repository

# `landed` is in the default branch for good, and so is `known`, though only a clone that had the branch can
# tell. `settled` holds for these tips only: the work is in HEAD, or the clone is too shallow to tell.
# `deleted` is pending, on a branch that this clone once had.
Fate: TypeAlias = Literal["landed", "known", "settled", "pending", "deleted"]
# For one branch, the patches of this many commits are read at each end of the history since the write.
_PATCHES = 40
# The share of the sampled lines that must have arrived. A review or a conflict may have altered the rest.
_MORE_THAN = 2 / 3


def fates_of(repository: Repository, branches: Branches, works: Collection[Work]) -> dict[Work, Fate]:
    """Judge all the works together. Git is started a few times, and thrice more for each unmerged branch."""
    return {work: one.fate for work, one in _Landing(repository, branches, works).outcomes().items()}


def known_landings(repository: Repository, branches: Branches, works: Collection[Work]) -> dict[Work, str]:
    """The commit by which each work has landed, where its description alone does not show that."""
    outcomes = _Landing(repository, branches, works).outcomes()
    return {work: one.commit for work, one in outcomes.items() if one.fate == "known"}


class _Outcome(NamedTuple):
    fate: Fate
    commit: str = ""


class _Commit:
    """A commit that may have brought some work."""

    def __init__(self, commit: CodeCommit) -> None:
        self.commit = commit
        self.paths: list[str] = []
        self.diff = ""

    @cached_property
    def people(self) -> set[str]:
        return {*branch_work.person_marks(f"{self.commit.author}\n{self.commit.message}")}

    @cached_property
    def subjects(self) -> set[str]:
        return {branch_work.subject_mark(line) for line in self.commit.message.split("\n")}

    @cached_property
    def path_marks(self) -> set[str]:
        return set(map(branch_work.path_mark, self.paths))

    @cached_property
    def patch(self) -> Patch:
        return Patch.of(self.diff)


class _Landing:
    def __init__(self, repository: Repository, branches: Branches, works: Collection[Work]) -> None:
        self._repository = repository
        self._branches = branches
        self._works = works
        self._ids = full_ids(
            repository, {one for work in works for one in (work.since, work.head, work.base)}
        )
        self._shallow = repository.shallow_commits()
        for work in works:
            # This clone is behind the writer's, or the default branch was rewritten since.
            if work.since not in self._ids and work.time.isdecimal() and not self._shallow:
                before = (
                    "rev-list",
                    "-1",
                    "--first-parent",
                    f"--min-age={work.time}",
                    branches.default_tips[0],
                )
                if start := repository.git(*before, check=False).text:
                    self._ids[work.since] = start
        starts = sorted({self._ids[work.since] for work in works if work.since in self._ids})
        tips = [*branches.default_tips, *filter(None, [branches.head])]
        history: list[CodeCommit] = []
        if starts:
            oldest = repository.git("merge-base", "--octopus", *starts, check=False).text.split()
            history = read_commits(repository, [*tips, *starts, *(f"^{one}" for one in oldest)])
        self._commits = {commit.id: _Commit(commit) for commit in history}
        self._in_default = self._reached(branches.default_tips)
        self._in_either = self._reached(tips)
        self._main_line = self._reached(branches.default_tips, parents=1)
        self._after: dict[str, list[_Commit]] = {}
        self._described: dict[tuple[str, str, str], Work] = {}

    def outcomes(self) -> dict[Work, _Outcome]:
        found = {work: outcome for work in self._works if (outcome := self._by_commits(work))}
        forms = {work: self._forms(work) for work in self._works if work not in found}
        self._read_changes(forms)
        return found | {work: self._by_content(work, own) for work, own in forms.items()}

    def _reached(self, tips: Iterable[str], parents: int | None = None) -> set[str]:
        reached, waiting = set(), list(tips)
        while waiting:
            if (one := waiting.pop()) not in reached and one in self._commits:
                reached.add(one)
                waiting += self._commits[one].commit.parents[:parents]
        return reached

    def _since(self, work: Work) -> list[_Commit]:
        """The commits that HEAD and the default branch have gained since the write, newest first."""
        if work.since not in self._after:
            new = self._in_either - self._reached([self._ids[work.since]])
            self._after[work.since] = [one for name, one in self._commits.items() if name in new]
        return self._after[work.since]

    def _by_commits(self, work: Work) -> _Outcome | None:
        """The outcome where it shows without reading a patch."""
        if work.branch in (self._branches.current, self._branches.default):
            return _Outcome("settled")
        if work.since not in self._ids:
            return _Outcome("settled" if self._shallow else "pending")
        since, head = self._since(work), self._ids.get(work.head)
        name = re.escape(work.branch)
        naming = re.compile(rf"Merge.*(branch '(origin/)?{name}'|from [^/ ]+/{name}$|d in {name} )")
        # Branches' names are used again, so a merge must also bring a commit of the writer's.
        shown = [
            one
            for one in since
            if one.commit.id == head or (naming.match(one.commit.subject) and self._brings_own(one, work))
        ]
        tips = self._tips(work)
        known = [one for one in since if one.commit.id in tips and self._is_own_tip(one, work)]
        proofs: tuple[tuple[Fate, list[_Commit]], ...] = (("landed", shown), ("known", known))
        for fate, commits in proofs:
            if landed := [one.commit.id for one in commits if one.commit.id in self._in_default]:
                return _Outcome(fate, landed[-1])
        is_cut_off = any(one.commit.id in self._shallow for one in since)
        return _Outcome("settled") if shown or known or is_cut_off else None

    def _brings_own(self, merge: _Commit, work: Work) -> bool:
        parents = merge.commit.parents
        brought = self._reached([merge.commit.id]) - self._reached(parents[:1])
        own = brought - {merge.commit.id} if parents[1:] else brought
        return any(self._commits[one].people & marks_in(work.by) for one in own)

    def _is_own_tip(self, tip: _Commit, work: Work) -> bool:
        """Whether the branch's tip is the work, and not a commit that the branch was only moved to."""
        if tip.commit.id == self._ids.get(work.base):
            return False
        if tip.commit.id in self._main_line:
            return bool(tip.people & marks_in(work.by)) and tip.commit.id in self._branches.made_on(
                work.branch
            )
        own = self._reached([tip.commit.id]) - self._reached(self._reached([tip.commit.id]) & self._main_line)
        return any(self._commits[one].people & marks_in(work.by) for one in own)

    def _tips(self, work: Work) -> list[str]:
        """Where the branch stands, or else where it last stood in this clone."""
        if tips := self._branches.tips(work.branch):
            return tips
        return list(filter(None, [self._branches.left_at.get(work.branch)]))

    def _forms(self, work: Work) -> list[Work]:
        """The work as it was at the write, and as it is at each tip of its branch."""
        forms, base = [work], self._ids.get(work.base)
        bases = [*self._branches.default_tips, *filter(None, [base])]
        for tip in self._tips(work) if self._since(work) else ():
            asked = (tip, work.base, work.by)
            if asked not in self._described and tip not in self._in_default:
                own = read_commits(self._repository, [tip, *(f"^{one}" for one in bases)])
                # Someone else's branch may have the same name.
                if any(_Commit(one).people & marks_in(work.by) for one in own):
                    self._described[asked] = branch_work.with_changes(self._repository, work, tip, bases)
            if later := self._described.get(asked):
                forms.append(later)
        return forms

    def _read_changes(self, forms: Mapping[Work, Sequence[Work]]) -> None:
        """Read the paths of the commits in question, and then the patches of those that may be the work."""
        every = {one.commit.id for work in forms for one in self._since(work)}
        for commit, text in self._diffs(every, "--name-only", "--no-renames").items():
            self._commits[commit].paths = list(filter(None, text.split("\n")))
        wanted: set[str] = set()
        for work, own in forms.items():
            paths = {path for form in own for path in branch_work.paths_of(form)}
            likely = [one.commit.id for one in self._since(work) if one.path_marks & paths]
            wanted.update(likely[:_PATCHES], likely[-_PATCHES:])
        for commit, text in self._diffs(wanted, "-p", *branch_work.PATCH_OPTIONS).items():
            self._commits[commit].diff = text

    def _diffs(self, commits: Collection[str], *options: str) -> dict[str, str]:
        if not commits:
            return {}
        command = (*branch_work.PATCH_CONFIG, "diff-tree", "--stdin", "-r", "--format=%x00%H", *options)
        done = self._repository.git(*command, stdin=lines(sorted(commits)), check=False, environment=OFFLINE)
        parts = (part.partition("\n") for part in os.fsdecode(b"\n" + done.output).split("\n\0")[1:])
        return {commit: text for commit, _, text in parts if commit in commits}

    def _by_content(self, work: Work, forms: Sequence[Work]) -> _Outcome:
        since = self._since(work)
        in_default = [one for one in since if one.commit.id in self._in_default]
        for form in forms:
            if proof := _completing(in_default, form):
                return _Outcome("landed" if form is work else "known", proof.commit.id)
        if any(_completing(since, form) for form in forms):
            return _Outcome("settled")
        is_gone = not self._branches.tips(work.branch) and (self._tips(work) or work.head in self._ids)
        return _Outcome("deleted" if is_gone else "pending")


def _completing(commits: Sequence[_Commit], work: Work) -> _Commit | None:
    """The commit with which the history has the work: its lines, those of its last commit among them."""
    remade = next((one for one in reversed(commits) if _is_remake(one, work)), None)
    whole = _having_most(commits, marks_in(work.lines or work.traces), by_traces=not work.lines)
    if not work.last:
        return whole or remade
    last = _having_most(commits, marks_in(work.last), by_traces=False) or remade
    return min(whole, last, key=commits.index) if whole and last else None


def _having_most(commits: Sequence[_Commit], wanted: set[str], *, by_traces: bool) -> _Commit | None:
    """The first commit by which most of these changes have been made."""
    found: set[str] = set()
    for one in reversed(commits):
        if one.diff:
            found |= wanted & (one.patch.traces if by_traces else one.patch.lines).keys()
            if len(found) > len(wanted) * _MORE_THAN:
                return one
    return None


def _is_remake(commit: _Commit, work: Work) -> bool:
    """Whether this is the work's last commit after an amend: the same writer, subject and lines changed."""
    if not (work.subject and work.subject in commit.subjects and commit.people & marks_in(work.by)):
        return False
    traces = marks_in(work.traces)
    return len(traces & commit.patch.traces.keys()) * 2 >= len(traces) if traces else not commit.paths
