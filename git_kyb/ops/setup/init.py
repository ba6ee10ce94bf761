"""`init`: setting up the memory of a repository."""

import os
from dataclasses import dataclass, field
from typing import Annotated

from git_kyb.capture import hook_install
from git_kyb.errors import InvalidInput, KybError
from git_kyb.exchange.adr_folders import adr_folders
from git_kyb.exchange.foreign import ORIGIN
from git_kyb.git.config_changes import OwnSettings
from git_kyb.git.locks import locked
from git_kyb.git.refs import read_refs
from git_kyb.git.run import without_credentials
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import REPO, Memory, require_person
from git_kyb.memory.scope_remotes import fetch_bare_store, other_shared_stores, set_global_remote
from git_kyb.memory.scopes import is_frozen
from git_kyb.memory.sharing_state import Sharing, sharing_state
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.capture import Forecast, start_watching
from git_kyb.ops.setup.index import IndexState, index_entries, index_state
from git_kyb.ops.setup.source_state import sources_state
from git_kyb.registry.parameters import Arg
from git_kyb.store import binding
from git_kyb.store.remote import Remote, remote_names, usual_remote
from git_kyb.store.sync.transport import Transport
from git_kyb.text.plain import quoted
from git_kyb.write.transaction import write

_OWN_REMOTE = "kyb"
# What is left of a long history after this is indexed in the background.
_SECONDS_FOR_SOURCES = 3.0


@dataclass
class Initialised(IndexState):
    branch: str
    # False where the memory was there already, here or on the remote.
    created: bool
    sharing: Sharing
    # Decision records that wait to be imported, as a path from where the user stands.
    adr_folder: str | None
    history: Forecast
    # That folder, and any others.
    adr_folders: list[str] = field(default_factory=list)


@operation
def init(
    memory: Memory,
    *,
    remote: Annotated[str | None, Arg("Keep the memory on this remote: a name or a URL.")] = None,
    global_remote: Annotated[
        str | None, Arg("Keep your global memory in this repository, for all your machines.", metavar="URL")
    ] = None,
    no_hooks: Annotated[bool, Arg("Install no hooks; share with `git kyb sync` alone.")] = False,
    no_model: Annotated[
        bool, Arg("Do not download the model for search by meaning, or index by meaning, now.")
    ] = False,
) -> Initialised:
    """Set up this clone: fetch or start the memory branch, install the hooks and build the search index.

    It also downloads the model for search by meaning (21 MiB). It is safe to repeat, and publishes
    nothing. The work tree, git's index and HEAD are not touched, and existing hooks go on running.

    Example:
        git kyb init
        git kyb init --remote git@example.com:team/memory.git
    """
    repository = memory.repository
    with locked(repository, "setup"):
        memory.reload()
        settings = OwnSettings(repository)
        if remote is not None:
            require_person(memory, "choose where the memory is shared")
            settings.set("kyb.remote", _remote_named(memory, settings, remote.strip()))
            memory.reload()
        if global_remote is not None:
            set_global_remote(memory, global_remote)
        for satellite in other_shared_stores(memory).values():
            fetch_bare_store(memory, satellite)
        store = memory.stores[REPO]
        code_remote = _fetch(memory, settings, store.remote) if store.remote else None
        version = None
        if not is_frozen(repository, REPO):
            _, version = write(memory, REPO, "init", lambda draft: None, create=True)
        try:
            marker_id = binding.read_own(store).id
        except binding.Unbound:
            marker_id = os.urandom(16).hex()
        binding.save(store, binding.describe(store, marker_id, code_remote))
        settings.set(binding.SETTING, marker_id)
        history = start_watching(memory)
        if not no_hooks:
            hook_install.install(repository)
    state = index_state(memory) if no_model else index_entries(memory)
    state.sources = sources_state(memory, _SECONDS_FOR_SOURCES)
    folders = _adrs_to_import(memory)
    return Initialised(
        **vars(state),
        branch=store.branch,
        created=version is not None,
        sharing=sharing_state(memory),
        adr_folder=next(iter(folders), None),
        adr_folders=folders,
        history=history,
    )


def _adrs_to_import(memory: Memory) -> list[str]:
    repository, snapshot = memory.repository, Snapshot(memory.index(REPO))
    if not repository.work_tree or snapshot.with_facet(ORIGIN) & snapshot.with_facet("kind", ["decision"]):
        return []
    tracked = repository.git("ls-files", "-z", "--", "*.md", "*.markdown", check=False).text.split("\0")
    folders = adr_folders(repository.work_tree, tracked)
    return [os.path.relpath(f"/{folder}", f"/{repository.prefix}") for folder in folders]


def _remote_named(memory: Memory, settings: OwnSettings, text: str) -> str:
    """The name of the remote that `--remote` means, which is added if it is a new URL."""
    repository = memory.repository
    names = remote_names(repository)
    if text in names:
        return text
    if text.startswith("-") or not (":" in text or os.path.isdir(text)):
        known = f"one of {', '.join(names)}, or " if names else ""
        raise InvalidInput(f"{quoted(without_credentials(text))} is not a remote", f"give {known}a URL")
    url = os.path.abspath(text) if os.path.isdir(text) else without_credentials(text)
    if url != text and not os.path.isdir(text):
        memory.notice("the credential in that URL was not stored; let a git credential helper supply it")
    for name in names:
        if without_credentials(repository.config.get(f"remote.{name}.url") or "") == url:
            return name
    for name in (_OWN_REMOTE, *(f"{_OWN_REMOTE}-{number}" for number in range(2, len(names) + 2))):
        # A remote that we added and never fetched anything from had a mistyped URL, so it is reused.
        is_unused = f"remote.{name}.url" in settings and not read_refs(repository, f"refs/remotes/{name}")
        if name not in names or is_unused:
            break
    settings.set(f"remote.{name}.url", url)
    return name


def _fetch(memory: Memory, settings: OwnSettings, remote: Remote) -> str:
    """Bring the memory before one is started here. Returns the remote that the code is pushed to."""
    usual = usual_remote(memory.repository) or remote.name
    if not remote.is_in_plain_fetch and remote.exists and memory.repository.work_tree:
        # A pattern, because a refspec for one missing branch would make every `git fetch` fail.
        settings.add(f"remote.{remote.name}.fetch", f"+{remote.ref}*:{remote.tracking_ref}*")
    try:
        transport = Transport(remote)
        transport.fetch()
        # A remote that holds code is not the memory's own, and a push to another is a push to a fork.
        holds_code = remote.name == usual or bool(transport.list_refs("refs/heads/*").keys() - {remote.ref})
    except KybError as error:
        memory.notice(f"{error.message}\n`git kyb sync` merges the memory there, if any, with this one later")
        holds_code = f"remote.{remote.name}.url" not in settings
    return remote.name if holds_code else usual
