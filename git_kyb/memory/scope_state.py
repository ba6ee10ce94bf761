"""How each store stands, for `status` and `group list`."""

from dataclasses import dataclass

from git_kyb.git.run import without_credentials
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory import mailbox
from git_kyb.memory.memory import Memory
from git_kyb.memory.scope_remotes import ignored_remote, is_approved
from git_kyb.memory.scopes import DEFAULT_SCOPE, REPO, is_frozen
from git_kyb.memory.sync_notices import loss_notices
from git_kyb.store.divergence import explain, unsent_writes
from git_kyb.text.times import iso


@dataclass
class ScopeState:
    scope: str
    # The number of entries that are neither retracted nor superseded.
    entries: int
    tip: str | None
    # Whether new entries go here, and whether writes are refused.
    default: bool
    frozen: bool
    url: str | None
    published: bool
    # The number of writes not yet sent.
    unsent: int
    last_fetched: str | None
    # What keeps the store from being synced.
    problem: str | None


def scope_state(memory: Memory, scope: str) -> ScopeState:
    store, config = memory.scopes[scope], memory.repository.config
    tip, remote = store.tip(), store.remote
    for notice in loss_notices(store):
        memory.notice(notice)
    url = store.repository.config.get(f"remote.{remote.name}.url") if remote else None
    fetched = remote.last_fetched() if remote else None
    return ScopeState(
        scope=scope,
        entries=len(Snapshot(memory.index(scope)).current_docs) if tip else 0,
        tip=tip,
        default=scope == (config.get(DEFAULT_SCOPE) or REPO).strip().lower(),
        frozen=is_frozen(memory.repository, scope),
        url=without_credentials(url) if url else None,
        published=store.position.is_published,
        unsent=unsent_writes(store) if remote else 0,
        last_fetched=iso(fetched) if fetched else None,
        problem=_problem(memory, scope),
    )


def _problem(memory: Memory, scope: str) -> str | None:
    store = memory.scopes[scope]
    if store.remote is None:
        return ignored_remote(memory, scope)
    if obstacle := store.position.obstacle:
        return "; ".join(explain(obstacle, store.remote))
    if scope == REPO or memory.guest:
        return None
    if store.position.is_published and not is_approved(store):
        return "it is not synced after a push, until a person has run `git kyb sync`"
    return mailbox.last_failure(store.repository)
