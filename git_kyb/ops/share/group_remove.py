"""`group remove`: leaving a group."""

from dataclasses import dataclass
from typing import Annotated

from git_kyb.git.config_file import ConfigFile
from git_kyb.memory.group_lookup import checked_group_name, find_group, required_group
from git_kyb.memory.group_rules import RULES
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import DEFAULT_SCOPE, REPO
from git_kyb.ops.decorator import operation
from git_kyb.ops.share.freeze import set_frozen
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.registry.shared_arguments import GroupName
from git_kyb.store.divergence import unsent_writes
from git_kyb.text.plain import counted


@dataclass
class Left(Result):
    name: str
    scope: str
    changed: bool
    # Whether the group is still known, and this repository an exception to it.
    exception: bool


@operation
def group_remove(
    memory: Memory,
    name: GroupName,
    *,
    everywhere: Annotated[bool, Arg("Remove the group and its rules for all of your repositories.")] = False,
) -> Left:
    """Take this repository out of a group, even if the group's rules match it.

    No entry is deleted. Writes that were not yet sent go out with the next sync in another repository of
    the group.

    Example:
        git kyb group remove platform
    """
    project, group = memory.repository, required_group(memory, checked_group_name(name))
    before, store = project.config.values, group.store(project)
    local, own = ConfigFile(project, users_own=False), ConfigFile(project, users_own=True)
    for file in (local, own) if everywhere else (local,):
        for setting in ("url", "member", *RULES):
            file.remove(group.section + setting)
    if is_exception := find_group(memory, group.name) is not None:
        local.set(f"{group.section}member", "false")
        if everywhere:
            memory.notice(
                f"a config file that is not git's own still sets {group.section}url;"
                f" `git config --show-origin {group.section}url` names it"
            )
    else:
        set_frozen(memory, group.scope, False)
    if store.tip() and (unsent := unsent_writes(store)):
        memory.notice(
            f"{counted(unsent, 'write')} to {group.scope} not yet sent;"
            " `git kyb sync` in another repository of the group sends them"
        )
    if (project.config.get(DEFAULT_SCOPE) or "").strip().lower() == group.scope:
        memory.notice(f"{DEFAULT_SCOPE} still names it; run `git config {DEFAULT_SCOPE} {REPO}`")
    return Left(group.name, group.scope, project.config.values != before, is_exception)
