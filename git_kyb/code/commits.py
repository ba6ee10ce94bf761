"""Reading the commits of the code. A missing commit is normal, and never an error."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from git_kyb.git.objects_partial import OFFLINE as OFFLINE
from git_kyb.git.objects_plumbing import lines
from git_kyb.git.repository import Repository

_ID = re.compile(r"[0-9a-f]{7,64}")
_FORMAT = "--format=%x00%H%x00%P%x00%at%x00%an <%ae>%x00%cn <%ce>%x00%B%x00%ct%x00"


class CodeCommit(NamedTuple):
    id: str
    parents: list[str]
    time: str
    author: str
    committer: str
    # Bytes of the message that are not UTF-8 are kept as surrogate escapes.
    message: str
    # When it was committed; `time` is when it was authored.
    committed: str = ""

    @property
    def subject(self) -> str:
        return self.message.lstrip().partition("\n")[0].strip()

    @property
    def identity(self) -> str:
        """The author, time and subject, which a rebase or a cherry-pick does not change."""
        return f"{self.author}\n{self.time}\n{self.subject}"


def read_commits(repository: Repository, revisions: Sequence[str], *options: str) -> list[CodeCommit]:
    """The commits, newest first. If an object is missing, only those read before it are returned."""
    if not revisions:
        return []
    listing = repository.git(
        *("rev-list", "--ignore-missing", "--encoding=UTF-8", _FORMAT, *options, "--stdin"),
        stdin=lines(revisions),
        check=False,
        environment=OFFLINE,
    )
    parts = listing.output.decode(errors="surrogateescape").split("\0")
    return [
        CodeCommit(parts[at], parts[at + 1].split(), *parts[at + 2 : at + 7])
        for at in range(1, len(parts) - 7, 8)
    ]


def full_ids(repository: Repository, ids: Iterable[str]) -> dict[str, str]:
    """The whole id of each commit that this clone has."""
    wanted = [text for text in ids if _ID.fullmatch(text)]
    if not wanted:
        return {}
    found = repository.git(
        "cat-file", "--batch-check", "--buffer", stdin=lines(wanted), check=False, environment=OFFLINE
    )
    rows = zip(wanted, (row.split() for row in found.text.splitlines()), strict=False)
    return {text: row[0] for text, row in rows if row[1] == "commit"}


def unreached(repository: Repository, commits: Sequence[str], *tips: str) -> set[str]:
    """Those of `commits`, and of their ancestors, that none of `tips` reaches."""
    if not commits:
        return set()
    listing = repository.git(
        "rev-list", "--ignore-missing", "--stdin", "--not", *tips, "--", stdin=lines(commits)
    )
    return {*listing.text.split()}


def abandoned(repository: Repository, commits: Collection[str]) -> set[str]:
    """Those of `commits` that no branch, tag or HEAD leads to."""
    return {*commits} & unreached(repository, list(commits), "--branches", "--remotes", "--tags", "HEAD")
