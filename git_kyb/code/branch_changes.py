"""The files that the work under way has changed."""

import os

from git_kyb.code.commits import OFFLINE
from git_kyb.code.default_branch import DefaultBranch
from git_kyb.git.repository import Repository
from git_kyb.store.remote import usual_remote

_MOST_PATHS = 500
# In a huge work tree `git status` is given up after this long, and only the commits count.
_STATUS_SECONDS = 2


def changed_paths(repository: Repository) -> list[str]:
    """The paths with uncommitted changes, then those changed since the branch left the default branch."""
    if not repository.work_tree:
        return []

    def lines(*arguments: str, timeout: float | None = None) -> list[str]:
        options = ("-z", "--no-renames", "--ignore-submodules")
        done = repository.git(
            *arguments[:1], *options, *arguments[1:], check=False, environment=OFFLINE, timeout=timeout
        )
        return os.fsdecode(done.output).split("\0")[:-1]

    paths = [line[3:].rstrip("/") for line in lines("status", "--porcelain", timeout=_STATUS_SECONDS)]
    default = DefaultBranch(repository, usual_remote(repository))
    if base := default.remote_tip() or default.local_tip():
        paths += lines("diff", "--name-only", "--no-relative", f"{base}...HEAD", "--")
    # An anchor is text, so it cannot name a file whose name is not printable text.
    return [path for path in dict.fromkeys(paths) if path.isprintable()][:_MOST_PATHS]
