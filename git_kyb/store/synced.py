"""What each remote is known to have had, kept by what the remote is and not by its name.

Each accepted tip is also kept under the remote's name, where earlier releases read and move it. A state
file says what we last put there and for which remote, so that their moves can be told from a renaming.
"""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from git_kyb.entry.keys import digest
from git_kyb.git.refs import read_ref, read_refs, set_ref, set_refs
from git_kyb.git.repository import Repository
from git_kyb.store.remote import SENT_REFS, Remote, remote_id, remote_names

SYNCED_REFS = "refs/kyb/synced*/**"
NAMES_STATE = "remote-names"


class Synced(NamedTuple):
    # The last tip of this very remote that was accepted here.
    tip: str | None = None
    # Whether the name stood for another URL before, so that the tracking ref may describe that one.
    is_repointed: bool = False
    # The refs of remotes that are no longer set up. This remote may be one of them at a new address.
    former: Mapping[str, str] = {}
    # The one among those that had this remote's name.
    namesake: str | None = None


def ref_patterns(remote: Remote) -> tuple[str, str]:
    """The refs that `synced_in` needs."""
    return SYNCED_REFS, f"refs/remotes/**/{remote.branch}"


def read_synced(remote: Remote) -> Synced:
    return synced_in(remote, read_refs(remote.repository, *ref_patterns(remote)))


def synced_in(remote: Remote, refs: Mapping[str, str]) -> Synced:
    repository, records = remote.repository, _records(remote.repository)
    remotes = [remote._replace(name=name) for name in remote_names(repository)]
    named = refs.get(remote.named_ref)
    owner, noted = records.get(remote.named_ref) or (None if named else _cloned_from(remote), None)
    tip = refs.get(remote.synced_ref)
    if named != noted and (named or owner == remote.id):
        # An earlier release moved or deleted it, or it dates from one.
        was_renamed = remote.tracking_ref not in refs and any(
            other.id != remote.id and other.tracking_ref in refs and other.named_ref not in refs
            for other in remotes
        )
        if not was_renamed or owner == remote.id:
            return Synced(named)
    if tip is None:
        twins = (other.named_ref for other in remotes if other.id == remote.id and other != remote)
        tip = next((refs[name] for name in twins if name in refs and name not in records), None)
    in_use = {name for other in remotes for name in (other.synced_ref, other.named_ref)}
    folders = tuple(ref.removesuffix(end) for ref, end in _ref_endings(remote))
    former = {
        name: commit
        for name, commit in refs.items()
        if name.startswith(folders) and name not in in_use and name not in records
    }
    if repository.scope != "repo":
        # A group's remote is changed on purpose, and the two memories are then merged.
        former = {}
    return Synced(tip, owner not in (None, remote.id), former, former.get(f"{folders[0]}{owner}"))


def note_synced(remote: Remote, commit: str | None) -> None:
    """Record the remote's accepted tip, under its identity and under every name that it has had."""
    repository, records = remote.repository, _records(remote.repository)
    folder = remote.named_ref.removesuffix(remote.name)
    names = {name for name, (owner, _) in records.items() if owner == remote.id and name.startswith(folder)}
    others = (remote._replace(name=name) for name in remote_names(repository))
    for other in others:
        (names.add if other.id == remote.id else names.discard)(other.named_ref)
    set_refs(repository, [*sorted(names), remote.synced_ref], commit)
    repository.write_state(NAMES_STATE, json.dumps(records | {name: [remote.id, commit] for name in names}))


def forget_history(remote: Remote, known: Synced, abandoned: str) -> None:
    """After `sync --adopt`, drop our other refs into the old history, which would keep it on disk."""
    repository = remote.repository
    names = [name for name, commit in known.former.items() if repository.is_ancestor(commit, abandoned)]
    others = (remote._replace(name=name) for name in remote_names(repository) if name != remote.name)
    twins = [other.tracking_ref for other in others if other.id == remote.id]
    for name in (*names, *read_refs(repository, SENT_REFS)):
        set_ref(repository, name, None)
    for name in read_refs(repository, *twins) if twins else ():
        set_ref(repository, name, read_ref(repository, remote.tracking_ref))


def is_noted(remote: Remote, commit: str) -> bool:
    return _records(remote.repository).get(remote.named_ref) == [remote.id, commit]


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


def _ref_endings(remote: Remote) -> tuple[tuple[str, str], ...]:
    return (remote.synced_ref, remote.id), (remote.named_ref, remote.name)


def _records(repository: Repository) -> dict[str, list[str | None]]:
    """For each ref under a remote's name, the remote's id and the commit that we last put there."""
    with suppress(ValueError, AttributeError, TypeError):
        rows = json.loads(repository.read_state(NAMES_STATE)).items()
        return {name: [owner, commit] for name, (owner, commit) in rows}
    return {}


def _cloned_from(remote: Remote) -> str | None:
    """The id of the remote that had this name when the clone was made, if git logged it."""
    path = os.path.join(remote.repository.common_dir, "logs", "refs", "remotes", remote.name, "HEAD")
    with suppress(OSError), open(path, encoding="utf-8", errors="surrogateescape") as file:
        if url := file.readline().rstrip("\n").partition("\tclone: from ")[2]:
            return remote_id(remote.repository, url)
    return None
