"""Asking git which repository a folder belongs to."""

import os
from typing import NamedTuple

from git_kyb.errors import KybError
from git_kyb.git.config import system_file, usual_files
from git_kyb.git.in_thread import meanwhile
from git_kyb.git.remembered import Remembered
from git_kyb.git.run import LOCATING_VARIABLES, failure, run_git


class Place(NamedTuple):
    git_dir: str
    common_dir: str
    work_tree: str | None
    prefix: str


_places: Remembered[Place] = Remembered()


def find_place(path: str | None) -> Place:
    if path is not None and not os.path.isdir(path):
        raise KybError(f"{path} is not a folder", "name a folder in a repository", code="not_a_repository")
    try:
        folder = os.path.realpath(path or ".")
    except OSError:
        # The current folder has been deleted, which git will report.
        return _ask_git(path)

    def ask() -> tuple[Place, list[str] | None]:
        # The first time, that takes one or two more runs of git.
        finding = meanwhile(system_file)
        place = _ask_git(path)
        finding()
        return place, _files_consulted(place, folder)

    return _places.get((folder, not path), ask)


def _ask_git(path: str | None) -> Place:
    questions = ["--git-dir", "--git-common-dir", "--is-inside-work-tree", "--show-prefix", "--show-cdup"]
    found = run_git(
        None,
        ["rev-parse", "--path-format=absolute", *questions],
        check=False,
        cwd=path,
        environment={} if path else {name: os.environ.get(name) for name in LOCATING_VARIABLES},
    )
    if not found.ok and b"not a git repository" in found.errors:
        raise KybError(
            "this is not a git repository",
            "change into one, or make one with `git init`",
            code="not_a_repository",
        )
    if not found.ok:
        raise failure(found)
    if found.text.startswith("--path-format"):
        raise KybError("this git is too old", "install git 2.31 or later", code="no_git")
    git_dir, common_dir, inside, prefix, up = [*found.text.split("\n"), "", ""][:5]
    top = os.path.realpath(os.path.join(path or ".", up)) if inside == "true" else None
    return Place(git_dir, common_dir, top, prefix)


def _files_consulted(place: Place, folder: str) -> list[str] | None:
    """What git looks at on its way from the folder up to the top of the work tree."""
    if not place.work_tree or "GIT_DIR" in os.environ:
        return None
    files = [
        f"{place.git_dir}/HEAD",
        f"{place.git_dir}/commondir",
        *usual_files(place.git_dir, place.common_dir),
    ]
    for _ in range(place.prefix.count("/") + 1):
        files += [folder, f"{folder}/.git", f"{folder}/objects"]
        folder = os.path.dirname(folder)
    return files
