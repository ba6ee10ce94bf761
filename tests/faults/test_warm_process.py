"""Whatever is at the warm process's socket, a command gets its answer."""

import marshal
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import git_kyb
from git_kyb.warm import launch as warm_launch
from tests.cli.test_warm import address as address
from tests.cli.test_warm import server_pid, start
from tests.support import Repo, eventually, keys

pytestmark = pytest.mark.faults


@pytest.fixture
def stalling(tmp_path):
    """A folder with a git that hangs while the folder's `stall` exists, and notes who called it."""
    folder = tmp_path / "stalling"
    folder.mkdir()
    (folder / "git").write_text(
        f"#!/bin/sh\nwhile [ -e {folder}/stall ]; do echo $PPID >{folder}/caller; sleep 0.1; done\n"
        f'exec {shutil.which("git")} "$@"\n'
    )
    (folder / "git").chmod(0o755)
    (folder / "stall").touch()
    yield folder
    (folder / "stall").unlink(missing_ok=True)


def stalled_search(stalling):
    variables = {**os.environ, "PATH": f"{stalling}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.Popen(["git-kyb", "search", "proxy"], env=variables, stdout=subprocess.PIPE, text=True)


def caller_of(stalling):
    return int(eventually(lambda: (stalling / "caller").exists() and (stalling / "caller").read_text()))


def test_one_that_is_killed_in_the_middle_of_a_request(repo, stalling, tmp_path):
    start(repo)
    pid = server_pid(tmp_path)
    with stalled_search(stalling) as search:
        assert caller_of(stalling) == pid
        os.kill(pid, signal.SIGKILL)
        (stalling / "stall").unlink()
        assert "uploads" in search.stdout.read()
    assert search.returncode == 0
    assert server_pid(tmp_path) != pid


def test_one_that_is_stuck_in_a_request_holds_up_no_other(repo, stalling, tmp_path):
    start(repo)
    pid = server_pid(tmp_path)
    with stalled_search(stalling) as search:
        try:
            assert caller_of(stalling) == pid
            assert keys(repo.json("search", "fonts")["hits"]) == ["fonts"]
        finally:
            (stalling / "stall").unlink()
        assert "uploads" in search.stdout.read()
    # The second search did not have to wait for it to give up and end.
    assert server_pid(tmp_path) == pid


def test_one_that_is_stuck_in_its_background_work_holds_up_nobody(repo, stalling, tmp_path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(stalling), prepend=os.pathsep)
        assert warm_launch.start("git_kyb.cli.warm_process", warm_up=True)
    pid = caller_of(stalling)
    other = Repo.create(tmp_path / "other")
    git_kyb.add(other.memory, "Another proxy", key="other")
    assert keys(other.json("search", "proxy")["hits"]) == ["other"]
    (stalling / "stall").unlink()
    assert server_pid(tmp_path) == pid


def test_one_that_was_started_before_an_upgrade(repo, tmp_path):
    site = tmp_path / "site"

    def install(word):
        shutil.rmtree(site, ignore_errors=True)
        package = shutil.copytree(Path(git_kyb.__file__).parent, site / "git_kyb", copy_function=shutil.copy)
        source = package / "ops/find/search.py"
        source.write_text(source.read_text().replace("by words alone", word))

    def search():
        command = (sys.executable, "-P", "-m", "git_kyb", "search", "proxy")
        return repo.run(*command, env={"PYTHONPATH": str(site)}).stderr

    install("the old way")
    assert ["the old way" in search() for _ in range(2)] == [True, True]
    install("the new way")
    assert ["the new way" in search() for _ in range(2)] == [True, True]


@pytest.mark.parametrize(
    "reply",
    [
        b"",
        b"HTTP/1.0 400 Bad Request\r\n\r\n",
        b"..=" + marshal.dumps({"text": "An answer that is cut short", "status": 0})[:20],
        b"=" + marshal.dumps({"output": "In the form of another release"}),
    ],
    ids=["nothing", "another protocol", "cut short", "another form"],
)
def test_a_reply_that_makes_no_sense(repo, address, reply):
    def serve():
        with listener.accept()[0] as connection:
            requests.append(b"".join(iter(lambda: connection.recv(1 << 16), b"")))
            connection.sendall(reply)

    requests = []
    address.parent.mkdir(mode=0o700)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(address))
        listener.listen()
        threading.Thread(target=serve, daemon=True).start()
        assert repo.json("show", "fonts")["key"] == "fonts"
    assert b"fonts" in requests[0]
