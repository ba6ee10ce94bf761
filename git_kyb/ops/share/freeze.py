"""`freeze`: making a scope refuse writes."""

from dataclasses import dataclass
from typing import Annotated, TypeAlias

from git_kyb.git.config_file import ConfigFile
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import FROZEN, GLOBAL, frozen_scope, is_frozen, known_groups
from git_kyb.ops.decorator import operation
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result

Scope: TypeAlias = Annotated[str, Arg("One of repo, private, global and group:NAME.", metavar="SCOPE")]


@dataclass
class Frozen(Result):
    scope: str
    frozen: bool
    changed: bool


@operation
def freeze(memory: Memory, scope: Scope) -> Frozen:
    """Make a scope read-only. It is still read and synced.

    This is your own setting, not the team's. For global and for a group with rules it applies in all of
    your repositories; otherwise in this clone.

    Example:
        git kyb freeze group:platform
    """
    scope = memory.scope(scope)
    return Frozen(scope, True, set_frozen(memory, scope, True))


def set_frozen(memory: Memory, scope: str, frozen: bool) -> bool:
    """Freeze or unfreeze a scope in git's config. Return False if it was in that state already."""
    project = memory.repository
    if is_frozen(project, scope) == frozen:
        return False
    local, own = ConfigFile(project, users_own=False), ConfigFile(project, users_own=True)
    for file in (local, own):
        for value in file.all(FROZEN):
            if frozen_scope(value) == scope:
                file.remove(FROZEN, value)
    if frozen and (scope == GLOBAL or any(one.rules for one in known_groups(project) if one.scope == scope)):
        own.add(FROZEN, scope)
    # A `false` in the repository's config cancels the user's own list.
    if frozen and not is_frozen(project, scope):
        local.add(FROZEN, scope)
    return True
