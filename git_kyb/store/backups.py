"""Histories that were taken off the branch, and are kept where no push can reach them.

`git push --mirror` sends every ref. So a backup's ref names an empty commit, and only its reflog holds
the history, as `NAME@{1}`.
"""

import time

from git_kyb.entry.keys import digest
from git_kyb.git.refs import logged_values, read_refs
from git_kyb.git.repository import Repository

BACKUP_REFS = "refs/kyb/backup"
# What was given up after a rewrite of the remote or a loss lies directly there; what was taken back, here.
TAKEN_BACK_REFS = f"{BACKUP_REFS}/taken-back"
# An entry of a reflog never expires if it is dated in the future.
_FAR_AHEAD = {"GIT_COMMITTER_DATE": "@4070908800 +0000"}
_EMPTY_COMMIT = "tree {}\nauthor git kyb <> 0 +0000\ncommitter git kyb <> 0 +0000\n\nkyb: backup [skip ci]\n"


def keep_backup(repository: Repository, commit: str, folder: str = BACKUP_REFS) -> str:
    """Keep a commit, and return a revision that names it."""
    name = f"{folder}/{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{digest(commit, 8)}"
    _log(repository, name, commit)
    _log(repository, name, _empty_commit(repository))
    return f"{name}@{{1}}"


def backups(repository: Repository, folder: str = BACKUP_REFS) -> dict[str, str]:
    """The commit that each backup in a folder keeps, by the name of its ref."""
    refs = read_refs(repository, f"{folder}/*")
    empty = refs and _empty_commit(repository)
    return {
        name: commit
        for name, value in refs.items()
        for commit in (logged_values(repository, name) if value == empty else [value])
        if commit != empty
    }


def hide_plain_backups(repository: Repository) -> None:
    """Convert the backups whose refs name their commits, as earlier releases made them."""
    refs = read_refs(repository, f"{BACKUP_REFS}/*")
    empty = refs and _empty_commit(repository)
    for name, commit in refs.items():
        if empty and commit != empty:
            _log(repository, name, empty)


def _log(repository: Repository, name: str, commit: str) -> None:
    repository.git_durably(
        "update-ref", "--create-reflog", "-m", "kyb: backup", name, commit, environment=_FAR_AHEAD
    )


def _empty_commit(repository: Repository) -> str:
    text = _EMPTY_COMMIT.format(repository.git("mktree").text)
    return repository.git_durably("hash-object", "-w", "-t", "commit", "--stdin", stdin=text.encode()).text
