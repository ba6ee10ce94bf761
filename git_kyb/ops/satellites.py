"""The remotes of the stores beside the repository's own: the groups' and the user's."""

import json

from git_kyb.errors import Conflict, KybError
from git_kyb.ops.freshness import merge_notices
from git_kyb.ops.memory import Memory
from git_kyb.ops.operation import require_person
from git_kyb.ops.scopes import GLOBAL_REMOTE, REPO, known_groups, scope_kept_at
from git_kyb.store.binding import Unbound
from git_kyb.store.config_file import ConfigFile
from git_kyb.store.git import without_credentials
from git_kyb.store.identity import identity_of, storable_url
from git_kyb.store.intake import take_in_fetched
from git_kyb.store.locks import locked
from git_kyb.store.refs import set_ref
from git_kyb.store.store import Store
from git_kyb.store.transport import Transport

_APPROVED = "approved"


def checked_url(memory: Memory, typed: str) -> str:
    url = storable_url(typed)
    if without_credentials(typed) != typed:
        memory.notice("the credential in that URL was not stored; let a git credential helper supply it")
    return url


def set_global_remote(memory: Memory, typed: str) -> None:
    """For every repository of this user. An empty text takes the remote away."""
    require_person(memory, "choose where the memory is shared")
    project = memory.repository
    url = checked_url(memory, typed) if typed.strip() else None
    if url and (shared := scope_kept_at(project, url, known_groups(project))):
        raise Conflict(
            f"others read that repository as the scope {shared}",
            "give your global memory a repository that only you can read; an empty one will do",
            code="exists",
        )
    own = ConfigFile(project, users_own=True)
    if url:
        own.set(GLOBAL_REMOTE, url)
    else:
        own.remove(GLOBAL_REMOTE)
    ConfigFile(project, users_own=False).remove(GLOBAL_REMOTE)
    memory.reload()


def satellites(memory: Memory) -> dict[str, Store]:
    """Those that have a remote."""
    return {scope: store for scope, store in memory.scopes.items() if scope != REPO and store.remote}


def fetch_satellite(memory: Memory, store: Store) -> None:
    """Take in what its remote holds, and send nothing. A remote that is out of reach is only mentioned."""
    assert store.remote is not None
    store.repository.prepare()
    with locked(store.repository, "sync"):
        try:
            fetched = Transport(store.remote).fetch()
        except KybError as error:
            memory.notice(f"{error.message}\ncheck the URL; `git kyb sync` fetches it later")
            return
        if fetched:
            try:
                store.check_format(fetched, f"{store.branch} in that repository")
            except KybError:
                # Left there, it would fail every read in every member.
                if not store.local_tip():
                    set_ref(store.repository, store.remote.tracking_ref, None)
                raise
        with store.writing():
            for notice in merge_notices(*take_in_fetched(store)):
                memory.notice(notice)
    approve(memory, store)


def approve(memory: Memory, store: Store) -> None:
    """Note where a person has reached this store, which is where it may then be synced unasked."""
    if not memory.agent:
        store.repository.write_state(_APPROVED, _destination(store))


def verify_approved(store: Store) -> None:
    if store.repository.read_state(_APPROVED) != _destination(store):
        raise Unbound("no person has synced it with that remote on this machine", "run `git kyb sync`")


def _destination(store: Store) -> str:
    """As git resolves it, so that a changed `insteadOf` counts as another place."""
    remote = store.remote
    urls = [url for push in (False, True) for url in remote.urls(push=push)] if remote else []
    return json.dumps(sorted({identity_of(url) for url in urls}))
