"""What is read from files, or remembered, must be what git would say."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from git_kyb.errors import KybError
from git_kyb.git.ref_files import listed_refs, may_be_checked_out
from git_kyb.git.refs import read_refs
from git_kyb.git.repository import Repository
from tests.support import Repo
from tests.team import PROGRAMS

NAMES = [
    *(
        "refs/heads/a",
        "refs/heads/ab",
        "refs/heads/b/a",
        "refs/heads/b/c/a",
        "refs/heads/v1.0+x",
        "refs/tags/a",
    ),
    *(
        "refs/remotes/o/a",
        "refs/remotes/o/x/a",
        "refs/remotes/a",
        "refs/kyb/synced/o",
        "refs/kyb/synced-url/1/2",
    ),
]
PATTERNS = [
    *("refs/heads/a", "refs/heads/b", "refs/heads", "refs/heads/a/b", "refs/heads/a*", "refs/heads/*/a"),
    *("refs/remotes/**/a", "refs/remotes/*/a", "refs/kyb/synced*/**", "refs/kyb/synced", "refs/heads/v1.0+x"),
]


@pytest.fixture
def started(monkeypatch):
    """The git commands that this process starts."""
    commands, run = [], subprocess.Popen.__init__
    monkeypatch.setattr(
        subprocess.Popen,
        "__init__",
        lambda self, line, **rest: commands.append(line) or run(self, line, **rest),
    )
    return commands


def commit(repo, message="One"):
    repo.git("commit", "--allow-empty", "-qm", message)
    return repo.git("rev-parse", "HEAD")


def as_git_lists(repo, patterns):
    rows = repo.git("for-each-ref", "--format=%(refname) %(objectname)", *patterns).splitlines()
    return [tuple(row.split()) for row in rows]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_refs_are_read_as_git_lists_them_loose_or_packed(repo, seed):
    chance, commits, seen = random.Random(seed), [commit(repo), commit(repo, "Two")], 0
    for _ in range(40):
        name = chance.choice(NAMES)
        change = [
            ("update-ref", name, chance.choice(commits)),
            ("update-ref", "-d", name),
            ("pack-refs", "--all"),
        ]
        repo.git(*chance.choices(change, [5, 1, 1])[0])
        patterns = chance.sample(PATTERNS, 2)
        found = listed_refs(str(repo.path / ".git"), patterns)
        assert [*found.items()] == as_git_lists(repo, patterns), patterns
        seen += len(found)
    assert seen > 20


def test_what_is_not_plain_is_left_to_git(repo):
    tip, repository = commit(repo), Repository.discover(str(repo.path))
    (repo.path / ".git/refs/heads/main.lock").write_text("half")
    assert listed_refs(repository.common_dir, ["refs/heads"]) == {"refs/heads/main": tip}
    repo.git("symbolic-ref", "refs/heads/alias", "refs/heads/main")
    repo.git("branch", "größe")
    assert [*read_refs(repository, "refs/heads").items()] == as_git_lists(repo, ["refs/heads"])
    for content in ("", "nonsense", "0" * 40):
        (repo.path / ".git/refs/heads/broken").write_text(content)
        with pytest.raises(KybError, match="refs/heads/broken is broken"):
            read_refs(repository, "refs/heads/broken")


def test_head_is_followed_in_every_worktree(repo, tmp_path, started):
    repository = Repository.discover(str(repo.path))
    assert repository.commit_id("HEAD") is None
    first, second = commit(repo), commit(repo, "Two")
    repo.git("worktree", "add", "-q", "--detach", tmp_path / "other", first)
    other = Repository.discover(str(tmp_path / "other"))
    started.clear()
    assert (repository.commit_id("HEAD"), other.commit_id("HEAD"), started) == (second, first, [])
    assert not may_be_checked_out(repository.common_dir, "refs/heads/side")
    repo.git("branch", "side", first)
    repo.git("symbolic-ref", "refs/heads/alias", "refs/heads/side")
    for branch in ("side", "alias"):
        Repo(tmp_path / "other").git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        assert may_be_checked_out(repository.common_dir, "refs/heads/side")
        assert other.commit_id("HEAD") == first


def test_remembered_settings_follow_every_change(repo, home, started, monkeypatch):
    def setting():
        """The value, once it is remembered."""
        values = {Repository.discover(str(repo.path)).config.get("kyb.x") for _ in range(3)}
        [value] = values
        return value

    def put(path, value):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(f"[kyb]\nx = {value}\n")

    assert setting() is None
    started.clear()
    assert (setting(), started) == (None, [])
    put(home / ".config/git/config", "1")
    assert setting() == "1"
    repo.git("config", "--global", "include.path", "not-there-yet")
    assert setting() == "1"
    for value in "23":
        put(home / "not-there-yet", value)
        assert setting() == value
    repo.git("config", "includeIf.onbranch:side.path", "side")
    put(repo.path / ".git/side", "4")
    assert setting() == "3"
    repo.git("switch", "-qc", "side")
    assert setting() == "4"
    repo.git("config", "--remove-section", "includeIf.onbranch:side")
    assert setting() == "3"
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'kyb.x=5'")
    assert setting() == "5"


def test_a_remembered_repository_gives_way_to_one_made_inside_it(repo):
    inner = repo.path / "a/b"
    inner.mkdir(parents=True)

    def top():
        [found] = {Repository.discover(str(inner)).work_tree for _ in range(3)}
        return found

    assert top() == os.path.realpath(repo.path)
    Repo.create(inner.parent)
    assert top() == os.path.realpath(inner.parent)


def put_git_on_path(program, folder, monkeypatch, prelude=""):
    if not os.path.exists(program):
        pytest.skip("a recent git is not in .tools; install/test gets it")
    (folder / "git").write_text(f'#!/bin/sh\n{prelude} exec "{program}" "$@"\n')
    (folder / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


@pytest.mark.parametrize("program", [shutil.which("git"), PROGRAMS["git"]], ids=["usual git", "recent git"])
def test_a_new_system_file_is_seen_wherever_this_git_keeps_it(repo, tmp_path, monkeypatch, started, program):
    put_git_on_path(program, tmp_path, monkeypatch, f'GIT_CONFIG_SYSTEM="{tmp_path}/gitconfig"')
    monkeypatch.delenv("GIT_CONFIG_NOSYSTEM")

    def frozen():
        return {Repository.discover(str(repo.path)).config.get("kyb.frozen") for _ in range(3)}

    assert frozen() == {None}
    started.clear()
    assert (frozen(), started) == ({None}, [])
    (tmp_path / "gitconfig").write_text("[kyb]\nfrozen = true\n")
    assert frozen() == {"true"}


@pytest.mark.slow
def test_settings_included_for_a_worktree_hold_wherever_we_stand(repo, home, tmp_path, monkeypatch):
    put_git_on_path(PROGRAMS["git"], tmp_path, monkeypatch)
    repo.commit(files={"sub/file": ""})
    repo.git("worktree", "add", "-q", tmp_path / "other")
    (home / "own").write_text("[kyb]\ndefaultScope = private\n")
    repo.git("config", "--global", f"includeIf.worktree:{repo.path.resolve()}.path", home / "own")
    if not repo.git("config", "kyb.defaultScope", status=None):
        pytest.skip("this git is older than 2.56")
    assert repo.json("add", "From a subfolder", cwd=repo.path / "sub")["scope"] == "private"
    for here in (tmp_path, repo.path):
        monkeypatch.chdir(here)
        assert (repo.memory.scope(None), Repo(tmp_path / "other").memory.scope(None)) == ("private", "repo")
