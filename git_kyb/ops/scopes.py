"""Which stores a repository sees, and why."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from git_kyb.entry.keys import digest
from git_kyb.store.config import BOOLEANS
from git_kyb.store.repository import Repository
from git_kyb.store.satellite import Satellite, data_folder
from git_kyb.store.store import Store

PRIVATE, REPO, GROUP, GLOBAL = "private", "repo", "group:", "global"
# Nobody else reads these, so nothing shared may name what is in them.
PERSONAL = (PRIVATE, GLOBAL)
GLOBAL_REMOTE = "kyb.globalRemote"
GROUP_SETTINGS = "kyb.group."
# A file at the top of a work tree tells its stack.
STACKS = {
    "python": ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile"),
    "go": ("go.mod", "go.work"),
    "node": ("package.json",),
    "rust": ("Cargo.toml",),
    "java": ("pom.xml", "build.gradle", "build.gradle.kts"),
    "ruby": ("Gemfile",),
    "php": ("composer.json",),
    "dotnet": ("global.json", "Directory.Build.props"),
    "cpp": ("CMakeLists.txt", "meson.build"),
    "swift": ("Package.swift",),
    "elixir": ("mix.exs",),
    "terraform": ("main.tf",),
}


class Group(NamedTuple):
    name: str
    url: str
    applies: bool
    why: str

    @property
    def scope(self) -> str:
        return GROUP + self.name

    def store(self, project: Repository) -> Store:
        from git_kyb.store.identity import identity_of

        path = os.path.join(data_folder(), "groups", f"{digest(identity_of(self.url), 16)}.git")
        return Store(Satellite(path, project, self.url))


def stores_of(project: Repository) -> dict[str, Store]:
    """By scope, nearest first, whether or not anything has been written to them."""
    own_url = project.config.get(GLOBAL_REMOTE) or None
    return {
        PRIVATE: Store(Satellite(project.state_path("private.git"), project)),
        REPO: Store.of(project),
        **{group.scope: group.store(project) for group in known_groups(project) if group.applies},
        GLOBAL: Store(Satellite(os.path.join(data_folder(), "global.git"), project, own_url)),
    }


def is_frozen(project: Repository, scope: str) -> bool:
    named = {
        REPO if BOOLEANS.get(text.lower()) else text.strip().lower()
        for text in project.config.all("kyb.frozen")
    }
    in_group = scope.startswith(GROUP) and project.config.flag(
        f"{GROUP_SETTINGS}{scope.removeprefix(GROUP)}.frozen"
    )
    return scope in named or in_group


def known_groups(project: Repository) -> Iterator[Group]:
    for setting, urls in sorted(project.config.values.items()):
        if setting.startswith(GROUP_SETTINGS) and setting.endswith(".url") and urls[-1]:
            name = setting.removeprefix(GROUP_SETTINGS).removesuffix(".url")
            yield Group(name, urls[-1], *_membership(project, f"{GROUP_SETTINGS}{name}"))


def _membership(project: Repository, section: str) -> tuple[bool, str]:
    """Each kind of rule that the group has must hold, with any one of its values."""
    config = project.config
    if config.get(f"{section}.member") is not None:
        is_member = config.flag(f"{section}.member")
        return is_member, "this repository joined it" if is_member else "this repository is an exception"
    reasons = []
    for rule, (holds, wording) in RULES.items():
        values = config.all(f"{section}.{rule}")
        matching = next((value for value in values if holds(project, value)), None)
        if values and matching is None:
            return False, wording.format("not " + " or ".join(values))
        reasons += [wording.format(matching)] if values else []
    return bool(reasons), " and ".join(reasons) or "it has no rule"


def _has_remote_in(project: Repository, org: str) -> bool:
    from git_kyb.store.identity import is_in_org

    urls = (
        own
        for name, own in project.config.values.items()
        if name.startswith("remote.") and name.endswith(".url")
    )
    return any(is_in_org(url, org) for own in urls for url in own)


def _lies_under(project: Repository, prefix: str) -> bool:
    start = os.path.join(os.path.realpath(os.path.expanduser(prefix)), "")
    folders = filter(None, (project.work_tree, project.common_dir))
    return any(os.path.join(os.path.realpath(folder), "").startswith(start) for folder in folders)


def _has_stack(project: Repository, stack: str) -> bool:
    top = project.work_tree
    return bool(top) and any(os.path.exists(f"{top}/{name}") for name in STACKS.get(stack.lower(), ()))


RULES: dict[str, tuple[Callable[[Repository, str], bool], str]] = {
    "remoteOrg": (_has_remote_in, "its remote's organisation is {}"),
    "pathPrefix": (_lies_under, "its folder is {} or below"),
    "stack": (_has_stack, "its stack is {}"),
}
