"""The tip of the remote's default branch where no ref tracks it, as in a bare clone or a mirror.

It is learned by asking the remote after a push, and from what a fetch leaves in FETCH_HEAD.
"""

import glob
import os
from collections.abc import Iterator
from contextlib import suppress

from git_kyb.code.default_branch import USUAL_NAMES, DefaultBranch
from git_kyb.entry.keys import digest
from git_kyb.errors import KybError
from git_kyb.git.files import read_text
from git_kyb.git.refs import read_refs
from git_kyb.git.repository import Repository
from git_kyb.store.remote import Remote
from git_kyb.store.sync.transport import Transport

_ASKED = "landed"


def ask_for_untracked_tip(repository: Repository, name: str) -> None:
    """Ask the remote for its default branch, unless a ref tracks that. A failure changes nothing."""
    if DefaultBranch(repository, name).remote_tip():
        return
    remote, chosen = Remote(repository, name, ""), repository.config.get("kyb.defaultBranch")
    wanted = [f"refs/heads/{chosen}"] if chosen else ["HEAD", *(f"refs/heads/{one}" for one in USUAL_NAMES)]
    with suppress(KybError):
        there = Transport(remote, attended=False).list_refs(*wanted)
        tip = next((there[ref] for ref in wanted if ref in there), None)
        if tip and repository.commit_id(tip):
            repository.write_state(_ASKED, f"{digest(_url(remote), 16)} {tip}")


def untracked_tip(repository: Repository, name: str) -> str | None:
    """The latest commit that is known to be on the remote's default branch."""
    url = _url(Remote(repository, name, ""))
    asked_of, _, asked = repository.read_state(_ASKED).partition(" ")
    known = [*([asked] if asked_of == digest(url, 16) else []), *_fetched(repository, url)]
    tip = None
    for commit in filter(None, map(repository.commit_id, dict.fromkeys(known))):
        if tip is None or repository.is_ancestor(tip, commit):
            tip = commit
    return tip


def _url(remote: Remote) -> str:
    """The remote's URL as FETCH_HEAD spells it: without a user's name and the ending."""
    url = next(iter(remote.urls(push=False)), "").rstrip("/").removesuffix(".git")
    scheme, slashes, rest = url.rpartition("://")
    host, slash, path = rest.partition("/")
    return f"{scheme}{slashes}{host.rpartition('@')[2]}{slash}{path}"


def _fetched(repository: Repository, url: str) -> Iterator[str]:
    local = read_refs(repository, *(f"refs/heads/{name}" for name in USUAL_NAMES))
    usual = next((name for name in USUAL_NAMES if f"refs/heads/{name}" in local), "")
    chosen = repository.config.get("kyb.defaultBranch")
    # A line with the URL alone is the remote's HEAD.
    sources = {f"branch '{chosen or usual}' of {url}", *([] if chosen else [url])}
    worktrees = glob.glob(os.path.join(glob.escape(repository.common_dir), "worktrees", "*"))
    for folder in (repository.common_dir, *sorted(worktrees)):
        rows = (line.split("\t") for line in read_text(os.path.join(folder, "FETCH_HEAD")).split("\n"))
        yield from (row[0] for row in rows if row[-1] in sources and row[0].isalnum())
