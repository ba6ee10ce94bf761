"""A write in the warm process is the caller's own, and happens once or not at all."""

import json
import os
import pty
import shutil
import signal
import stat
import subprocess

import pytest

import git_kyb
from git_kyb.git.locks import locked
from git_kyb.warm import client as warm_client
from tests.cli.test_warm import address as address
from tests.cli.test_warm import ask, server_pid, start
from tests.support import BRANCH, eventually


def comments(repo):
    return [line.split()[-1] for line in git_kyb.show(repo.memory, "fonts").entry.items("comments")]


def held_at(tmp_path, word):
    """Variables under which git stands still at one command, and the file that it waits on and writes to."""
    folder, gate = tmp_path / "held", tmp_path / "gate"
    folder.mkdir()
    gate.touch()
    (folder / "git").write_text(
        f'#!/bin/sh\ncase "$*" in *{word}*) [ -e {gate} ] && echo $PPID >{gate}\n'
        f'while [ -e {gate} ]; do sleep 0.05; done; esac\nexec {shutil.which("git")} "$@"\n'
    )
    (folder / "git").chmod(0o755)
    return {**os.environ, "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}, gate


def commenting(variables, *more):
    command = ["git-kyb", "comment", "fonts", "once", *more]
    return subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True)


@pytest.mark.slow
def test_a_write_starts_it_and_the_next_is_made_there_as_the_caller(repo, address, monkeypatch):
    repo.kyb("add", "The first")
    assert address.exists()
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Other Author")
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2031-01-02T03:04:05Z")
    monkeypatch.setenv("KYB_AGENT", "some-agent")
    before = os.umask(0o077)
    try:
        answer = json.loads(eventually(lambda: ask("add", "The second", "--json"), 30).text)
    finally:
        os.umask(before)
    assert (answer["version"], answer["standing"]) == (repo.tip(), "unreviewed")
    assert repo.git("log", "-1", "--format=%an %as", BRANCH) == "Other Author 2031-01-02"
    assert stat.S_IMODE((repo.path / ".git/refs/heads" / BRANCH).stat().st_mode) == 0o600


@pytest.mark.slow
def test_a_person_in_an_agents_terminal_stays_a_person(repo):
    start(repo)
    _, keyboard = pty.openpty()
    for stdin, standing in ((keyboard, "active"), (subprocess.DEVNULL, "unreviewed")):
        command = ["git-kyb", "add", f"It is {standing}", "--json"]
        told = subprocess.check_output(command, stdin=stdin, env={**os.environ, "CLAUDECODE": "1"})
        assert json.loads(told)["standing"] == standing


@pytest.mark.slow
def test_input_an_editor_signing_and_syncing_are_left_to_the_caller(repo, monkeypatch):
    start(repo)
    tip = repo.tip()
    monkeypatch.setenv("GIT_EDITOR", "echo more >>")
    assert [ask("add", "Piped", "-F", "-"), ask("edit", "fonts")] == [None, None]
    for setting in ("commit.gpgSign", "kyb.syncOnWrite"):
        repo.git("config", setting, "true")
        assert ask("add", "Plain") is None
        repo.git("config", "--unset", setting)
    assert repo.tip() == tip
    assert ask("add", "Plain").status == 0
    subprocess.run(["git-kyb", "add", "Piped", "-F", "-"], input=b"from the pipe", check=True)
    assert repo.json("show", "piped")["body"].strip() == "from the pipe"


def test_it_writes_nothing_for_a_caller_that_could_not_write_there(repo, monkeypatch):
    start(repo)
    with monkeypatch.context() as patch:
        patch.setattr(warm_client, "_may_write", lambda *place: False)
        assert ask("comment", "fonts", "refused") is None
    assert ask("comment", "fonts", "allowed").status == 0
    assert comments(repo) == ["allowed"]


@pytest.mark.slow
def test_a_caller_that_is_interrupted_while_it_waits_has_written_nothing(repo, tmp_path):
    start(repo)
    variables, gate = held_at(tmp_path, "GIT_AUTHOR_IDENT")
    with locked(repo.memory.repository, "write"), commenting(variables) as caller:
        eventually(gate.read_text)
        gate.unlink()
        caller.send_signal(signal.SIGINT)
    assert eventually(lambda: ask("comment", "fonts", "later")).status == 0
    assert comments(repo) == ["later"]


@pytest.mark.faults
@pytest.mark.parametrize(("moment", "status"), [("commit-tree", 0), ("update-ref", 1)])
def test_if_it_is_killed_amid_a_write_nothing_is_written_twice(repo, tmp_path, moment, status):
    start(repo)
    pid, (variables, gate) = server_pid(tmp_path), held_at(tmp_path, moment)
    with commenting(variables, "--json") as caller:
        assert int(eventually(gate.read_text)) == pid
        os.kill(pid, signal.SIGKILL)
        gate.unlink()
        answer = json.loads(caller.stdout.read())
    assert (caller.returncode, answer.get("error", {}).get("code")) == (
        status,
        "interrupted" if status else None,
    )
    assert eventually(lambda: comments(repo)) == ["once"]
