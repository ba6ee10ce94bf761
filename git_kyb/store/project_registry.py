"""The repositories on this machine that have a memory, so that the members of a group can find each other."""

import os
from contextlib import suppress

from git_kyb.entry.keys import digest
from git_kyb.errors import KybError
from git_kyb.git.files import replace_file
from git_kyb.git.repository import Repository
from git_kyb.store.bare_store import data_folder


def note_project(project: Repository) -> None:
    """Add a repository to this machine's list. A failure does no harm and is ignored."""
    folder = os.path.realpath(project.common_dir)
    # The main work tree outlasts a linked one.
    top = os.path.dirname(folder) if os.path.basename(folder) == ".git" else project.work_tree or folder
    path = os.path.join(_folder(), digest(folder, 16))
    if not os.path.exists(path):
        with suppress(OSError):
            os.makedirs(_folder(), mode=0o700, exist_ok=True)
            replace_file(path, os.fsencode(top))


def noted_projects() -> list[Repository]:
    """The listed repositories, sorted by folder. A folder that is gone is dropped until it is used again."""
    from pathlib import Path

    found = {}
    for path in Path(_folder()).glob("?" * 16):
        with suppress(KybError, OSError):
            if os.path.isdir(folder := os.fsdecode(path.read_bytes())):
                found[folder] = Repository.discover(folder)
            else:
                path.unlink()
    return [found[folder] for folder in sorted(found)]


def _folder() -> str:
    return os.path.join(data_folder(), "repositories")
