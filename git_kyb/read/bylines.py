"""Whose words a version holds, and from when. For a capture that is its commit's author and date.

They are looked up when read, not stored, so that every version of the program captures the same file.
"""

from collections.abc import Collection, Iterable
from itertools import dropwhile, takewhile
from typing import TYPE_CHECKING, NamedTuple

from git_kyb.entry.model import Entry
from git_kyb.git.repository import Repository
from git_kyb.index.snapshot import Snapshot, Version
from git_kyb.text.plain import one_line, printable

if TYPE_CHECKING:
    from git_kyb.code.commits import CodeCommit


class Byline(NamedTuple):
    author: str
    time: int
    # The agent that wrote the words. One that only ran the capture of a commit did not.
    agent: str | None = None


class Bylines:
    """The bylines of one read. Commits are read in batches, so the number of rows adds no git process."""

    def __init__(self, repository: Repository, snapshots: Collection[Snapshot]) -> None:
        self._repository, self._snapshots = repository, snapshots
        self._expected: set[str] = set()
        self._commits: dict[str, CodeCommit | None] = {}

    def expect(self, entries: Iterable[Entry]) -> None:
        """Name the entries that will be asked about, so that only their commits are read."""
        self._expected.update(commit for entry in entries for commit in _sources(entry))

    def of(self, snapshot: Snapshot, version: Version, entry: Entry) -> Byline:
        credited = _source_of_words(snapshot, version, entry)
        own = Byline(credited.author, version.time, credited.agent)
        if not (sources := _sources(entry)):
            return own
        ops = _ops_up_to(snapshot, credited)
        if not ops <= {"capture", "merge", "ack"}:
            return own
        self._read(sources)
        commits = [commit for one in sources if (commit := self._commits[one]) and commit.time.isdecimal()]
        # An ack shares a private entry without its history, so only the words tell whether it was edited.
        commits = [commit for commit in commits if "ack" not in ops or _says(commit.message, entry)]
        if not commits:
            return own
        # A later link is to a copy or a squash of the first commit.
        first = min(commits, key=lambda commit: int(commit.time))
        author = first.author.encode(errors="surrogateescape").decode(errors="replace")
        return Byline(printable(author), int(first.time))

    def _read(self, ids: Collection[str]) -> None:
        if all(one in self._commits for one in ids):
            return
        from git_kyb.code.commits import read_commits

        batch = self._expected if self._expected.issuperset(ids) else {*ids, *self._every_link()}
        wanted = sorted(one for one in batch - self._commits.keys() if _is_whole_id(one))
        self._commits |= dict.fromkeys(batch - self._commits.keys())
        if self._repository.exists:
            self._commits |= {one.id: one for one in read_commits(self._repository, wanted, "--no-walk")}

    def _every_link(self) -> set[str]:
        return {commit for own in self._snapshots for commit, _ in own.facets_between("commits", "", "g")}


def _source_of_words(snapshot: Snapshot, version: Version, entry: Entry) -> Version:
    """The version to credit. An undo only brings one back, and a remark on unreviewed text adopts none."""
    remarks: tuple[str, ...] = ("comment", "mark") if entry.standing == "unreviewed" else ()
    # In an entry that was not captured, a capture only notes where the code has landed.
    remarks += () if entry.text("captured") else ("capture",)
    if version.op != "undo" and version.op not in remarks:
        return version
    credited = version
    for earlier in list(dropwhile(lambda one: one.id != version.id, snapshot.history(version.key)))[1:]:
        if credited.op in remarks or (credited.op == "undo" and earlier.doc == credited.doc):
            credited = earlier
    return credited


def _sources(entry: Entry) -> list[str]:
    is_from_commit = entry.text("captured") in ("trailer", "guess", "revert")
    return list(filter(_is_whole_id, entry.items("commits"))) if is_from_commit else []


def _is_whole_id(text: str) -> bool:
    return len(text) in (40, 64) and not text.strip("0123456789abcdef")


def _ops_up_to(snapshot: Snapshot, version: Version) -> set[str]:
    """The operations that wrote the entry, from when it was last made up to this version."""
    earlier = dropwhile(lambda one: one.id != version.id, snapshot.history(version.key))
    return {version.op, *(one.op for one in takewhile(lambda one: one.doc is not None, earlier))}


def _says(message: str, entry: Entry) -> bool:
    said = one_line(message)
    return all(one_line(line) in said for line in (entry.title.removesuffix("…"), *entry.body.splitlines()))
