"""The migration of accepted tips that earlier releases kept under the remote's name.

Reads translate them without writing. The first tip that is accepted afterwards converts them for good.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from git_kyb.entry.keys import digest
from git_kyb.git.refs import read_ref, set_ref, set_refs
from git_kyb.store.layout import DEFAULT_BRANCH
from git_kyb.store.remote import Remote

OLD_REFS = "refs/kyb/synced"
# For each of those refs, the id of its remote and its commit. The first release did not write this file.
_OLD_STATE = "remote-names"


class Old(NamedTuple):
    # The old refs, the commits that today's refs would have, and the id that each name stood for.
    refs: list[str]
    tips: dict[str, str]
    ids: dict[str, str]


def read_old(remote: Remote, refs: Mapping[str, str]) -> Old:
    folder = f"{OLD_REFS}/" if remote.branch == DEFAULT_BRANCH else f"{OLD_REFS}-{digest(remote.branch, 8)}/"
    old = Old([ref for ref in refs if ref.startswith(folder)], {}, {})
    # Where two names stand for one remote, the one in use has the later tip.
    for ref in sorted(old.refs, key=lambda ref: ref == folder + remote.name):
        named = remote._replace(name=ref.removeprefix(folder))
        owner = _recorded_id(remote, ref, refs[ref])
        if owner is None:
            owner = _guess_owner(named, [one.removeprefix(folder) for one in old.refs]).id
            old.tips[f"{remote.synced_folder}/{owner}"] = refs[ref]
        old.ids[named.name] = owner
    return old


def migrate(remote: Remote, refs: Mapping[str, str]) -> None:
    repository, old = remote.repository, read_old(remote, refs)
    for ref, commit in old.tips.items():
        set_ref(repository, ref, commit)
    for name, owner in old.ids.items():
        repository.write_state(remote._replace(name=name).id_state, owner)
    if old.refs:
        set_refs(repository, old.refs, None)
        repository.write_state(_OLD_STATE, None)


def _recorded_id(remote: Remote, ref: str, commit: str) -> str | None:
    """The remote that the state file names for this tip. Then today's ref has the tip already."""
    with suppress(ValueError, LookupError, TypeError):
        owner, recorded = json.loads(remote.repository.read_state(_OLD_STATE))[ref]
        return str(owner) if recorded == commit else None
    return None


def _guess_owner(named: Remote, old_names: list[str]) -> Remote:
    """The remote of that name, unless the tracking ref has gone to a new name, as it does in a renaming."""
    candidates = [named, *(one for one in named.all_remotes() if named.exists and one.name not in old_names)]
    return next((one for one in candidates if read_ref(one.repository, one.tracking_ref)), named)
