"""Running one version of `git kyb`, a release or today's, in repositories with a home of their own."""

import json
import os
import shlex
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from unittest import mock

import pytest

from git_kyb.cli import main
from git_kyb.cli.output import Terminal

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
RELEASES = ("a01577f", "911442e")
_GIT_CONFIG = """\
[user]
    name = Tester
    email = tester@example.com
[init]
    defaultBranch = main
[core]
    fsync = none
[ssh]
    variant = simple
[kyb]
    model = none
"""


class Program:
    """The source in `tree`, installed as `folder/bin/git-kyb`. Its user's home is `folder/home`."""

    def __init__(self, folder, tree=CHECKOUT):
        self.folder = Path(folder)
        self.home = self.folder / "home"
        self.path = self.folder / "bin" / "git-kyb"
        for needed in (self.home, self.path.parent):
            needed.mkdir(parents=True, exist_ok=True)
        (self.home / ".gitconfig").write_text(_GIT_CONFIG)
        self.install(tree)

    def install(self, tree):
        """Put another version in this one's place, as an upgrade does."""
        self.tree = Path(tree)
        code = "import sys; sys.argv.pop(0); from git_kyb.cli.start import main; main()"
        python = shlex.join([sys.executable, "-P", "-c", code])
        self.path.write_text(f'#!/bin/sh\nPYTHONPATH={shlex.quote(str(tree))} exec {python} "$0" "$@"\n')
        self.path.chmod(0o755)

    @property
    def environment(self):
        return {
            "PATH": f"{self.path.parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": f"{self.tree}{os.pathsep}{CHECKOUT}",
            "HOME": str(self.home),
            "LC_ALL": "C.UTF-8",
            "TZ": "UTC",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ALLOW_PROTOCOL": "file:ssh",
            # Every host is this folder. So a remote keeps its URL, and its id, wherever it is restored.
            "GIT_SSH_COMMAND": f'here() {{ cd {shlex.quote(str(self.folder))} && eval "$2"; }}; here',
            "KYB_WARM": "0",
            "HF_HUB_OFFLINE": "1",
        }

    def create(self, name, *options):
        """A new repository in this program's folder."""
        Clone(self, self.folder).git("init", "-q", *options, name)
        return Clone(self, self.folder / name)

    def clone(self, url, name):
        Clone(self, self.folder).git("clone", "-q", url, name)
        return Clone(self, self.folder / name)


class Clone:
    """A repository in which `git kyb` is the given program."""

    def __init__(self, program, path):
        self.program = program
        self.path = Path(path)

    def run(self, *command, stdin="", env=None, status=0):
        """Run a command here and check its exit code, unless `status` is None."""
        done = subprocess.run(
            command,
            cwd=self.path,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=self.program.environment | (env or {}),
            timeout=300,
        )
        assert status in (None, done.returncode), f"{command}: {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def git(self, *arguments, **options):
        return self.run("git", *arguments, **options).stdout

    def kyb(self, line, *, status=0, **options):
        """The JSON answer to a command line, which is split as a shell would split it."""
        arguments = [*shlex.split(line), "--json"]
        if self.program.tree != CHECKOUT:
            return json.loads(self.git("kyb", *arguments, status=status, **options))
        # Today's program runs in this process, which spares each command its imports.
        with mock.patch.dict(os.environ, self.program.environment, clear=True), chdir(self.path):
            answer = main.run(arguments, Terminal())
        assert status in (None, answer.status), f"{line}: {answer.status}\n{answer.text}{answer.notices}"
        return json.loads(answer.text)


def extract_release(commit, folder):
    """Put a release's source into `folder`, for `Program`. Skips the test if the clone lacks the commit."""
    git = ["git", "-c", f"safe.directory={CHECKOUT}", "-C", CHECKOUT]
    if subprocess.run([*git, "cat-file", "-e", f"{commit}^{{commit}}"], capture_output=True).returncode:
        pytest.skip(f"the released commit {commit} is not in this clone")
    archive = subprocess.run([*git, "archive", commit, ":!tests"], capture_output=True, check=True).stdout
    Path(folder).mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return Path(folder)
