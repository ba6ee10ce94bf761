"""Reading the commits of the code. One that is missing is normal, and never an error."""

import re
from collections.abc import Iterable, Sequence

from git_kyb.store.plumbing import lines
from git_kyb.store.repository import Repository

_ID = re.compile(r"[0-9a-f]{7,64}")
# In a partial clone, asking after an object must not fetch it.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}


def full_ids(repository: Repository, ids: Iterable[str]) -> dict[str, str]:
    """The whole id of each commit that this clone has."""
    wanted = [text for text in ids if _ID.fullmatch(text)]
    if not wanted:
        return {}
    found = repository.git(
        "cat-file", "--batch-check", "--buffer", stdin=lines(wanted), check=False, environment=_OFFLINE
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
