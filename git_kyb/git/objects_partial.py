"""What a partial clone lacks of a branch, and fetching that in bulk."""

from bisect import bisect_left
from collections.abc import Sequence

from git_kyb.errors import KybError
from git_kyb.git.repository import Repository

# Without these, git fetches an object as soon as it is asked for it. Older gits know only the second.
OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}


def missing_objects(repository: Repository, tip: str, *known: str | None) -> list[str]:
    """The absent trees and blobs of the commits that `tip` has and `known` lacks. Nothing is fetched."""
    if not repository.promisor:
        return []
    listing = repository.git(
        *("rev-list", "--objects", "--quiet", "--missing=print", "--ignore-missing"),
        *(tip, *(f"^{commit}" for commit in known if commit), "--"),
        environment=OFFLINE,
    )
    return [row[1:] for row in listing.text.splitlines() if row.startswith("?")]


def newest_whole(repository: Repository, tip: str, known: str | None) -> str | None:
    """The last commit up to `tip` whose history lacks no object. `known` is one that lacks none."""
    if not missing_objects(repository, tip, known):
        return tip
    known = known if known and repository.is_ancestor(known, tip) else None
    since = [f"^{known}"] if known else []
    line = repository.git("rev-list", "--first-parent", "--reverse", tip, *since, "--").text.split()
    count = bisect_left(line, True, key=lambda commit: bool(missing_objects(repository, commit, known)))
    return (
        line[count - 1] if count and (not known or repository.is_ancestor(known, line[count - 1])) else known
    )


def fetch_objects(repository: Repository, ids: Sequence[str]) -> bool:
    """Fetch objects over one connection, where git would make one for each."""
    return repository.git(
        *("-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags"),
        *("--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin"),
        *("--end-of-options", repository.promisor or ""),
        stdin="".join(f"{one}\n" for one in ids).encode(),
        check=False,
    ).ok


def download(repository: Repository, tip: str, *known: str | None) -> bool:
    """Fetch what the history of `tip` lacks, and return whether it is whole then."""
    asked: list[str] = []
    # A tree has to arrive before its blobs can be named.
    while missing := missing_objects(repository, tip, *known):
        if missing == asked or not fetch_objects(repository, missing):
            return False
        asked = missing
    return True


def not_downloaded(what: str) -> KybError:
    return KybError(
        f"this partial clone has not downloaded {what}",
        "run `git kyb sync` once the remote can be reached",
        code="not_downloaded",
    )
