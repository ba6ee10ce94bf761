"""A partial clone answers from what it has, and says what it lacks."""

import shutil
from contextlib import contextmanager

import pytest

import git_kyb
from tests.team import refusal
from tests.team import team as team

pytestmark = pytest.mark.parametrize("kind", ["blob:none", "tree:0"])


@contextmanager
def offline(team):
    away = team.hub.path.rename(team.folder / "away")
    yield
    away.rename(team.hub.path)


def listed(clone):
    listing = git_kyb.list_entries(clone.memory)
    return sorted(row.key for row in listing.entries), " ".join(listing.notices)


@pytest.mark.parametrize("has_branch", [False, True])
@pytest.mark.slow
def test_reads_after_a_fetch_download_nothing_and_writes_take_nothing_for_absent(team, kind, has_branch):
    ann = team.founder()
    bob = team.clone("bob", f"--filter={kind}")
    assert listed(bob) == (["first"], "")
    if has_branch:
        bob.sync()
    ann.add("second")
    ann.edit("first", body="Later words.")
    ann.sync()
    bob.git("fetch")
    objects = bob.git("count-objects", "-v")
    keys, notice = listed(bob)
    assert keys == ["first"] and "leaves out 2 writes" in notice and "git kyb sync" in notice
    assert ("first, second" in notice) == (kind == "blob:none")
    assert bob.git("count-objects", "-v") == objects
    with offline(team):
        shutil.rmtree(bob.path / ".git/kyb/index")
        assert listed(bob) == (keys, notice)
        assert bob.entry("first").body == "The first words."
        for command in ("status", "export"):
            assert "not downloaded" in bob.kyb(command).stderr
        refusal("not_downloaded", bob.entry, "second")
        refusal("not_downloaded", bob.edit, "first", tags=["late"])
        for scope in ("repo", "private"):
            refusal("not_downloaded", bob.add, "second", scope=scope)
    if has_branch:
        bob.sync()
    else:
        bob.git("log", "-p", "origin/kyb-memory")
    with offline(team):
        assert listed(bob) == (["first", "second"], "")
        assert bob.add("third").changed


def test_a_fresh_clone_that_is_offline_says_so_and_recovers(team, kind):
    team.founder()
    bob = team.clone("bob", f"--filter={kind}")
    with offline(team):
        keys, notice = listed(bob)
        assert keys == [] and "not downloaded" in notice and "no memory yet" not in notice
        refusal("not_downloaded", bob.add, "first")
    with pytest.raises(git_kyb.Conflict, match="taken"):
        bob.add("first", "Other words.")
    assert listed(bob) == (["first"], "")
