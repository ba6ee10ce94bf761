"""Which entries come with a change of the code, and which held before it."""

from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from git_kyb.code.branch_work import Work
from git_kyb.code.branches import Branches
from git_kyb.code.landing import fates_of
from git_kyb.entry.fields import ANY_BRANCH, WRITTEN_ON
from git_kyb.entry.model import Entry
from git_kyb.git.repository import Repository
from git_kyb.index.facets import ANCHOR_FACET
from git_kyb.memory.memory import REPO
from git_kyb.read.filters import Selection
from git_kyb.read.rows import Found, load
from git_kyb.relevance.question import Change


class ChangeEntries(NamedTuple):
    own: list[Found]
    earlier: list[Found]


def entries_of(selection: Selection, change: Change) -> ChangeEntries:
    """The entries that only another branch has brought are in neither list.

    A row's `pending` cannot tell this: it is about the reader's HEAD, which may be on either side.
    """
    repository, entries = selection.corpus.memory.repository, list(_about_code(selection))
    works = {work for found in entries for work in _works(found.entry)}
    in_range = {work for work in works if work.head and _is_among(work.head, change.commits)}
    awaited = in_range | (works - _arrived(repository, works, change.target))
    brought = in_range | _brought(repository, awaited - in_range, change)
    own, earlier = list[Found](), list[Found]()
    for found in entries:
        waits_for = _works(found.entry) & awaited
        if waits_for & brought or _is_linked_only_to(found, change.commits):
            own.append(found)
        elif not waits_for or _held_before(found, {work.branch for work in waits_for}):
            earlier.append(found)
    replaced = {key for found in own for key in found.entry.items("supersedes")}
    return ChangeEntries(
        own, [one for one in earlier if one.entry.standing != "superseded" or one.entry.key not in replaced]
    )


def _about_code(selection: Selection) -> Iterator[Found]:
    part = selection.parts[REPO]
    anchored, linked, on_branch = map(part.snapshot.with_facet, (ANCHOR_FACET, "commits", WRITTEN_ON))
    versions = part.snapshot.versions(list(part.candidates & (anchored | linked | on_branch))).values()
    return load(selection, [(REPO, one) for one in sorted(versions, key=lambda one: (one.time, one.key))])


def _works(entry: Entry) -> set[Work]:
    texts = entry.items(WRITTEN_ON)
    return set() if ANY_BRANCH in texts else set(filter(None, map(Work.parse, texts)))


def _arrived(repository: Repository, works: Collection[Work], commit: str) -> set[Work]:
    fates = fates_of(repository, Branches(repository).seen_from(commit), works) if works else {}
    return {work for work, fate in fates.items() if fate not in ("pending", "deleted")}


def _brought(repository: Repository, works: Collection[Work], change: Change) -> set[Work]:
    if not works:
        return set()
    branches, commits = Branches(repository), set(change.commits)
    tip = change.tip or branches.head or change.base
    # Where a branch is known, its tip is better evidence than a likeness of the work.
    unknown = [work for work in works if not branches.tips(work.branch)]
    return _arrived(repository, unknown, tip) | {
        work
        for work in works
        if commits.intersection(branches.tips(work.branch))
        or (work.branch == branches.current and tip == branches.head)
    }


def _is_linked_only_to(found: Found, commits: Collection[str]) -> bool:
    linked = found.entry.items("commits")
    if not (linked and all(_is_among(named, commits) for named in linked)):
        return False
    # An agent may link a reviewed entry to its commits, which must not excuse them from obeying it.
    history = [(one, found.snapshot.entry(one)) for one in found.snapshot.history(found.entry.key)]
    return not any(
        version.agent and version.op != "capture" and entry.items("commits") != before.items("commits")
        for (version, entry), (_, before) in pairwise(history)
        if entry and before
    )


def _is_among(start_of_id: str, commits: Collection[str]) -> bool:
    return any(one.startswith(start_of_id) for one in commits)


def _held_before(found: Found, branches: set[str]) -> bool:
    """Whether these branches only reworded the entry, so that the others still have to obey it."""
    versions = map(found.snapshot.entry, found.snapshot.history(found.entry.key))
    return any(one and branches.isdisjoint(work.branch for work in _works(one)) for one in versions)
