"""The remotes of the stores beside the repository's own: the groups' and the user's."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from git_kyb.entry.keys import digest
from git_kyb.errors import Conflict, KybError
from git_kyb.git.config_file import ConfigFile
from git_kyb.git.locks import locked
from git_kyb.git.refs import set_ref
from git_kyb.git.remote_url import identity_of, storable_url
from git_kyb.git.repository import Repository
from git_kyb.git.run import without_credentials
from git_kyb.memory.memory import Memory, require_person
from git_kyb.memory.scopes import GLOBAL, GLOBAL_REMOTE, REPO, known_groups, scope_kept_at
from git_kyb.memory.sync_notices import merge_notices
from git_kyb.store.bare_store import BareStore
from git_kyb.store.binding import Unbound
from git_kyb.store.object_format import match_remote
from git_kyb.store.project_registry import noted_projects
from git_kyb.store.remote import Remote
from git_kyb.store.store import Store
from git_kyb.store.sync.merge_fetched import take_in_fetched
from git_kyb.store.sync.transport import Transport


def checked_url(memory: Memory, typed: str) -> str:
    url = storable_url(typed)
    if without_credentials(typed) != typed:
        memory.notice("the credential in that URL was not stored; let a git credential helper supply it")
    return url


def set_global_remote(memory: Memory, typed: str) -> None:
    """Set the global memory's remote for every repository of this user. An empty text removes it."""
    require_person(memory, "choose where the memory is shared")
    project = memory.repository
    url = checked_url(memory, typed) if typed.strip() else None
    if url:
        _refuse_shared(url, [project, *noted_projects()])
    own = ConfigFile(project, users_own=True)
    if url:
        own.set(GLOBAL_REMOTE, url)
    else:
        own.remove(GLOBAL_REMOTE)
    ConfigFile(project, users_own=False).remove(GLOBAL_REMOTE)
    memory.reload()
    memory.notice(
        f"your global memory has the remote {url}; `git kyb sync --publish --scope global` sends it there"
        if url
        else "your global memory now stays on this machine"
    )


def _refuse_shared(url: str, projects: list[Repository]) -> None:
    for project in projects:
        if shared := _shared_as(project, url):
            folder = project.work_tree or project.git_dir
            raise Conflict(
                f"others read that repository, as the scope {shared} of {folder}",
                "give your global memory a repository that only you can read; an empty one will do",
                code="exists",
            )


def _shared_as(project: Repository, url: str) -> str | None:
    """The scope that a project shares through this URL; None if there is none or its settings are
    unreadable.
    """
    with suppress(KybError):
        return scope_kept_at(project, url, known_groups(project))
    return None


def other_shared_stores(memory: Memory) -> dict[str, Store]:
    """The stores that have a remote, apart from the repository's own."""
    return {scope: store for scope, store in memory.scopes.items() if scope != REPO and store.remote}


def ignored_remote(memory: Memory, scope: str) -> str | None:
    """Why the global memory has no remote, although a setting gives it one."""
    project = memory.repository
    url = project.config.get(GLOBAL_REMOTE) if scope == GLOBAL else None
    shared = url and _shared_as(project, url)
    return (
        f"{GLOBAL_REMOTE} is ignored, as others read that repository as the scope {shared}"
        if shared
        else None
    )


def required_bare_remote(memory: Memory, scope: str) -> Remote:
    if remote := memory.scopes[scope].remote:
        return remote
    raise KybError(
        ignored_remote(memory, scope) or f"the scope {scope} has no remote",
        "give it a repository that only you can read: git kyb init --global-remote URL"
        if scope == GLOBAL
        else "it never leaves this clone; `git kyb move KEY --scope repo` shares an entry",
        code="no_remote",
    )


@contextmanager
def reaching(memory: Memory, store: Store) -> Iterator[None]:
    """Wrap a requested exchange with a store's remote.

    For a group's or the global store, prepare it first, and approve the remote if a person's exchange
    succeeds.
    """
    if not isinstance(store.repository, BareStore):
        yield
        return
    store.repository.prepare()
    memory.close_indexes()
    if (converted := match_remote(store, store.repository)) and store.local_tip():
        scope = store.repository.scope
        memory.notice(f"the remote of {scope} uses {converted}, so the versions written so far have new ids")
    with forgetting_a_newer_format(store):
        yield
    if not memory.agent:
        store.repository.write_state(_approval(store), "yes")


@contextmanager
def forgetting_a_newer_format(store: Store) -> Iterator[None]:
    """Drop a fetched tip in an unreadable format if it is the store's only tip: it would fail every read
    in every repository that uses the store.
    """
    try:
        yield
    except KybError as error:
        if error.code == "format" and store.remote and not store.local_tip():
            set_ref(store.repository, store.remote.tracking_ref, None)
        raise


def fetch_bare_store(memory: Memory, store: Store) -> None:
    """Fetch and merge a store's remote, and send nothing. An unreachable remote only gives a notice."""
    assert store.remote is not None
    try:
        with reaching(memory, store), locked(store.repository, "sync"):
            if fetched := Transport(store.remote).fetch():
                store.check_format(fetched, f"{store.branch} on {store.remote.label}")
            with store.writing():
                for notice in merge_notices(*take_in_fetched(store)):
                    memory.notice(notice)
    except KybError as error:
        if error.code != "unreachable":
            raise
        memory.notice(f"{error.message}\ncheck the URL; `git kyb sync` fetches it later")


def is_approved(store: Store) -> bool:
    """Whether a person has reached the store's remote from this machine, which automatic sync requires."""
    return store.repository.exists and bool(store.repository.read_state(_approval(store)))


def verify_approved(store: Store) -> None:
    if not is_approved(store):
        raise Unbound("no person has synced it with that remote on this machine", "run `git kyb sync`")


def _approval(store: Store) -> str:
    """The name of the approval file, made from the URLs as git resolves them, so `insteadOf` counts too."""
    remote = store.remote
    urls = [url for push in (False, True) for url in remote.urls(push=push)] if remote else []
    return "approved/" + digest("\n".join(sorted({identity_of(url) for url in urls})), 16)
