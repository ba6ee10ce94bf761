"""Joining and leaving groups: the stores that several repositories share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, TypeAlias

from git_kyb.entry.text import counted, quoted, require_text
from git_kyb.errors import Conflict, InvalidInput, NotFound
from git_kyb.git.config_file import ConfigFile
from git_kyb.git.remote_url import identity_of, spellings_of
from git_kyb.git.run import without_credentials
from git_kyb.memory.group_rules import RULES
from git_kyb.memory.memory import Memory
from git_kyb.memory.scope_remotes import checked_url, fetch_satellite
from git_kyb.memory.scope_state import ScopeState, scope_state
from git_kyb.memory.scopes import (
    DEFAULT_SCOPE,
    GLOBAL_REMOTE,
    GROUP,
    GROUP_NAME,
    GROUP_SETTINGS,
    REPO,
    Group,
    group_store,
    known_groups,
    scope_kept_at,
)
from git_kyb.ops.decorator import operation
from git_kyb.ops.share.freeze import set_frozen
from git_kyb.registry.parameters import Arg, listed
from git_kyb.registry.results import Result
from git_kyb.store.divergence import unsent_writes

Name: TypeAlias = Annotated[
    str, Arg("What the group is called here; its scope is group:GROUP.", metavar="GROUP")
]


@dataclass
class GroupState:
    name: str
    scope: str
    url: str
    # Whether this repository reads it, and why or why not.
    applies: bool
    why: str
    # The values of `remoteOrg`, `pathPrefix` and `stack`.
    rules: dict[str, list[str]]
    # None where it does not apply.
    store: ScopeState | None


@dataclass
class Groups(Result):
    groups: list[GroupState]


@dataclass
class Joined(GroupState, Result):
    changed: bool


@dataclass
class Left(Result):
    name: str
    scope: str
    changed: bool
    # Whether the group is still known, and this repository an exception to it.
    exception: bool


@operation
def group_add(
    memory: Memory,
    name: Name,
    url: Annotated[
        str | None, Arg("Its git repository; not needed for a group that is known.", metavar="URL")
    ] = None,
    *,
    remote_org: Annotated[
        Sequence[str], Arg("Every repository with a remote in this organisation.", metavar="ORG")
    ] = (),
    path_prefix: Annotated[Sequence[str], Arg("Every repository under this folder.", metavar="PATH")] = (),
    stack: Annotated[Sequence[str], Arg("Every repository of this stack: python, go, node…")] = (),
    frozen: Annotated[bool, Arg("Read it only; refuse writes.")] = False,
) -> Joined:
    """Join a group, and fetch what it knows. An empty git repository will do for a new one.

    With no rule, this repository joins. Rules are kept in your own git config, and make every
    repository that matches a member: it must match each kind of rule, with any of its values.

    Example:
        git kyb group add platform git@example.com:acme/memory.git
        git kyb group add python-guild git@example.com:acme/python.git --remote-org acme --stack python
    """
    project, name = memory.repository, _checked_name(name)
    rules = _checked_rules({"remoteOrg": remote_org, "pathPrefix": path_prefix, "stack": stack})
    known = _find(memory, name)
    if url is not None:
        url = checked_url(memory, url)
    elif known is None:
        raise NotFound(f"there is no group {name} yet", f"give its URL: git kyb group add {name} URL")
    address = url or (known.url if known else "")
    _check_place(memory, name, address, known, is_for_many=bool(rules))
    fetch_satellite(memory, group_store(project, name, address))

    before, section = project.config.values, known.section if known else f"{GROUP_SETTINGS}{name}."
    local, own = ConfigFile(project, users_own=False), ConfigFile(project, users_own=True)
    for rule, values in rules.items():
        for value in values:
            own.add(section + rule, value)
    if not rules:
        local.set(f"{section}member", "true")
    # Last, since it is the URL that makes the group known.
    for file in (own, local):
        if file is (own if rules else local) or (url and file.all(f"{section}url")):
            file.set(f"{section}url", without_credentials(address))
    if frozen:
        set_frozen(memory, GROUP + name, True)
    memory.close_indexes()
    memory.reload()
    return Joined(**vars(_state(memory, _required(memory, name))), changed=project.config.values != before)


@operation
def group_remove(
    memory: Memory,
    name: Name,
    *,
    everywhere: Annotated[bool, Arg("Drop its rules too, for every repository.")] = False,
) -> Left:
    """Take this repository out of a group. If the group has rules, it becomes an exception to them.

    No entry is deleted, and writes that were not sent wait for the next member's sync.

    Example:
        git kyb group remove platform
    """
    project, group = memory.repository, _required(memory, _checked_name(name))
    before, store = project.config.values, group.store(project)
    local, own = ConfigFile(project, users_own=False), ConfigFile(project, users_own=True)
    for file in (local, own) if everywhere else (local,):
        for setting in ("url", "member", *RULES):
            file.remove(group.section + setting)
    if is_exception := _find(memory, group.name) is not None:
        local.set(f"{group.section}member", "false")
        if everywhere:
            memory.notice(
                f"a config file that is not git's own still sets {group.section}url;"
                f" `git config --show-origin {group.section}url` names it"
            )
    else:
        set_frozen(memory, group.scope, False)
    if store.tip() and (unsent := unsent_writes(store)):
        memory.notice(f"{counted(unsent, 'write')} to {group.scope} not yet sent; a member's sync sends them")
    if (project.config.get(DEFAULT_SCOPE) or "").strip().lower() == group.scope:
        memory.notice(f"{DEFAULT_SCOPE} still names it; run `git config {DEFAULT_SCOPE} {REPO}`")
    return Left(group.name, group.scope, project.config.values != before, is_exception)


@operation
def group_list(memory: Memory) -> Groups:
    """List the groups that are known here, and say why each applies to this repository or does not.

    Example:
        git kyb group list
    """
    return Groups([_state(memory, group) for group in known_groups(memory.repository)])


def _state(memory: Memory, group: Group) -> GroupState:
    store = scope_state(memory, group.scope) if group.applies else None
    url = without_credentials(group.url)
    return GroupState(group.name, group.scope, url, group.applies, group.why, group.rules, store)


def _find(memory: Memory, name: str) -> Group | None:
    return next((group for group in known_groups(memory.repository) if group.name == name), None)


def _required(memory: Memory, name: str) -> Group:
    if group := _find(memory, name):
        return group
    raise NotFound(f"there is no group {name}", "`git kyb group list` shows the groups")


def _checked_name(text: str) -> str:
    name = text.strip().lower().removeprefix(GROUP)
    if not re.fullmatch(GROUP_NAME, name):
        # A URL in its place is the likely slip, and may hold a password.
        raise InvalidInput(
            f"{'that' if '@' in text else quoted(without_credentials(text))} is not a name for a group",
            "use up to 50 of a-z, 0-9, dots, dashes and underscores: git kyb group add NAME URL",
        )
    return name


def _checked_rules(typed: dict[str, Sequence[str]]) -> dict[str, list[str]]:
    for rule, values in typed.items():
        for value in listed(values):
            require_text(value, f"the rule {rule}")
            if not value.strip():
                raise InvalidInput(f"the rule {rule} is empty", "give it a value, or leave it out")
    return {
        rule: [RULES[rule].spelled(value.strip()) for value in listed(values)]
        for rule, values in typed.items()
        if values
    }


def _check_place(memory: Memory, name: str, url: str, known: Group | None, *, is_for_many: bool) -> None:
    """One name stands for one repository, and one repository has one name."""
    project = memory.repository
    # A URL that never gave or took an entry was a slip, and may simply be put right.
    if known and identity_of(known.url) != identity_of(url) and known.store(project).tip():
        raise Conflict(
            f"the group {name} is at {without_credentials(known.url)}",
            f"choose another name, or first run `git kyb group remove {name} --everywhere`",
            code="exists",
        )
    holder = scope_kept_at(project, url, (group for group in known_groups(project) if group.name != name))
    own_url = project.config.get(GLOBAL_REMOTE)
    if own_url and spellings_of(project.config, own_url) & spellings_of(project.config, url):
        holder = "global"
    # Rules may well be set from inside the repository that holds the group's memory.
    if holder and not (holder == REPO and is_for_many):
        raise Conflict(
            f"that repository holds the scope {holder} already",
            f"join it by that name: git kyb group add {holder.removeprefix(GROUP)}"
            if holder.startswith(GROUP)
            else "give the group a repository of its own; an empty one will do",
            code="exists",
        )
