"""The rules by which a repository belongs to a group without having joined it."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from git_kyb.errors import InvalidInput
from git_kyb.git.repository import Repository
from git_kyb.git.run import without_credentials
from git_kyb.store.remote import remote_names
from git_kyb.text.plain import quoted

# The files that tell a stack: whole names, or endings.
STACKS = {
    "python": ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile"),
    "go": ("go.mod", "go.work"),
    "node": ("package.json",),
    "rust": ("Cargo.toml",),
    "java": ("pom.xml", "build.gradle", "build.gradle.kts"),
    "ruby": ("Gemfile", ".gemspec"),
    "php": ("composer.json",),
    "dotnet": (".sln", ".slnx", ".csproj", ".fsproj"),
    "cpp": ("CMakeLists.txt", "meson.build"),
    "swift": ("Package.swift",),
    "elixir": ("mix.exs",),
    "dart": ("pubspec.yaml",),
    "terraform": (".tf",),
}
_OTHER_NAMES = {
    **dict.fromkeys(("javascript", "js", "nodejs", "typescript", "ts"), "node"),
    "py": "python",
    "golang": "go",
    "kotlin": "java",
    "c#": "dotnet",
    "csharp": "dotnet",
    "c++": "cpp",
}
_SKIPPED_FOLDERS = ("doc", "docs", "examples", "node_modules", "third_party", "vendor")


class Rule(NamedTuple):
    holds: Callable[[Repository, str], bool]
    # Normalizes a value for storing, or refuses it.
    spelled: Callable[[str], str]
    if_so: str
    if_not: str


def _has_remote_in(project: Repository, org: str) -> bool:
    from git_kyb.git.remote_url import is_in_org, spellings_of

    urls = (url for name in remote_names(project) for url in project.config.all(f"remote.{name}.url"))
    return any(is_in_org(name, org) for url in urls for name in spellings_of(project.config, url))


def _organisation(text: str) -> str:
    from git_kyb.git.remote_url import identity_of

    org = identity_of(without_credentials(text)).removesuffix("/*")
    if not org.strip("./") or "@" in org:
        raise InvalidInput("that is not an organisation", "write it as acme, or as github.com/acme")
    return org


def _lies_under(project: Repository, prefix: str) -> bool:
    start = os.path.join(os.path.realpath(os.path.expanduser(prefix)), "")
    folders = filter(None, (project.work_tree, project.common_dir))
    return os.path.isabs(os.path.expanduser(prefix)) and any(
        os.path.join(os.path.realpath(folder), "").startswith(start) for folder in folders
    )


def _folder(text: str) -> str:
    """A folder as it is stored.

    A leading ~ is kept, so that the rule can follow its user to another machine.
    """
    return os.path.normpath(text) if text.startswith("~") else os.path.abspath(text)


def stacks_of(project: Repository) -> set[str]:
    """The project's stacks, judged by the files at the top of the work tree, or else one folder down."""
    top = _listing(project.work_tree) if project.work_tree else []
    return _stacks_shown_by(top) or _stacks_shown_by(
        file
        for folder in top
        if not folder.name.startswith(".") and folder.name not in _SKIPPED_FOLDERS
        if folder.is_dir(follow_symlinks=False)
        for file in _listing(folder.path)
    )


def _listing(folder: str) -> "list[os.DirEntry[str]]":
    with suppress(OSError), os.scandir(folder) as found:
        return list(found)
    return []


def _stacks_shown_by(files: "Iterable[os.DirEntry[str]]") -> set[str]:
    names = {part for file in files for part in (file.name, os.path.splitext(file.name)[1])}
    return {stack for stack, signs in STACKS.items() if names.intersection(signs)}


def _has_stack(project: Repository, stack: str) -> bool:
    return _OTHER_NAMES.get(stack.lower(), stack.lower()) in stacks_of(project)


def _stack(text: str) -> str:
    stack = _OTHER_NAMES.get(text.lower(), text.lower())
    if stack not in STACKS:
        raise InvalidInput(f"{quoted(text)} is not a known stack", f"use one of: {', '.join(STACKS)}")
    return stack


# The rules, by the name of their setting under kyb.group.NAME.
RULES = {
    "remoteOrg": Rule(_has_remote_in, _organisation, "it has a remote in {}", "it has no remote in {}"),
    "pathPrefix": Rule(_lies_under, _folder, "it is under {}", "it is not under {}"),
    "stack": Rule(_has_stack, _stack, "its stack is {}", "its stack is not {}"),
}


def judge(project: Repository, rules: dict[str, list[str]]) -> tuple[bool, str]:
    """Whether the rules hold, and why. Every kind of rule must match, with any one of its values."""
    reasons = []
    for name, values in rules.items():
        rule = RULES[name]
        matching = next((value for value in values if rule.holds(project, value)), None)
        if matching is None:
            return False, rule.if_not.format(" or ".join(values))
        reasons.append(rule.if_so.format(matching))
    return bool(reasons), " and ".join(reasons) or "this repository has not joined it"
