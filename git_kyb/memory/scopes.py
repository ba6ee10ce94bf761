"""Which stores a repository sees, and why."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from git_kyb.entry.keys import digest
from git_kyb.git.config import BOOLEANS
from git_kyb.git.repository import Repository
from git_kyb.store.bare_store import BareStore, data_folder
from git_kyb.store.layout import DEFAULT_BRANCH
from git_kyb.store.store import Store

PRIVATE, REPO, GROUP, GLOBAL = "private", "repo", "group:", "global"
# Nobody else reads these scopes, so nothing shared may name what is in them.
PERSONAL = (PRIVATE, GLOBAL)
DEFAULT_SCOPE = "kyb.defaultScope"
FROZEN = "kyb.frozen"
GLOBAL_REMOTE = "kyb.globalRemote"
GROUP_SETTINGS = "kyb.group."
GROUP_NAME = r"[a-z0-9][a-z0-9._-]{0,49}"


class Group(NamedTuple):
    name: str
    # What the names of its settings start with. Git tells letter case apart there, and scopes do not.
    section: str
    url: str
    rules: dict[str, list[str]]
    applies: bool
    why: str

    @property
    def scope(self) -> str:
        return GROUP + self.name

    def store(self, project: Repository) -> Store:
        return group_store(project, self.name, self.url)


def stores_of(project: Repository) -> dict[str, Store]:
    """The project's stores by scope, nearest first, whether or not anything has been written to them."""
    groups = known_groups(project)
    own_url = project.config.get(GLOBAL_REMOTE) or None
    if own_url and scope_kept_at(project, own_url, groups):
        own_url = None
    return {
        PRIVATE: Store(BareStore(PRIVATE, _private_path(project), project)),
        REPO: Store.of(project),
        **{group.scope: group.store(project) for group in groups if group.applies},
        GLOBAL: Store(BareStore(GLOBAL, os.path.join(data_folder(), "global.git"), project, own_url)),
    }


def group_store(project: Repository, name: str, url: str) -> Store:
    """A group's store. This machine has one for each remote, whatever the group's name or URL spelling."""
    from git_kyb.git.remote_url import identity_of

    path = os.path.join(data_folder(), "groups", f"{digest(identity_of(url), 16)}.git")
    return Store(BareStore(GROUP + name, path, project, url))


def _private_path(project: Repository) -> str:
    """The path of the private store. Where several accounts share one clone, each has its own."""
    path = project.state_path("private.git")
    is_another_users = os.path.isdir(path) and not os.access(path, os.R_OK | os.X_OK)
    return project.state_path(f"private-{os.getuid()}.git") if is_another_users else path


def frozen_scope(value: str) -> str:
    """The scope that one value of kyb.frozen names; a plain `true` means the repository's own."""
    text = value.strip().lower()
    return REPO if BOOLEANS.get(text) else text


def is_frozen(project: Repository, scope: str) -> bool:
    """Whether kyb.frozen names the scope.

    As in git's lists, `false` or an empty value cancels earlier ones.
    """
    for named in map(frozen_scope, reversed(project.config.all(FROZEN))):
        if named == scope or named in BOOLEANS:
            return named == scope
    return False


def known_groups(project: Repository) -> list[Group]:
    """Every group in the settings, sorted by name, including those that do not apply here."""
    sections = {
        name: setting.removesuffix("url")
        for setting, urls in project.config.values.items()
        if setting.startswith(GROUP_SETTINGS) and setting.endswith(".url") and urls[-1]
        if re.fullmatch(GROUP_NAME, name := setting[len(GROUP_SETTINGS) : -len(".url")].lower())
    }
    groups: list[Group] = []
    for name, section in sorted(sections.items()):
        group = _group(project, name, section)
        # One store under two scopes would shadow itself, and a move between them would delete the entry.
        same_store = scope_kept_at(project, group.url, (own for own in groups if own.applies))
        if group.applies and same_store:
            group = group._replace(
                applies=False, why=f"its entries are already available as the scope {same_store}"
            )
        groups.append(group)
    return groups


def scope_kept_at(project: Repository, url: str, groups: Iterable[Group]) -> str | None:
    """The scope, the repository's own or one of these groups, that is shared through that URL."""
    from git_kyb.git.remote_url import spellings_of

    config, own = project.config, Store.of(project)
    urls = {group.scope: [group.url] for group in groups}
    if own.branch == DEFAULT_BRANCH:
        name = own.remote.name if own.remote else ""
        remote_urls = [*config.all(f"remote.{name}.url"), *config.all(f"remote.{name}.pushurl")]
        urls[REPO] = [project.common_dir, *remote_urls]
    wanted = spellings_of(config, url)
    return next(
        (scope for scope, held in urls.items() if any(wanted & spellings_of(config, one) for one in held)),
        None,
    )


def _group(project: Repository, name: str, section: str) -> Group:
    from git_kyb.memory.group_rules import RULES, judge

    config = project.config
    rules = {
        rule: values
        for rule in RULES
        if (values := [*dict.fromkeys(filter(None, config.all(section + rule)))])
    }
    if config.get(f"{section}member") is None:
        applies, why = judge(project, rules)
    else:
        applies = config.flag(f"{section}member")
        why = "this repository joined it" if applies else "this repository has left it"
    return Group(name, section, config.get(f"{section}url") or "", rules, applies, why)
