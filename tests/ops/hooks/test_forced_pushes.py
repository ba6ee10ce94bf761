"""The pre-push hook stops a push that would erase writes from the remote's memory."""

import pytest

from tests.support import BRANCH
from tests.team import either_git as either_git
from tests.team import team as team
from tests.team import use as use

FORCED = (
    "push --force --all",
    "push -uf origin kyb-memory",
    "push origin +kyb-memory",
    "push origin +refs/heads/*:refs/heads/*",
    "push --force origin main:kyb-memory",
    "push --mirror",
    "-c remote.origin.push=+refs/heads/*:refs/heads/* push",
    "-c alias.shove=push shove --force --all",
)


@pytest.fixture
def stale(team, either_git):
    """A clone with hooks that has not fetched a teammate's entry."""
    ann = team.founder(hooks=True)
    ann.hold_worker()
    team.hub.commit_by_hand({"entries/theirs.md": "---\ntitle: Theirs\n---\n"})
    return ann


def assert_stopped(team, clone, commands, verb):
    for command in commands:
        said = clone.run("git", *command.split(), status=1).stderr
        assert f"would {verb} the team's memory" in said, command
        assert "--no-verify" in said
    assert team.hub.stored_keys() == ["first", "theirs"]


@pytest.mark.slow
def test_a_rewind_is_stopped_unless_it_is_meant(team, stale):
    assert_stopped(team, stale, FORCED, "erase writes from")
    stale.git("fetch")
    assert_stopped(team, stale, [FORCED[0], "push --force-with-lease --all"], "erase writes from")
    stale.git("push", "--force", "--no-verify", "origin", BRANCH)
    assert team.hub.stored_keys() == ["first"]


def test_a_deletion_is_stopped(team, stale):
    assert_stopped(team, stale, ["push origin :kyb-memory", "push -d origin kyb-memory"], "delete")
    stale.git("branch", "-D", BRANCH)
    stale.git("branch", "-Dr", f"origin/{BRANCH}")
    assert_stopped(team, stale, ["push --prune --all", "push --mirror"], "delete")


def test_pushes_that_lose_nothing_go_through(team, stale):
    stale.commit()
    assert "fetch first" in stale.run("git", "push", "origin", "+main", BRANCH, status=1).stderr
    assert team.hub.tip("main") == stale.tip("HEAD")
    team.settle()
    stale.sync()
    stale.add("second")
    stale.git("push", "--force", "--all")
    assert team.hub.stored_keys() == ["first", "second", "theirs"]


@pytest.mark.slow
def test_a_push_does_not_undo_a_purge_that_only_rewound_the_branch(team):
    ann = team.founder(hooks=True)
    clean = ann.tip()
    ann.add("secret")
    ann.sync()
    team.hub.git("update-ref", f"refs/heads/{BRANCH}", clean)
    for _ in ("before a fetch", "after it"):
        assert "bring back what was removed" in ann.run("git", "push", "--all", status=1).stderr
        ann.git("fetch")
    ann.sync(adopt=True)
    ann.add("second")
    ann.git("push", "--all")
    assert team.hub.stored_keys() == ["first", "second"]


def test_a_purge_is_not_undone_after_a_push_that_left_no_record(team):
    ann = team.founder(hooks=True)
    ann.hold_worker()
    clean, url = ann.tip(), str(team.hub.path)
    ann.add("secret")
    ann.git("push", "--no-verify", url, BRANCH)
    team.hub.git("update-ref", f"refs/heads/{BRANCH}", clean)
    assert "bring back what was removed" in ann.run("git", "push", url, BRANCH, status=1).stderr
    assert team.hub.stored_keys() == ["first"]
