"""Each test has a warm process of its own, on a socket in a folder of its own."""

import json
import os
import shutil
import signal
import stat
import tempfile
from pathlib import Path

import pytest

import git_kyb
from git_kyb.cli.output import Answer, Terminal
from git_kyb.warm import client as warm_client
from tests.index.sample import fill, write
from tests.support import Repo, eventually, keys


@pytest.fixture(autouse=True)
def address(repo, monkeypatch):
    # The path of a socket must be short.
    folder = tempfile.mkdtemp(prefix="kyb", dir="/tmp")
    monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
    monkeypatch.setenv("KYB_WARM", "1")
    monkeypatch.chdir(repo.path)
    fill(repo.memory)
    yield Path(warm_client.socket_path())
    # The process ends when its socket is gone.
    shutil.rmtree(folder)


def ask(*arguments):
    """The warm process's own answer, or None where it leaves the command to its caller."""
    return warm_client.ask(list(arguments), vars(Terminal()), Answer)


def warm_json(*arguments):
    return json.loads(eventually(lambda: ask(*arguments, "--json"), 30).text)


def start(repo):
    repo.kyb("search", "proxy")
    assert warm_json("list")["total"]


def server_pid(tmp_path):
    """The id of this test's warm process, as told by a git that it runs."""
    (tmp_path / "git").write_text(f'#!/bin/sh\necho $PPID >{tmp_path}/pid\nexec {shutil.which("git")} "$@"\n')
    (tmp_path / "git").chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
        warm_json("list")
    return int((tmp_path / "pid").read_text())


def test_a_search_starts_it_and_its_answers_are_the_same(repo, model, address):
    assert not address.exists()
    start(repo)
    for command in (["search", "big attachments"], ["list"], ["show", "fonts"], ["log"], ["diff", "fonts"]):
        assert warm_json(*command) == repo.json(*command, env={"KYB_WARM": "0"})
    git_kyb.add(repo.memory, "Lunch is at noon", key="lunch")
    assert keys(warm_json("search", "when do we eat")["hits"])[0] == "lunch"


@pytest.mark.slow
def test_why_starts_it_but_a_check_does_not(repo, address):
    repo.commit(files={"pool.py": "SIZE = 5\n"})
    assert repo.json("why", "--diff", "HEAD", "--check")["passed"] and not address.exists()
    repo.kyb("why", "pool.py:1")
    assert warm_json("why", "pool.py:1")["sources"]


@pytest.mark.slow
def test_it_answers_each_caller_from_that_callers_repository(repo, tmp_path, monkeypatch):
    start(repo)
    other = Repo.create(tmp_path / "other")
    git_kyb.add(other.memory, "Another proxy", key="other")
    monkeypatch.setenv("GIT_DIR", str(other.path / ".git"))
    assert keys(warm_json("search", "proxy")["hits"]) == ["other"]
    monkeypatch.delenv("GIT_DIR")
    assert keys(warm_json("search", "proxy")["hits"]) == ["uploads"]
    monkeypatch.chdir(other.path)
    assert keys(warm_json("search", "proxy")["hits"]) == ["other"]


@pytest.mark.slow
def test_its_socket_is_private_and_an_open_folder_is_not_used(repo, address):
    start(repo)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (address.parent, address)] == [0o700, 0o600]
    address.parent.chmod(0o755)
    assert ask("list") is None
    address.unlink()
    assert keys(repo.json("search", "proxy")["hits"]) == ["uploads"]
    assert not address.exists()


@pytest.mark.slow
def test_it_can_be_turned_off(repo, address):
    assert repo.json("search", "proxy", env={"KYB_WARM": "0"})["hits"]
    assert repo.git("-c", "kyb.warm=false", "kyb", "search", "proxy")
    assert not address.exists()
    start(repo)
    repo.git("config", "kyb.warm", "false")
    assert ask("list") is None


@pytest.mark.slow
def test_it_runs_only_its_own_commands_and_leaves_errors_to_the_caller(repo, monkeypatch):
    start(repo)
    tip = repo.tip()
    monkeypatch.setattr(warm_client, "COMMANDS", ("pin", "show"))
    assert ask("pin", "fonts") is None
    assert ask("show", "fonts").status == 0
    assert repo.tip() == tip
    assert "did you mean fonts?" in repo.kyb("show", "fonds", status=3).stderr


@pytest.mark.slow
def test_a_killed_one_is_replaced(repo, tmp_path):
    start(repo)
    pid = server_pid(tmp_path)
    os.kill(pid, signal.SIGKILL)
    start(repo)
    assert server_pid(tmp_path) != pid


@pytest.mark.slow
def test_a_stopped_one_is_given_up_and_replaced(repo, tmp_path):
    start(repo)
    pid = server_pid(tmp_path)
    os.kill(pid, signal.SIGSTOP)
    try:
        start(repo)
    finally:
        os.kill(pid, signal.SIGCONT)
    assert server_pid(tmp_path) != pid


@pytest.mark.slow
def test_it_makes_way_for_another_installation(repo, address, monkeypatch):
    start(repo)
    monkeypatch.setattr(warm_client, "installation", lambda: "another")
    assert ask("list") is None
    assert eventually(lambda: not address.exists())


def test_it_ends_when_idle(repo, address):
    repo.kyb("search", "proxy", env={"KYB_WARM_IDLE": "0.3"})
    assert address.with_suffix(".lock").exists()
    assert eventually(lambda: not address.exists())


def test_it_makes_missing_vectors_in_the_background(repo, model):
    write(repo.memory, {f"k{n}": (f"Note {n}", "") for n in range(120)})
    found = repo.json("search", "proxy")
    assert (found["mode"], keys(found["hits"])[0]) == ("partial", "uploads")
    assert "that is under way" in found["notices"][0]
    eventually(lambda: git_kyb.status(repo.memory).vectors == 124)
    assert warm_json("search", "proxy")["mode"] == "hybrid"
