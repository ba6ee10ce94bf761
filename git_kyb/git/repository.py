"""A git repository: where it is and how it is set up."""

import os
from collections.abc import Mapping
from functools import cached_property

from git_kyb.git.config import Config
from git_kyb.git.discovery import find_place
from git_kyb.git.files import read_text, replace_file
from git_kyb.git.ref_files import head_value
from git_kyb.git.run import GitResult, run_git

_LONGEST_PATH = 5000


class Repository:
    # The scope of the store that this repository holds.
    scope = "repo"
    # Set for every run of git in it.
    variables: Mapping[str, str] = {}
    # An editor's texts, by path from the top. They are read in place of the work tree's files.
    unsaved: Mapping[str, str] = {}

    def __init__(self, git_dir: str, common_dir: str, work_tree: str | None = None, prefix: str = "") -> None:
        self.git_dir = git_dir
        self.common_dir = common_dir
        self.work_tree = work_tree
        # The folder that the user stands in, from the top of the work tree.
        self.prefix = prefix

    def remote_label(self, name: str) -> str:
        """The name by which messages refer to a remote."""
        return name

    def sync_command(self, option: str) -> str:
        """The command line that syncs this repository's store with the given option."""
        return f"git kyb sync --{option}"

    @classmethod
    def discover(cls, path: str | None = None) -> "Repository":
        """The repository around `path`; with no path, the one that git itself would use, GIT_DIR included."""
        return cls(*find_place(path))

    @cached_property
    def config(self) -> Config:
        return Config.read(self.git_dir, self.common_dir, self.work_tree)

    def reload_config(self) -> None:
        self.__dict__.pop("config", None)

    @property
    def exists(self) -> bool:
        return True

    def prepare(self) -> None:
        """Make the repository ready for writing. The user's own repository needs nothing."""

    def state_path(self, *names: str) -> str:
        """A path for local state, which all worktrees share and no push carries."""
        return os.path.join(self.common_dir, "kyb", *names)

    def git(
        self,
        *arguments: str,
        stdin: bytes = b"",
        check: bool = True,
        environment: Mapping[str, str | None] | None = None,
        timeout: float | None = None,
    ) -> GitResult:
        # Relative remote URLs and pathspecs are meant from the top of the work tree.
        return run_git(
            self.git_dir,
            arguments,
            stdin=stdin,
            check=check,
            environment={**self.variables, **(environment or {})},
            cwd=self.work_tree or self.git_dir,
            timeout=timeout,
        )

    def git_durably(
        self,
        *arguments: str,
        stdin: bytes = b"",
        check: bool = True,
        environment: Mapping[str, str | None] | None = None,
    ) -> GitResult:
        """Run git so that what it writes outlasts a power cut, unless the user has chosen otherwise."""
        fsync = [] if self.config.get("core.fsync") else ["-c", "core.fsync=loose-object,reference"]
        return self.git(*fsync, *arguments, stdin=stdin, check=check, environment=environment)

    def path_from_top(self, typed: str) -> str | None:
        """Make a path typed in the current folder relative to the top of the worktree that it lies in.

        That may be another worktree of this repository. None if it lies in none.
        """
        full = self._full_path(typed)
        return _path_below(self.other_worktree_of(typed) or self.work_tree or "/", full)

    def path_in_work_tree(self, typed: str) -> str | None:
        """As `path_from_top`, for a file to be written: the path names that very file from our own top."""
        return _path_below(self.work_tree or "/", self._full_path(typed))

    def other_worktree_of(self, typed: str) -> str | None:
        """The top of another worktree of this repository, inside ours or not, that holds the path."""
        folder = self._full_path(typed)
        while folder not in (self.work_tree, os.path.dirname(folder)):
            if self._is_top(folder):
                return folder
            folder = os.path.dirname(folder)
        return None

    def _full_path(self, typed: str) -> str:
        full = os.path.normpath(os.path.join(self.work_tree or "/", self.prefix, typed))
        top = self.work_tree or "/"
        if "\0" in typed or f"{full}/".startswith(f"{top}/"):
            return full
        # Links are followed only as far as the work tree, since anchors may name those inside it.
        parts = full.split("/")
        for count in range(2, len(parts) + 1):
            real = os.path.realpath("/".join(parts[:count]))
            if f"{real}/".startswith(f"{top}/"):
                return os.path.join(real, *parts[count:])
        return os.path.join(os.path.realpath(os.path.dirname(full)), parts[-1])

    def _is_top(self, folder: str) -> bool:
        git_dir = os.path.join(folder, ".git")
        if os.path.isfile(git_dir) and os.access(git_dir, os.R_OK):
            with open(git_dir, "rb") as file:
                named = os.fsdecode(file.readline(_LONGEST_PATH)).removeprefix("gitdir:").strip()
            git_dir = os.path.join(folder, named)
        if not os.path.isdir(git_dir):
            return False
        git_dir, common = os.path.realpath(git_dir), os.path.realpath(self.common_dir)
        return git_dir == common or os.path.dirname(git_dir) == os.path.join(common, "worktrees")

    def commit_id(self, revision: str) -> str | None:
        if "\0" in revision:
            return None
        if revision == "HEAD" and (head := head_value(self.git_dir, self.common_dir)) is not None:
            return head or None
        found = self.git(
            "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}", check=False
        )
        return found.text if found.ok and found.text.isalnum() else None

    def commit_time(self, commit: str) -> int:
        return int(self.git("rev-list", "--timestamp", "-1", commit, "--").text.split()[0])

    def is_ancestor(self, older: str, newer: str) -> bool:
        return older == newer or self.git("merge-base", "--is-ancestor", older, newer, check=False).ok

    def shallow_commits(self) -> set[str]:
        """The commits whose parents a shallow clone lacks."""
        return set(read_text(os.path.join(self.common_dir, "shallow")).split())

    @property
    def promisor(self) -> str | None:
        """The remote that a partial clone gets its missing objects from."""
        for name in self.config.values:
            if name.startswith("remote.") and name.endswith(".promisor") and self.config.flag(name):
                return name.removeprefix("remote.").removesuffix(".promisor")
        return self.config.get("extensions.partialClone")

    def read_state(self, name: str) -> str:
        """The text of a small file of local state; empty if there is none."""
        return read_text(self.state_path(name))

    def write_state(self, name: str, text: str | None) -> None:
        """Replace or (None) remove a file of local state."""
        path = self.state_path(name)
        if text is not None:
            self.make_folder(os.path.dirname(path))
            replace_file(path, text.encode(errors="surrogateescape"))
            self.share(path)
        elif os.path.lexists(path):
            os.unlink(path)

    def make_folder(self, path: str) -> None:
        """Create a folder for local state, open to the same people as the repository."""
        if os.path.isdir(path):
            return
        self.make_folder(os.path.dirname(path))
        os.makedirs(path, exist_ok=True)
        self.share(path)

    def share(self, path: str) -> None:
        """In a shared repository, give a file or folder of ours the permissions of `refs/`."""
        if self.config.get("core.sharedRepository") and os.stat(path).st_uid == os.getuid():
            mode = os.stat(os.path.join(self.common_dir, "refs")).st_mode
            os.chmod(path, mode & (0o2777 if os.path.isdir(path) else 0o666))


class Nowhere(Repository):
    """The Repository used outside any repository, where the user's settings and own stores still exist."""

    @property
    def exists(self) -> bool:
        return False


def _path_below(top: str, full: str) -> str | None:
    path = os.path.relpath(full, top)
    return None if path.split("/")[0] == ".." else path
