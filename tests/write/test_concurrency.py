import os
import random
import signal
import subprocess
import sys
import time

import pytest

import git_kyb
from git_kyb.store.layout import entry_path
from git_kyb.store.store import Store
from tests.support import BRANCH, Repo

ENDLESS_WRITER = """
import itertools, sys, git_kyb
memory = git_kyb.Memory.open()
for number in itertools.count():
    print(git_kyb.add(memory, f"Writer {sys.argv[1]} entry {number}").key, flush=True)
"""


def race(repo, commands):
    """The exit codes of commands that all run at once."""
    processes = [
        subprocess.Popen(["git", "kyb", *command], cwd=repo.path, stdout=subprocess.DEVNULL)
        for command in commands
    ]
    return [process.wait() for process in processes]


@pytest.mark.slow
def test_24_writers_at_once_lose_nothing(repo, memory):
    keys = [f"entry-{number:02}" for number in range(24)]
    assert race(repo, [["add", key] for key in keys]) == [0] * 24
    assert git_kyb.ls_entries(memory).keys == keys
    assert repo.git("rev-list", "--count", BRANCH) == "24"


@pytest.mark.slow
def test_of_12_writers_with_one_expect_exactly_one_wins(repo, memory):
    version = git_kyb.add(memory, "Pool").version
    codes = race(repo, [["edit", "pool", "-m", str(number), "--expect", version] for number in range(12)])
    assert sorted(codes) == [0] + [4] * 11
    assert git_kyb.show(memory, "pool").entry.body == str(codes.index(0))


@pytest.fixture
def foreign_write(repo, memory, monkeypatch):
    """Someone else changes `pool` between the next write's commit and its move of the ref."""
    version = git_kyb.add(memory, "Pool").version
    advance = Store.advance

    def interrupted(*arguments):
        monkeypatch.setattr(Store, "advance", advance)
        repo.commit_by_hand({entry_path("pool"): "---\ntitle: Pool\n---\nTheirs"})
        return advance(*arguments)

    monkeypatch.setattr(Store, "advance", interrupted)
    return version


def test_a_write_that_loses_a_race_is_made_again_on_top(memory, foreign_write):
    git_kyb.edit(memory, "pool", tags=["ours"])
    entry = git_kyb.show(memory, "pool").entry
    assert (entry.body, entry.items("tags")) == ("Theirs", ["ours"])


def test_expect_is_checked_again_after_a_lost_race(memory, foreign_write):
    with pytest.raises(git_kyb.Conflict):
        git_kyb.edit(memory, "pool", body="Ours", expect=foreign_write)
    assert git_kyb.show(memory, "pool").entry.body == "Theirs"


@pytest.mark.faults
def test_writers_killed_at_any_instant_lose_nothing_that_they_reported(repo, memory):
    chance, reported = random.Random(2), set()
    for number in range(6):
        command = [sys.executable, "-c", ENDLESS_WRITER, str(number)]
        with subprocess.Popen(
            command, cwd=repo.path, stdout=subprocess.PIPE, text=True, start_new_session=True
        ) as writer:
            reported.add(writer.stdout.readline().strip())
            time.sleep(chance.uniform(0, 0.1))
            os.killpg(writer.pid, signal.SIGKILL)
            reported.update(writer.stdout.read().split())
    reported.add(git_kyb.add(memory, "Afterwards").key)
    assert reported <= set(git_kyb.ls_entries(memory).keys)
    assert git_kyb.doctor(memory).problems == []
    repo.git("fsck", "--strict")


@pytest.mark.parametrize(("name", "age"), [(f"refs/heads/{BRANCH}.lock", 0), ("HEAD.lock", 60)])
def test_a_lock_left_behind_does_not_stop_writes(tmp_path, name, age):
    repo = Repo.create(tmp_path, "--bare", f"--initial-branch={BRANCH}")
    git_kyb.add(repo.memory, "One")
    lock = tmp_path / name
    lock.touch()
    os.utime(lock, (time.time() - age,) * 2)
    assert git_kyb.add(repo.memory, "Two").version == repo.tip()
    assert not lock.exists()
