"""`sync`: sharing the memory with its remotes."""

import os
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Literal

from git_kyb.errors import InvalidInput, KybError, NotFound
from git_kyb.memory.memory import REPO, Memory, require_person
from git_kyb.memory.scope_remotes import ignored_remote, reaching, required_bare_remote
from git_kyb.memory.scopes import GLOBAL
from git_kyb.memory.sync_notices import loss_notices
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.catch_up import catch_up_on_commits
from git_kyb.ops.share.thread_download import download_briefly
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.store import binding
from git_kyb.store.remote import Remote
from git_kyb.store.store import Store
from git_kyb.store.sync.round import SyncOptions
from git_kyb.store.sync.transport import Transport
from git_kyb.text.plain import quoted
from git_kyb.text.secrets import redact
from git_kyb.write.held_back import keep_privately
from git_kyb.write.sync_round import branch_on, required_remote, run_round, usual_target


@dataclass
class SyncFailure:
    code: str
    message: str
    hint: str
    exit_code: int


@dataclass
class StoreSynced:
    scope: str
    # A remote's name; for a group and for global, the URL.
    remote: str | None
    # The branch that was pushed to.
    branch: str
    # How many writes were received and sent.
    received: int = 0
    sent: int = 0
    # Whether this was the first publication to that remote.
    published: bool = False
    # The keys that the merge left disputed, and those whose edit gave way to a retraction.
    clashes: list[str] = field(default_factory=list)
    overruled: list[str] = field(default_factory=list)
    backup: str | None = None
    failure: SyncFailure | None = None
    # Whether --adopt replaced the history, the keys that left the memory with it, and those whose unsent
    # writes were held back.
    adopted: bool = False
    removed: list[str] = field(default_factory=list)
    held_back: list[str] = field(default_factory=list)


@dataclass(kw_only=True)
class Synced(StoreSynced, Result):
    """The result of `sync`, whose own fields repeat the first of `stores` (repo, if that was synced)."""

    tips: dict[str, str | None]
    dry_run: bool
    stores: list[StoreSynced]

    @property
    def has_problems(self) -> bool:
        return any(one.failure for one in self.stores)

    @property
    def exit_code(self) -> int:
        return next((one.failure.exit_code for one in self.stores if one.failure), 0)


@operation
def sync(
    memory: Memory,
    *,
    publish: Annotated[bool, Arg("Send the memory to a remote that has none yet.")] = False,
    restore: Annotated[
        bool, Arg("If the remote's memory branch was rewritten or deleted: restore it from this clone.")
    ] = False,
    adopt: Annotated[
        bool, Arg("If it was rewritten: accept the remote's history, and redo your unsent writes on top.")
    ] = False,
    scope: Annotated[str | None, Arg("Only this scope: repo, global or group:NAME.")] = None,
    dry_run: Annotated[bool, Arg("Say what would happen; move no ref and send nothing.")] = False,
    to: Annotated[str | None, Arg("Push to this branch instead.", metavar="[REMOTE/]BRANCH")] = None,
    source: Annotated[str | None, Arg("Also merge this branch or commit.", "--from", "REF")] = None,
    allow_secret: Annotated[bool, Arg("Send commits even if they seem to contain secrets.")] = False,
) -> Synced:
    """Fetch what teammates wrote, merge it, and push what you wrote.

    A conflict never stops it: both sides are kept, and the entry is marked as disputed until you run `git
    kyb resolve`. After `git kyb init` and a first `git kyb sync --publish`, every `git push` of code
    syncs for you.

    It covers every scope that has a remote, and one that fails does not stop the others. --restore,
    --adopt, --to, --from and --allow-secret apply to one scope: repo, or the one that --scope names.
    With kyb.threads on, it also downloads what is new in pull requests and issues.

    Example:
        git kyb sync --publish
        git kyb sync --to memory-from-ci
    """
    modes: dict[Literal["publish", "restore", "adopt"], bool] = {
        "publish": publish,
        "restore": restore,
        "adopt": adopt,
    }
    chosen = [mode for mode, is_chosen in modes.items() if is_chosen]
    if len(chosen) > 1 or (to and (source or restore)):
        raise InvalidInput("those options cannot be used together", "see `git kyb sync -h`", code="usage")
    # An unset shell variable must not turn `--to "$BRANCH"` into a push to the memory's own branch.
    if "" in (to, source):
        raise InvalidInput("--to or --from was given an empty name", "name a branch", code="usage")
    for option in [*chosen, *(["allow-secret"] if allow_secret else [])]:
        require_person(memory, f"run `git kyb sync --{option}`")
    options = SyncOptions(chosen[0] if chosen else "plain", dry_run, allow_secret=allow_secret)
    is_for_one = scope or restore or adopt or to or source or allow_secret
    scopes = [memory.scope(scope or REPO)] if is_for_one else _shared_scopes(memory)
    if REPO in scopes and not dry_run:
        catch_up_on_commits(memory)
    stores = []
    for name in scopes:
        try:
            stores.append(_sync_store(memory, name, options, to, source))
        except (KybError, OSError) as error:
            if len(scopes) == 1:
                raise
            stores.append(_failed(memory, name, error))
    tips = {one.scope: None if one.failure else memory.scopes[one.scope].tip() for one in stores}
    for scope in tips:
        for notice in loss_notices(memory.scopes[scope]):
            memory.notice(notice)
    if REPO in scopes and not dry_run:
        download_briefly(memory)
    return Synced(**vars(stores[0]), tips=tips, dry_run=dry_run, stores=stores)


