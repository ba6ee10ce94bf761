"""`status`: the state of the memory at a glance."""

from dataclasses import dataclass

from git_kyb.entry.fields import STANDINGS
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.guest_redaction import without_any_place
from git_kyb.memory.memory import REPO, Memory
from git_kyb.memory.scope_state import ScopeState, scope_state
from git_kyb.memory.sharing_state import Sharing, sharing_state
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.capture import why_trailers_wait
from git_kyb.ops.setup.index import IndexState, index_state
from git_kyb.ops.setup.recall_state import RecallState, recall_state
from git_kyb.ops.setup.source_state import sources_state


@dataclass
class Status(IndexState):
    branch: str
    standings: dict[str, int]
    # Files on the branch that cannot be read.
    broken: int
    agent: str | None
    sharing: Sharing
    scopes: list[ScopeState]
    # What keeps trailers from being shared when their commits land.
    trailer_problem: str | None = None
    # None where recall has never been asked in this clone.
    recall: RecallState | None = None


@operation
def status(memory: Memory) -> Status:
    """Show how many entries there are, how search works here, and whether sharing and the hooks work.

    Example:
        git kyb status
    """
    snapshots = [Snapshot(memory.index(scope)) for scope in memory.stores]
    counts = {name: sum(len(own.docs & own.with_standing([name])) for own in snapshots) for name in STANDINGS}
    state = Status(
        **vars(index_state(memory)),
        branch=memory.stores[REPO].branch,
        standings={name: count for name, count in counts.items() if count},
        broken=sum(len(own.docs) for own in snapshots) - sum(counts.values()),
        agent=memory.agent,
        sharing=sharing_state(memory),
        scopes=[scope_state(memory, scope) for scope in memory.scopes],
        trailer_problem=why_trailers_wait(memory),
        recall=recall_state(memory),
    )
    state.sources = sources_state(memory)
    return without_any_place(memory.repository, state) if memory.guest else state
