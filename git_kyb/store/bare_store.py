"""A bare repository that holds one store beside a project's own: private, a group's, or global."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from git_kyb.errors import KybError
from git_kyb.git.config import Config
from git_kyb.git.locks import locked
from git_kyb.git.refs import read_ref, read_refs, set_ref, swap_ref
from git_kyb.git.repository import Repository
from git_kyb.git.run import GitResult, run_git, without_credentials
from git_kyb.store.layout import DEFAULT_BRANCH
from git_kyb.store.old_synced import OLD_REFS
from git_kyb.store.remote import FETCH_STAMP, SENT_REFS, Remote

REMOTE = "origin"
# The user writes, signs and logs in as whoever they are in the project that the command runs in.
_BORROWED = (
    *("user.", "author.", "committer.", "gpg.", "commit.gpgsign", "core.fsync"),
    *("core.sshcommand", "ssh.variant", "credential.", "url.", "http.proxy", "http.ssl"),
)
_REMOTE_IDENTITY = "remote"


def data_folder() -> str:
    chosen = os.environ.get("XDG_DATA_HOME", "")
    return os.path.join(chosen if os.path.isabs(chosen) else os.path.expanduser("~/.local/share"), "kyb")


class BareStore(Repository):
    """The bare repository of a private, group or global store, created at its first write or fetch."""

    def __init__(self, scope: str, path: str, project: Repository, url: str | None = None) -> None:
        super().__init__(path, path)
        self.scope = scope
        self.url = url
        self._project = project

    @property
    def exists(self) -> bool:
        if not os.path.isdir(self.git_dir):
            # Finishes a `replace_with` that is under way or was cut short.
            with suppress(OSError):
                os.rename(f"{self.git_dir}.next", self.git_dir)
        return os.path.isdir(self.git_dir)

    def at(self, path: str) -> "BareStore":
        """A store like this one in another folder."""
        return BareStore(self.scope, path, self._project, self.url)

    def replace_with(self, path: str, aside: str) -> None:
        """Put a whole repository in this one's place. `aside` names the state that briefly holds the old."""
        import shutil

        waiting = self.at(f"{self.git_dir}.next")
        shutil.rmtree(waiting.git_dir, ignore_errors=True)
        os.rename(path, waiting.git_dir)
        os.rename(self.git_dir, waiting.state_path(aside))
        self.reload_config()
        if self.exists:
            shutil.rmtree(self.state_path(aside), ignore_errors=True)

    def remote_label(self, name: str) -> str:
        return without_credentials(self.url or name)

    def sync_command(self, option: str) -> str:
        return f"{super().sync_command(option)} --scope {self.scope}"

    @cached_property
    def config(self) -> Config:
        """The settings borrowed from the project, the remote, and the store's own hash function.

        Never saved: other projects use this store too.
        """
        values = {
            name: own for name, own in self._project.config.values.items() if name.startswith(_BORROWED)
        }
        with suppress(OSError), open(os.path.join(self.git_dir, "config"), "rb") as file:
            values |= (
                {"extensions.objectformat": ["sha256"]} if b"objectformat = sha256" in file.read() else {}
            )
        return Config(values | ({f"remote.{REMOTE}.url": [self.url]} if self.url else {}))

    def git(
        self,
        *arguments: str,
        stdin: bytes = b"",
        check: bool = True,
        environment: Mapping[str, str | None] | None = None,
        timeout: float | None = None,
    ) -> GitResult:
        # Settings go in the environment: as arguments, a credential would show in `ps`.
        settings = [(name, value) for name, own in self.config.values.items() for value in own]
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
        for number, (name, value) in enumerate(settings, first):
            variables |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
        given = {**variables, **(environment or {})}
        try:
            return super().git(*arguments, stdin=stdin, check=check, environment=given, timeout=timeout)
        except KybError as error:
            if error.code == "git":
                raise self._damaged(error) from None
            raise

    def _damaged(self, error: KybError) -> KybError:
        """A git error reworded to name this store; the usual hint would point to the project's repository."""
        import shlex

        anew = ", and `git kyb sync` fetches it again" if self.url else ""
        return KybError(
            f"in the store of {self.scope}, {error.message}",
            f"`git --git-dir {shlex.quote(self.git_dir)} fsck` checks it;"
            f" with that folder moved away the other scopes work{anew}",
            code="git",
        )

    def prepare(self) -> None:
        if not self.exists:
            self.create()
        if self.url:
            self._forget_other_remotes(self.url)

    def create(self, object_format: str = "sha1") -> None:
        """Create the repository in a scratch folder and rename it, so that a race leaves it whole or
        absent.
        """
        scratch = f"{self.git_dir}.{os.urandom(4).hex()}.partial"
        try:
            if self.git_dir.startswith(self._project.state_path()):
                self._project.make_folder(self._project.state_path())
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
                f"--object-format={object_format}",
                f"--initial-branch={DEFAULT_BRANCH}",
            ]
            run_git(None, ["init", *options, scratch], environment={"GIT_DEFAULT_REF_FORMAT": "files"})
            # `git remote get-url` knows only the remotes of which the repository's own file says something.
            with open(os.path.join(scratch, "config"), "a") as file:
                file.write(f'[remote "{REMOTE}"]\n\ttagOpt = --no-tags\n')
            os.rename(scratch, self.git_dir)
        except OSError:
            if not self.exists:
                raise
        finally:
            import shutil

            shutil.rmtree(scratch, ignore_errors=True)

    def _forget_other_remotes(self, url: str) -> None:
        """If the URL has changed, drop the refs and the fetch time that describe the earlier remote."""
        from git_kyb.git.remote_url import identity_of

        if self.read_state(_REMOTE_IDENTITY) != identity_of(url):
            with locked(self, "setup"):
                # Entries that were only fetched would go out of sight with their remote.
                own = f"refs/heads/{DEFAULT_BRANCH}"
                fetched = read_ref(self, f"refs/remotes/{REMOTE}/{DEFAULT_BRANCH}")
                if fetched and not read_ref(self, own):
                    swap_ref(self, own, None, fetched, "merge")
                for name in read_refs(self, "refs/remotes", OLD_REFS, SENT_REFS):
                    set_ref(self, name, None)
                self.write_state(Remote(self, REMOTE, DEFAULT_BRANCH).id_state, None)
                self.write_state(FETCH_STAMP, None)
                self.write_state(_REMOTE_IDENTITY, identity_of(url))
