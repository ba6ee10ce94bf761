"""The repositories whose memories concern an agent: where it works, around that, and where its files lie."""

import os
from collections.abc import Iterator
from contextlib import suppress

from git_kyb.agents.hook_input import HookCall
from git_kyb.errors import KybError
from git_kyb.git.repository import Repository


def repositories_of(call: HookCall) -> list[Repository]:
    """Each repository once, inner ones first. Raises if git finds fault with all of the agent's folders."""
    found: list[Repository] = []
    failure = None
    for folder in call.folders:
        try:
            found += _outwards(Repository.discover(folder), call)
        except KybError as error:
            failure = failure if error.code == "not_a_repository" else error
    if failure and not found:
        raise failure
    tops = [one.work_tree for one in found if one.work_tree]
    folders = dict.fromkeys(os.path.dirname(os.path.realpath(path)) for path in call.paths)
    inner = []
    for top in dict.fromkeys(top for folder in folders for top in _tops_above(folder)):
        if top not in tops and any(top.startswith(f"{own}/") for own in tops):
            with suppress(KybError):
                inner.append(Repository.discover(top))
    # Of several worktrees of one repository, the one that the agent stands in counts.
    chosen = {one.common_dir: one for one in [*inner, *found[::-1]]}
    return [one for one in (*inner, *found) if chosen[one.common_dir] is one]


def top_of(folder: str) -> str | None:
    """The top of the work tree around a folder, as far as that can be told without git."""
    return next(_tops_above(os.path.realpath(folder)), None)


def _outwards(repository: Repository, call: HookCall) -> Iterator[Repository]:
    """A repository, and those around it that it is a part of.

    To lie in another's folder is not enough: a home folder may be a repository too.
    """
    yield repository
    top = repository.work_tree
    around = top_of(os.path.dirname(top)) if top else None
    if top and around and (call.comes_from_outside(top) or _is_submodule(repository, around)):
        with suppress(KybError):
            yield from _outwards(Repository.discover(around), call)


def _is_submodule(repository: Repository, around: str) -> bool:
    # The file spares most hooks a call of git.
    return os.path.exists(f"{around}/.gitmodules") and bool(
        repository.git("rev-parse", "--show-superproject-working-tree", check=False).text
    )


def _tops_above(folder: str) -> Iterator[str]:
    while folder != os.path.dirname(folder):
        if os.path.lexists(f"{folder}/.git"):
            yield folder
        folder = os.path.dirname(folder)
