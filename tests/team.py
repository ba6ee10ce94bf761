"""A bare remote and its clones, and the outside programs that install/test puts in .tools.

A test module takes the fixtures with `from tests.team import team as team`.
"""

import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

import git_kyb
from tests.prebuilt import prebuilt
from tests.support import BRANCH, Repo, eventually

TOOLS = Path(__file__).parents[1] / ".tools"
PROGRAMS = {
    "git": TOOLS / "git/bin/git",
    "git-lfs": TOOLS / "git/bin/git-lfs",
    "pre-commit": TOOLS / "python/bin/pre-commit",
    "lefthook": TOOLS / "python/bin/lefthook",
    "actionlint": TOOLS / "actionlint/bin/actionlint",
    "husky": TOOLS / "node/node_modules/.bin/husky",
}


class Clone(Repo):
    def add(self, key, body=None, **options):
        return git_kyb.add(self.memory, f"About {key}", key=key, body=body, **options)

    def edit(self, key, **options):
        return git_kyb.edit(self.memory, key, **options)

    def sync(self, **options):
        return git_kyb.sync(self.memory, **options)

    def init(self, **options):
        return git_kyb.init(self.memory, no_model=True, **options)

    def entry(self, key):
        return git_kyb.show(self.memory, key).entry

    def keys(self):
        return sorted(row.key for row in git_kyb.list_entries(self.memory).entries)

    def sharing(self):
        return git_kyb.status(self.memory).sharing

    def stored_keys(self, branch=BRANCH):
        """The keys on a branch, by git alone."""
        paths = self.git("ls-tree", "-r", "--name-only", branch, "entries", status=None).split()
        return sorted(Path(path).stem for path in paths)

    def running_hooks(self):
        return [hook.name for hook in self.sharing().hooks if hook.runs]

    def hold_worker(self):
        """The hooks take this process for their worker, so their events wait and cost nothing."""
        (self.path / ".git/kyb/worker").write_text(f"{os.getpid()}\n")

    def release_worker(self):
        (self.path / ".git/kyb/worker").unlink()

    def push_code(self, *arguments, **options):
        self.commit(f"Change {time.time_ns()}")
        return self.run("git", "push", *arguments, **options)

    def script(self, path, body):
        path = self.path / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path


class Team:
    def __init__(self, folder, *options):
        """`options` go to `git init`. The hub starts with one commit of code."""
        self.folder = Path(folder)
        self.hub = Clone(self.folder / "hub.git")
        prebuilt(self.hub.path, lambda: self._make_hub(options), ("hub", options))

    def _make_hub(self, options):
        self.bare("hub", *options)
        self.hub.git("config", "uploadpack.allowFilter", "true")
        self.hub.git(
            "update-ref",
            "refs/heads/main",
            self.hub.git("commit-tree", "-m", "Start", self.hub.git("mktree")),
        )

    def bare(self, name, *options):
        return Clone.create(self.folder / f"{name}.git", "--bare", *options)

    def clone(self, name, *options):
        settings = (f"user.name={name}", f"user.email={name}@example.com")
        self.hub.clone(self.folder / name, *(f"--config={setting}" for setting in settings), *options)
        return Clone(self.folder / name)

    def founder(self, name="ann", *, hooks=False):
        """A clone that has published a memory with the one entry `first`."""

        def found():
            clone = self.clone(name)
            if hooks:
                clone.init()
            clone.add("first", "The first words.")
            clone.sync(publish=True)

        # Beside other repositories, the work may reach into the home, which is not copied.
        if hooks or os.listdir(self.folder) != ["hub.git"]:
            found()
        else:
            prebuilt(self.folder, found, ("founder", name))
        return Clone(self.folder / name)

    def pair(self):
        return self.founder(), self.clone("bob")

    def settle(self):
        """Wait until the workers that hooks have started are gone."""
        # Twice, since a process shows no environment at the moment of its exec.
        eventually(lambda: not _has_processes() and not time.sleep(0.02) and not _has_processes())


def _has_processes():
    """Every test has a home of its own, by which its processes are known."""
    mark = f"HOME={os.environ['HOME']}".encode()
    if not Path("/proc/self/environ").exists():
        return mark in subprocess.check_output(["ps", "axeww"], env={"PATH": os.defpath})
    for path in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if mark in path.read_bytes().split(b"\0"):
                return True
    return False


@pytest.fixture
def team(tmp_path, home):
    team = Team(tmp_path)
    yield team
    team.settle()


@pytest.fixture
def use(tmp_path_factory, monkeypatch):
    """`use("husky")` puts that one program on the PATH, or skips the test."""
    folder = tmp_path_factory.mktemp("bin")
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def put_on_path(name):
        if not PROGRAMS[name].exists():
            pytest.skip(f"{PROGRAMS[name].relative_to(TOOLS.parent)} is missing; install/test gets it")
        (folder / name).symlink_to(PROGRAMS[name])

    return put_on_path


@pytest.fixture
def shims():
    if has_config_hooks():
        pytest.skip("the git on the PATH is 2.54 or later, and gets no hook files")


@pytest.fixture(params=["hook files", "config hooks"])
def either_git(request, use):
    """Runs a test with each of the two ways in which hooks are installed."""
    if request.param == "config hooks" and not has_config_hooks():
        use("git")
    elif request.param == "hook files" and has_config_hooks():
        pytest.skip("the git on the PATH is 2.54 or later, and gets no hook files")
    return request.param


def has_config_hooks():
    version = subprocess.check_output(["git", "version"], text=True).split()[2]
    return [int(part) for part in version.split(".")[:2]] >= [2, 54]


def refusal(code, action, *arguments, **options):
    """The error with which an operation must fail."""
    with pytest.raises(git_kyb.KybError) as raised:
        action(*arguments, **options)
    assert raised.value.code == code, raised.value.message
    return raised.value


def files_under(folder):
    """Each file's mode and bytes, or a link's target."""
    return {
        str(path.relative_to(folder)): os.readlink(path)
        if path.is_symlink()
        else (path.stat().st_mode, path.is_file() and path.read_bytes())
        for path in Path(folder).rglob("*")
    }
