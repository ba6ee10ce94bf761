"""A bare repository that holds one store beside a project's own: private, a group's, or global."""

import os
import shutil
from collections.abc import Mapping
from functools import cached_property

from git_kyb.errors import KybError
from git_kyb.store.config import Config
from git_kyb.store.git import GitResult, run_git
from git_kyb.store.layout import DEFAULT_BRANCH
from git_kyb.store.locks import locked
from git_kyb.store.refs import read_refs, set_ref
from git_kyb.store.repository import Repository

REMOTE = "origin"
# A write is by whoever the user is in the project that it was made from.
_BORROWED = ("user.", "author.", "committer.", "gpg.", "commit.gpgsign", "core.fsync")
_FETCH_ALL = f"+refs/heads/*:refs/remotes/{REMOTE}/*"


def data_folder() -> str:
    return os.path.join(os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share"), "kyb")


class Satellite(Repository):
    """It does not exist until something is written to it or fetched into it."""

    def __init__(self, path: str, project: Repository, url: str | None = None) -> None:
        super().__init__(path, path)
        self.url = url
        self._project = project

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.git_dir)

    @cached_property
    def config(self) -> Config:
        """Known without asking git, since nobody else sets this repository up."""
        values = {
            name: own for name, own in self._project.config.values.items() if name.startswith(_BORROWED)
        }
        return Config(values | ({f"remote.{REMOTE}.url": [self.url]} if self.url else {}))

    def git(
        self,
        *arguments: str,
        stdin: bytes = b"",
        check: bool = True,
        environment: Mapping[str, str | None] | None = None,
        timeout: float | None = None,
    ) -> GitResult:
        borrowed = (
            f"{name}={own[-1]}" for name, own in self.config.values.items() if name.startswith(_BORROWED)
        )
        options = (part for setting in borrowed for part in ("-c", setting))
        return super().git(
            *options, *arguments, stdin=stdin, check=check, environment=environment, timeout=timeout
        )

    def prepare(self) -> None:
        if not self.exists:
            self._create()
        if self.url and self.read_state("url") != self.url:
            with locked(self, "setup"):
                self._point_at(self.url)

    def _create(self) -> None:
        """Beside its place, then moved there, so that it is whole or absent whoever else tries too."""
        scratch = f"{self.git_dir}.{os.urandom(4).hex()}.partial"
        try:
            os.makedirs(scratch, mode=0o700)
        except OSError as error:
            raise KybError(
                f"cannot write in {os.path.dirname(self.git_dir)}: {error.strerror}",
                "run this outside a read-only sandbox; an agent can write through `git kyb mcp`",
                code="read_only",
            ) from None
        try:
            options = [
                "--quiet",
                "--bare",
                "--template=",
                "--object-format=sha1",
                f"--initial-branch={DEFAULT_BRANCH}",
            ]
            run_git(None, ["init", *options, scratch], environment={"GIT_DEFAULT_REF_FORMAT": "files"})
            os.rename(scratch, self.git_dir)
        except OSError:
            if not self.exists:
                raise
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def _point_at(self, url: str) -> None:
        from git_kyb.store.identity import identity_of

        # What another remote held says nothing about this one.
        if identity_of(self.read_state("url")) != identity_of(url):
            for name in read_refs(self, "refs/remotes", "refs/kyb/synced"):
                set_ref(self, name, None)
        self.git("config", "--", f"remote.{REMOTE}.url", url)
        self.git("config", f"remote.{REMOTE}.fetch", _FETCH_ALL)
        self.write_state("url", url)
