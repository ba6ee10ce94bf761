"""How each store stands, for `status` and `group list`."""

from dataclasses import dataclass

from git_kyb.entry.times import iso
from git_kyb.index.snapshot import Snapshot
from git_kyb.ops.memory import Memory
from git_kyb.ops.scopes import (
    DEFAULT_SCOPE,
    GLOBAL,
    GLOBAL_REMOTE,
    REPO,
    is_frozen,
    known_groups,
    scope_kept_at,
)
from git_kyb.store.git import without_credentials
from git_kyb.store.position import explain, unsent_writes


@dataclass
class ScopeState:
    scope: str
    # Those that are neither retracted nor superseded.
    entries: int
    tip: str | None
    # Whether new entries go here, and whether writes are refused.
    default: bool
    frozen: bool
    url: str | None
    published: bool
    # Counted in writes.
    unsent: int
    last_fetched: str | None
    # What keeps it from being synced.
    problem: str | None


def scope_state(memory: Memory, scope: str) -> ScopeState:
    store, config = memory.scopes[scope], memory.repository.config
    tip, remote = store.tip(), store.remote
    url = remote and store.repository.config.get(f"remote.{remote.name}.url")
    fetched = remote.last_fetched() if remote else None
    obstacle = store.position.obstacle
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
        problem="; ".join(explain(obstacle, remote))
        if obstacle and remote
        else ignored_remote(memory, scope),
    )


def ignored_remote(memory: Memory, scope: str) -> str | None:
    """Why the global memory has no remote, although a setting gives it one."""
    project = memory.repository
    url = project.config.get(GLOBAL_REMOTE) if scope == GLOBAL else None
    shared = url and scope_kept_at(project, url, known_groups(project))
    return (
        f"{GLOBAL_REMOTE} is ignored, as others read that repository as the scope {shared}"
        if shared
        else None
    )