def _shared_scopes(memory: Memory) -> list[str]:
    if cause := ignored_remote(memory, GLOBAL):
        memory.notice(cause)
    return [scope for scope, store in memory.scopes.items() if store.remote] or [REPO]


def _sync_store(
    memory: Memory, scope: str, options: SyncOptions, to: str | None, source: str | None
) -> StoreSynced:
    store = memory.scopes[scope]
    remote = required_remote(store) if scope == REPO else required_bare_remote(memory, scope)
    options = options._replace(keep_held=partial(keep_privately, memory, scope, "sync"))
    with reaching(memory, store):
        target = branch_on(remote, to) if to else None if options.mode == "restore" else usual_target(remote)
        if scope == REPO and (not store.tip() or not store.position.is_published):
            _warn_of_deployments(memory, store)
        outcome = run_round(
            memory, scope, options._replace(to=target, also=source and _commit_of(remote, source))
        )
    if scope == REPO and outcome.published and not options.dry_run:
        _bind_first_remote(store)
    target = target or remote
    return StoreSynced(
        scope=scope,
        remote=target.label,
        branch=target.branch,
        received=outcome.received,
        sent=outcome.sent,
        published=outcome.published,
        clashes=sorted(outcome.clashes),
        overruled=sorted(outcome.overruled),
        backup=outcome.backup,
        adopted=outcome.adopted,
        removed=outcome.removed,
        held_back=sorted(outcome.held),
    )


def _failed(memory: Memory, scope: str, error: KybError | OSError) -> StoreSynced:
    if isinstance(error, OSError):
        error = KybError(
            str(error), "check the file permissions and the free disk space, then try again", code="io"
        )
    store = memory.scopes[scope]
    failure = SyncFailure(error.code, redact(error.message), redact(error.hint), error.exit_code)
    memory.notice(f"{scope}: {failure.message}\n{failure.hint}")
    return StoreSynced(scope, store.remote and store.remote.label, store.branch, failure=failure)


def _commit_of(remote: Remote, text: str) -> str:
    """Return the commit that --from names: a branch as its remote has it now, or else a local revision."""
    try:
        found = Transport(branch_on(remote, text) or remote).peek()
    except InvalidInput:
        found = None
    if commit := found or remote.repository.commit_id(text):
        return commit
    raise NotFound(f"{quoted(text)} is neither a branch on {remote.name} nor a commit here", "check the name")


def _bind_first_remote(store: Store) -> None:
    """Bind a clone that had no remote to the one published to, as `init` often precedes `git remote add`."""
    try:
        marker = binding.read_own(store)
    except binding.Unbound:
        return
    if marker.remote is None and store.remote:
        binding.save(store, binding.describe(store, marker.id, store.remote.name))


def _warn_of_deployments(memory: Memory, store: Store) -> None:
    top = memory.repository.work_tree
    if top and any(os.path.exists(os.path.join(top, name)) for name in ("vercel.json", ".vercel")):
        memory.notice(
            "Vercel deploys every branch;"
            f" switch {store.branch} off under git.deploymentEnabled in its settings"
        )
