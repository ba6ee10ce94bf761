"""A group's or the global store and a remote with another hash function."""

import os
import shutil

import pytest

import git_kyb
from tests.support import BRANCH, Repo, keys

GROUP = "group:platform"


@pytest.fixture
def remote(tmp_path):
    return Repo.create(tmp_path / "remote.git", "--bare", "--object-format=sha256")


def titles(repo, scope):
    return sorted(row.title for row in git_kyb.list_entries(repo.memory, scope=scope).entries)


def past(memory):
    versions = git_kyb.log(memory, scope="global").versions
    return [(one.op, one.keys, one.author, one.time, one.reason) for one in versions]


@pytest.mark.slow
def test_two_people_share_a_group_there(repo, remote, tmp_path, monkeypatch):
    memory = repo.memory
    git_kyb.group_add(memory, "platform", str(remote.path))
    git_kyb.write_entries(memory, [{"title": f"Note {number}"} for number in range(120)], scope=GROUP)
    assert git_kyb.sync(memory, scope=GROUP, publish=True).notices == []
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
        other = Repo.create(tmp_path / "other")
        git_kyb.group_add(other.memory, "platform", str(remote.path))
        git_kyb.add(other.memory, "Lunch is at noon", scope=GROUP)
        git_kyb.sync(other.memory, scope=GROUP)
    git_kyb.sync(memory, scope=GROUP)
    assert keys(git_kyb.search(memory, "lunch").hits) == ["lunch-is-at-noon"]
    assert len(titles(repo, GROUP)) == 121


@pytest.mark.parametrize("protocol", ["0", "2"])
@pytest.mark.slow
def test_earlier_writes_are_published_with_their_past(repo, memory, remote, at, protocol):
    repo.git("config", "--global", "protocol.version", protocol)
    at("2026-01-05T10:00:00Z")
    git_kyb.add(memory, "Café at noon", key="lunch", scope="global")
    at("2026-02-05T10:00:00Z")
    git_kyb.edit(memory, "lunch", title="Café at one", reason="It moved")
    before = past(memory)
    git_kyb.init(memory, global_remote=str(remote.path), no_model=True, no_hooks=True)
    git_kyb.sync(memory, scope="global", publish=True)
    assert remote.tip() == git_kyb.show(memory, "lunch").version
    assert past(memory) == before and len(before) == 2
    assert git_kyb.show(memory, "lunch", as_of="2026-01-20").entry.title == "Café at noon"
    assert git_kyb.doctor(memory).problems == []
    git_kyb.undo(memory, remote.tip())
    assert titles(repo, "global") == ["Café at noon"]


@pytest.mark.slow
def test_writes_follow_a_remote_that_has_entries_and_then_one_with_sha1(repo, remote, tmp_path, monkeypatch):
    def publish(title, url):
        git_kyb.add(repo.memory, title, scope="global")
        repo.git("config", "--global", "kyb.globalRemote", url)
        return git_kyb.sync(repo.memory, scope="global", publish=True).notices

    assert "global uses sha256, so the versions written so far have new ids" in publish("One", remote.path)[0]
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "laptop"))
    publish("Two", remote.path)
    older = Repo.create(tmp_path / "older.git", "--bare", "--object-format=sha1")
    publish("Three", older.path)
    assert titles(repo, "global") == ["One", "Three", "Two"]
    assert [one.git("ls-tree", "-r", BRANCH, "entries").count(".md") for one in (remote, older)] == [2, 3]
    assert len([*(tmp_path / "laptop").rglob("objects")]) == 1


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")
def test_signed_writes_arrive_signed(repo, memory, remote, tmp_path):
    repo.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
    (tmp_path / "signers").write_text(f"* {(tmp_path / 'key.pub').read_text()}")
    for name, value in {
        "commit.gpgSign": "true",
        "gpg.format": "ssh",
        "user.signingKey": tmp_path / "key",
        "gpg.ssh.allowedSignersFile": tmp_path / "signers",
        "kyb.globalRemote": remote.path,
    }.items():
        repo.git("config", "--global", name, value)
    for title in ("One", "Two"):
        git_kyb.add(memory, title, scope="global")
    before = past(memory)
    git_kyb.sync(memory, scope="global", publish=True)
    assert remote.git("log", "--format=%G?", BRANCH).split() == ["G", "G"]
    assert past(memory) == before


@pytest.mark.parametrize("renames", [1, 2, 3])
@pytest.mark.slow
def test_a_conversion_that_is_cut_short_loses_nothing(repo, memory, remote, monkeypatch, renames):
    git_kyb.add(memory, "One", scope="global")
    repo.git("config", "--global", "kyb.globalRemote", remote.path)
    rename, done = os.rename, []

    def cut_short(old, new):
        if len(done) == renames:
            raise KeyboardInterrupt
        rename(old, new)
        done.append(new)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(os, "rename", cut_short)
        git_kyb.sync(memory, scope="global", publish=True)
    assert titles(repo, "global") == ["One"]
    git_kyb.sync(repo.memory, scope="global", publish=True)
    assert "one.md" in remote.git("ls-tree", "-r", BRANCH)
