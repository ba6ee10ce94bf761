"""The one place that starts git."""

import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from git_kyb.errors import KybError

# These aim git at one repository. A hook inherits them, and would write to the wrong store.
LOCATING_VARIABLES = (
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
    "GIT_GRAFT_FILE",
    "GIT_SHALLOW_FILE",
    "GIT_CONFIG",
)
# Messages are matched in English, and a past answer must not depend on one clone's replace refs.
_FIXED_ENVIRONMENT = {"LANGUAGE": "en", "GIT_NO_REPLACE_OBJECTS": "1", "GIT_OPTIONAL_LOCKS": "0"}
# Git's messages for a full disk. In the last two, git does not name the cause.
_NO_ROOM = (
    rb"(?m)^(?!remote:).*(No space left|Out of diskspace|quota exceeded|File too large|signal 25"
    rb"|couldn't write|cannot create keep file)"
)


class GitResult(NamedTuple):
    status: int
    output: bytes
    errors: bytes

    @property
    def ok(self) -> bool:
        return self.status == 0

    @property
    def lacks_room(self) -> bool:
        return not self.ok and (self.status == -signal.SIGXFSZ or bool(re.search(_NO_ROOM, self.errors)))

    @property
    def text(self) -> str:
        return os.fsdecode(self.output).removesuffix("\n")

    @property
    def complaint(self) -> str:
        """What git said on stderr, fit to be shown."""
        from git_kyb.text.secrets import redact

        lines = self.errors.decode(errors="replace").splitlines()
        kept = (line.rstrip() for line in lines if line.strip() and not line.startswith("hint:"))
        told = "\n".join(line.removeprefix("fatal: ").removeprefix("error: ") for line in kept)
        return redact(without_credentials(told))


def run_git(
    git_dir: str | None,
    arguments: Sequence[str],
    *,
    stdin: bytes = b"",
    check: bool = True,
    environment: Mapping[str, str | None] | None = None,
    cwd: str | None = None,
    timeout: float | None = None,
) -> GitResult:
    """Run git on `git_dir`. In `environment`, None unsets a variable."""
    variables = {
        **os.environ,
        **dict.fromkeys(LOCATING_VARIABLES),
        **_FIXED_ENVIRONMENT,
        **(environment or {}),
    }
    try:
        process = subprocess.run(
            ["git", *([f"--git-dir={git_dir}"] if git_dir else []), *arguments],
            input=stdin,
            capture_output=True,
            cwd=cwd,
            timeout=timeout,
            env={name: value for name, value in variables.items() if value is not None},
        )
        result = GitResult(process.returncode, process.stdout, process.stderr)
    except subprocess.TimeoutExpired:
        result = GitResult(1, b"", f"git gave no answer in {timeout:g} seconds".encode())
    except FileNotFoundError as error:
        if error.filename != "git":
            raise
        raise KybError("git is not on the PATH", "install git 2.31 or later", code="no_git") from None
    if check and not result.ok:
        raise failure(result)
    return result


def without_credentials(text: str) -> str:
    """Strip whatever may be a credential from a URL, or from the URLs in a text. An ssh user name stays."""
    text = re.sub(r"(?i)(ssh://[^/:@\s]*):[^/\s]*@", r"\1@", text)
    text = re.sub(r"(?i)(?<!ssh)://[^/\s]*@", "://", text)
    # A password with a bare slash in it makes no valid URL, and git then quotes all of it.
    text = re.sub(r"://[^/:@\s\[]*:(?!\d*/)[^@\s]*@", "://", text)
    return re.sub(r"(://[^?\s]*)\?[^\s']*", r"\1", text)


def failure(result: GitResult) -> KybError:
    ending = signal.strsignal(-result.status) if result.status < 0 else f"exit status {result.status}"
    return KybError(
        f"git failed: {result.complaint or ending}",
        "check that the disk has room, and try again"
        if result.lacks_room
        else "fix what git reports and try again; `git fsck` checks the repository",
        code="git",
    )
