"""`group add`: joining a memory that several repositories share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from git_kyb.errors import Conflict, InvalidInput, NotFound
from git_kyb.git.config_file import ConfigFile
from git_kyb.git.remote_url import identity_of, spellings_of
from git_kyb.git.run import without_credentials
from git_kyb.memory.group_lookup import checked_group_name, find_group, required_group
from git_kyb.memory.group_rules import RULES
from git_kyb.memory.memory import Memory
from git_kyb.memory.scope_remotes import checked_url, fetch_bare_store
from git_kyb.memory.scopes import (
    GLOBAL_REMOTE,
    GROUP,
    GROUP_SETTINGS,
    REPO,
    Group,
    group_store,
    known_groups,
    scope_kept_at,
)
from git_kyb.ops.decorator import operation
from git_kyb.ops.share.freeze import set_frozen
from git_kyb.ops.share.group_list import GroupState, group_state
from git_kyb.registry.parameters import Arg, listed
from git_kyb.registry.results import Result
from git_kyb.registry.shared_arguments import GroupName
from git_kyb.text.plain import require_text


@dataclass
class Joined(GroupState, Result):
    changed: bool


@operation
def group_add(
    memory: Memory,
    name: GroupName,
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
    """Join a group, a memory that several repositories share, and fetch its entries.

    An empty git repository will do for a new group. With no rule, only this repository joins. The rules
    (--remote-org, --path-prefix, --stack) are kept in your own git config, and make every repository that
    matches a member: it must match each kind of rule, with any of its values.

    Example:
        git kyb group add platform git@example.com:acme/memory.git
        git kyb group add python-guild git@example.com:acme/python.git --remote-org acme --stack python
    """
    project, name = memory.repository, checked_group_name(name)
    rules = _checked_rules({"remoteOrg": remote_org, "pathPrefix": path_prefix, "stack": stack})
    known = find_group(memory, name)
    if url is not None:
        url = checked_url(memory, url)
    elif known is None:
        raise NotFound(f"there is no group {name} yet", f"give its URL: git kyb group add {name} URL")
    address = url or (known.url if known else "")
    _check_place(memory, name, address, known, is_for_many=bool(rules))
    fetch_bare_store(memory, group_store(project, name, address))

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
    return Joined(
        **vars(group_state(memory, required_group(memory, name))), changed=project.config.values != before
    )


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
    """Refuse to give a group a second repository, or a repository a second scope."""
    project = memory.repository
    # A URL whose store never had a commit was mistyped, and may simply be corrected.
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
            f"that repository is already used for the scope {holder}",
            f"join it by that name: git kyb group add {holder.removeprefix(GROUP)}"
            if holder.startswith(GROUP)
            else "give the group a repository of its own; an empty one will do",
            code="exists",
        )
