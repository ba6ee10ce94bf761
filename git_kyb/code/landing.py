"""Whether a branch's work has reached the default branch or HEAD, by a merge, a squash or a rebase."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Literal, TypeAlias

from git_kyb.code import branch_work
from git_kyb.code.branch_work import Patch, Work, mark, marks_in
from git_kyb.code.branches import Branches
from git_kyb.code.commits import OFFLINE, CodeCommit, full_ids, read_commits
from git_kyb.git.objects_plumbing import lines
from git_kyb.git.repository import Repository

# `landed` is in the default branch for good. `settled` holds for these tips only: the work is in HEAD, or
# seems to have landed, or nothing can be told. `deleted` is pending, on a branch that this clone once had.
Fate: TypeAlias = Literal["landed", "settled", "pending", "deleted"]
# For one branch, the patches of this many commits are read at each end of the history since the write.
_PATCHES = 40


def fates_of(repository: Repository, branches: Branches, works: Collection[Work]) -> dict[Work, Fate]:
    """Judge all the works together. Git is started a few times, and thrice more for each unmerged branch."""
    return _Landing(repository, branches, works).fates()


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
    def places(self) -> set[str]:
        """The digests of its files and of their folders."""
        parts = [path.split("/") for path in self.paths]
        return {mark("/".join(own[: depth + 1])) for own in parts for depth in range(len(own))}

    @cached_property
    def patch(self) -> Patch:
        return Patch.of(self.diff)

    @cached_property
    def words(self) -> set[str]:
        changed = re.findall(r"(?m)^[+-].*", self.diff)
        return branch_work.word_marks(" ".join([self.commit.message, *self.paths, *changed]))


class _Landing:
    def __init__(self, repository: Repository, branches: Branches, works: Collection[Work]) -> None:
        self._repository = repository
        self._branches = branches
        self._works = works
        self._ids = full_ids(repository, {one for work in works for one in (work.since, work.head)})
        self._shallow = repository.shallow_commits()
        starts = sorted({self._ids[work.since] for work in works if work.since in self._ids})
        tips = [*branches.default_tips, *filter(None, [branches.head])]
        history: list[CodeCommit] = []
        if starts:
            oldest = repository.git("merge-base", "--octopus", *starts, check=False).text.split()
            history = read_commits(repository, [*tips, *starts, *(f"^{one}" for one in oldest)])
        self._commits = {commit.id: _Commit(commit) for commit in history}
        self._in_default = self._reached(branches.default_tips)
        self._in_either = self._reached(tips)
        self._after: dict[str, list[_Commit]] = {}
        self._described: dict[tuple[str, str], Work] = {}

    def fates(self) -> dict[Work, Fate]:
        fates = {work: fate for work in self._works if (fate := self._by_commits(work))}
        forms = {work: self._forms(work) for work in self._works if work not in fates}
        self._read_changes(forms)
        return fates | {work: self._by_content(work, own) for work, own in forms.items()}

    def _reached(self, tips: Iterable[str]) -> set[str]:
        reached, waiting = set(), list(tips)
        while waiting:
            if (one := waiting.pop()) not in reached and one in self._commits:
                reached.add(one)
                waiting += self._commits[one].commit.parents
        return reached

    def _since(self, work: Work) -> list[_Commit]:
        """The commits that HEAD and the default branch have gained since the write, newest first."""
        if work.since not in self._after:
            new = self._in_either - self._reached([self._ids[work.since]])
            self._after[work.since] = [one for name, one in self._commits.items() if name in new]
        return self._after[work.since]

    def _arrival(self, commits: Sequence[_Commit]) -> Fate | None:
        if any(one.commit.id in self._in_default for one in commits):
            return "landed"
        return "settled" if commits else None

    def _by_commits(self, work: Work) -> Fate | None:
        """The fate of a work where it shows without reading a patch."""
        if work.branch in (self._branches.current, self._branches.default):
            return "settled"
        if work.since not in self._ids:
            # A clone that is merely behind the writer's cannot have the work. Any other cannot tell.
            newest = max(self._branches.times[tip] for tip in self._branches.default_tips)
            is_behind = not self._shallow and work.time.isdecimal() and newest <= int(work.time)
            return "pending" if is_behind else "settled"
        since, tips, writer = self._since(work), self._tips(work), marks_in(work.by)
        merged = {parent for one in since for parent in one.commit.parents[1:]}
        name = re.escape(work.branch)
        naming = re.compile(rf"Merge.*(branch '(origin/)?{name}'|from [^/ ]+/{name}$|d in {name} )")
        proofs = [
            one
            for one in since
            if one.commit.id == self._ids.get(work.head)
            # A branch without work also stands on a new commit, once it is brought up to date.
            or (one.commit.id in tips and (one.commit.id in merged or one.people & writer))
            or naming.match(one.commit.subject)
        ]
        is_cut_off = any(one.commit.id in self._shallow for one in since)
        return self._arrival(proofs) or ("settled" if is_cut_off else None)

    def _tips(self, work: Work) -> list[str]:
        """Where the branch stands, or else where it last stood in this clone."""
        if tips := self._branches.tips(work.branch):
            return tips
        return list(filter(None, [self._branches.left_at.get(work.branch)]))

    def _forms(self, work: Work) -> list[Work]:
        """The work as it was at the write, and as it is at each tip of its branch."""
        forms = [work]
        for tip in self._tips(work) if self._since(work) else ():
            if (work.since, tip) not in self._described and tip not in self._in_default:
                self._described[work.since, tip] = branch_work.with_changes(self._repository, work, tip)
            if later := self._described.get((work.since, tip)):
                forms.append(later._replace(by=work.by, paths="", words=""))
        return forms

    def _read_changes(self, forms: Mapping[Work, Sequence[Work]]) -> None:
        """Read the paths of the commits in question, and then the patches of those that may be the work."""
        every = {one.commit.id for work in forms for one in self._since(work)}
        for commit, text in self._diffs(every, "--name-only", "--no-renames").items():
            self._commits[commit].paths = list(filter(None, text.split("\n")))
        wanted: set[str] = set()
        for work, own in forms.items():
            paths, writer = {path for form in own for path in branch_work.paths_of(form)}, marks_in(work.by)
            likely = [
                one.commit.id
                for one in self._since(work)
                if one.path_marks & paths or (work.words and one.people & writer)
            ]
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

    def _by_content(self, work: Work, forms: Sequence[Work]) -> Fate:
        since = self._since(work)
        in_default = [one for one in since if one.commit.id in self._in_default]
        if any(_holds(in_default, form) for form in forms):
            return "landed"
        if any(_holds(since, form) for form in forms):
            return "settled"
        is_alive = bool(self._branches.tips(work.branch))
        # A clone in which the branch was worked on has better evidence than a likeness.
        if not self._branches.has_had(work.branch) and any(
            _resembles(one, form, is_alive) for form in forms for one in since
        ):
            return "settled"
        return "deleted" if not is_alive and (self._tips(work) or work.head in self._ids) else "pending"


def _holds(commits: Sequence[_Commit], work: Work) -> bool:
    """Whether the commits add most of the work's lines, or one is its last commit made anew."""
    wanted, paths, writer = marks_in(work.lines), branch_work.paths_of(work), marks_in(work.by)
    found = {line for one in commits if one.diff for line in wanted if line in one.patch.lines}
    return len(found) * 2 > len(wanted) or any(
        (not paths or one.path_marks & paths) and one.people & writer and work.subject in one.subjects
        for one in (commits if work.subject else ())
    )


def _resembles(commit: _Commit, work: Work, is_alive: bool) -> bool:
    """Whether the writer's commit looks like the work in a later form, which this clone never saw.

    More is asked while the branch seems alive, though its ref may only not have been pruned.
    """
    if not commit.people & marks_in(work.by):
        return False
    traces = marks_in(work.traces)
    shared = traces & commit.patch.traces.keys()
    if is_alive:
        return len(shared) * 2 > len(traces)
    words = marks_in(work.words)
    return bool(shared or marks_in(work.paths) & commit.places or (words and words & commit.words))
