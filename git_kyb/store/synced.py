"""What each remote is known to have had, kept by what the remote is and not by its name."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from git_kyb.entry.keys import digest
from git_kyb.git.refs import read_ref, read_refs, set_ref
from git_kyb.store.old_synced import migrate, read_old
from git_kyb.store.remote import SENT_REFS, Remote, remote_id

SYNCED_REFS = "refs/kyb/synced*/**"


class Synced(NamedTuple):
    # The last tip of this very remote that was accepted here.
    tip: str | None = None
    # Whether that happened while it had this name.
    is_noted: bool = False
    # Whether the name stood for another URL before, so that the tracking ref may describe that one.
    is_repointed: bool = False
    # The refs of remotes that are no longer set up. This remote may be one of them at a new address.
    former: Mapping[str, str] = {}
    # The tip of the one among those that had this remote's name.
    namesake: str | None = None


def read_synced(remote: Remote, refs: Mapping[str, str] | None = None) -> Synced:
    """A caller that has read the refs which match `SYNCED_REFS` may pass them."""
    refs = read_refs(remote.repository, SYNCED_REFS) if refs is None else refs
    old, folder = read_old(remote, refs), f"{remote.synced_folder}/"
    tips = {name: commit for name, commit in refs.items() if name.startswith(folder)} | old.tips
    noted = old.ids.get(remote.name) or remote.repository.read_state(remote.id_state)
    last_id = noted or _cloned_from(remote) or remote.id
    in_use = {one.synced_ref for one in remote.all_remotes()}
    former = {name: commit for name, commit in tips.items() if name not in in_use}
    if remote.repository.scope != "repo":
        # A group's remote is changed on purpose, and the two memories are then merged.
        former = {}
    tip, namesake = tips.get(remote.synced_ref), former.get(folder + last_id)
    return Synced(tip, noted == remote.id, last_id != remote.id, former, namesake)


def note_synced(remote: Remote, commit: str | None) -> None:
    """Record the remote's accepted tip, and which names stand for that remote."""
    migrate(remote, read_refs(remote.repository, SYNCED_REFS))
    set_ref(remote.repository, remote.synced_ref, commit)
    for one in remote.all_remotes():
        if one.id == remote.id:
            remote.repository.write_state(one.id_state, one.id)


def forget_history(remote: Remote, known: Synced, abandoned: str) -> None:
    """After `sync --adopt`, drop our other refs into the old history, which would keep it on disk."""
    repository = remote.repository
    names = [name for name, commit in known.former.items() if repository.is_ancestor(commit, abandoned)]
    twins = [one.tracking_ref for one in remote.all_remotes() if one.id == remote.id and one != remote]
    for name in (*names, *read_refs(repository, SENT_REFS)):
        set_ref(repository, name, None)
    for name in read_refs(repository, *twins) if twins else ():
        set_ref(repository, name, read_ref(repository, remote.tracking_ref))


def note_pushed(remote: Remote) -> None:
    """Record that the remote's push URLs have had the memory."""
    for name in _push_marks(remote).values():
        remote.repository.write_state(name, "yes")


def push_urls_had_it(remote: Remote) -> bool:
    """Whether each push URL is the remote itself, or was pushed to before."""
    marks = _push_marks(remote)
    return all(url == remote.id or remote.repository.read_state(name) for url, name in marks.items())


def _push_marks(remote: Remote) -> dict[str, str]:
    ids = (remote_id(remote.repository, url) for url in remote.urls(push=True))
    return {one: f"pushed/{one}-{digest(remote.branch, 8)}" for one in ids}


def _cloned_from(remote: Remote) -> str | None:
    """The id of the remote that had this name when the clone was made, if git logged it."""
    path = os.path.join(remote.repository.common_dir, "logs", "refs", "remotes", remote.name, "HEAD")
    with suppress(OSError), open(path, encoding="utf-8", errors="surrogateescape") as file:
        if url := file.readline().rstrip("\n").partition("\tclone: from ")[2]:
            return remote_id(remote.repository, url)
    return None
