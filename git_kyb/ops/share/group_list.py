"""`group list`: the groups, and why each applies."""

from dataclasses import dataclass

from git_kyb.git.run import without_credentials
from git_kyb.memory.memory import Memory
from git_kyb.memory.scope_state import ScopeState, scope_state
from git_kyb.memory.scopes import Group, known_groups
from git_kyb.ops.decorator import operation
from git_kyb.registry.results import Result


@dataclass
class GroupState:
    name: str
    scope: str
    url: str
    # Whether this repository reads the group, and why or why not.
    applies: bool
    why: str
    # The values of `remoteOrg`, `pathPrefix` and `stack`.
    rules: dict[str, list[str]]
    # None if the group does not apply to this repository.
    store: ScopeState | None


@dataclass
class Groups(Result):
    groups: list[GroupState]


@operation
def group_list(memory: Memory) -> Groups:
    """List the groups that are known here, and say why each applies to this repository or does not.

    Example:
        git kyb group list
    """
    return Groups([group_state(memory, group) for group in known_groups(memory.repository)])


def group_state(memory: Memory, group: Group) -> GroupState:
    store = scope_state(memory, group.scope) if group.applies else None
    url = without_credentials(group.url)
    return GroupState(group.name, group.scope, url, group.applies, group.why, group.rules, store)
