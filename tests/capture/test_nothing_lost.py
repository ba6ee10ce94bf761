"""A trailer's text is neither lost nor published against its author's will."""

import re

import pytest

import git_kyb
from tests.capture.code import MARKED, MARKED_TITLE, held, note, pool, titled
from tests.capture.test_following import author as author
from tests.capture.test_following import on_the_hub
from tests.team import Clone
from tests.team import team as team


def squash_on_the_forge(team, author, message):
    author.git("push", "-qf", "origin", "feature")
    team.settle()
    forge = team.clone("forge")
    forge.git("merge", "-q", "--squash", "origin/feature")
    forge.git("commit", "-q", "--author=author <1@forge.example>", "-m", message)
    forge.git("push", "-q", "origin", "main", ":feature")
    author.git("switch", "-q", "main")
    author.git("pull", "-q", "--prune")
    team.settle()


def take_the_way_back(clone, said):
    assert MARKED_TITLE in said and MARKED_TITLE not in held(clone)
    clone.kyb("undo", re.search(r"git kyb undo (\w+)` brings", said)[1])
    assert held(clone)[MARKED_TITLE] == "private unreviewed"


def captured(team):
    clone = team.founder()
    clone.commit(MARKED, pool(3))
    return clone, git_kyb.capture_commits(clone.memory).entries[0].key


def land(clone):
    clone.git("push", "-q")
    git_kyb.capture_commits(clone.memory)


@pytest.mark.parametrize("message", ["Cap the pool (#12)", "Another title (#12)"])
@pytest.mark.slow
def test_trailers_that_a_squash_leaves_out_are_shared(team, author, message):
    author.git("switch", "-qc", "feature")
    author.commit(MARKED, pool(3))
    author.commit("Add more\n\nKyb: More is needed", {"more.py": "x = 1\n"})
    squash_on_the_forge(team, author, message)
    assert held(author) == {MARKED_TITLE: "repo active", "More is needed": "repo active"}
    assert titled(author, MARKED_TITLE).entry.items("commits") == [author.tip("HEAD")]
    assert "dropped" not in author.kyb("list").stderr


@pytest.mark.slow
def test_a_trailer_that_its_author_removed_is_not_shared_and_can_be_brought_back(team, author):
    author.git("switch", "-qc", "feature")
    author.commit(MARKED, pool(3))
    author.git("push", "-q", "origin", "feature")
    team.settle()
    author.git("commit", "-q", "--amend", "-m", "Cap the pool")
    squash_on_the_forge(team, author, "Cap the pool (#12)")
    take_the_way_back(author, author.kyb("list").stderr)


@pytest.mark.slow
def test_an_expired_trailer_is_told_of_and_stays_once_it_is_brought_back(team, at):
    at("2020-01-01T00:00:00Z")
    clone = team.founder()
    clone.commit(MARKED, pool(3))
    git_kyb.capture_commits(clone.memory)
    clone.git("reset", "-q", "--hard", "origin/main")
    take_the_way_back(clone, clone.kyb("capture").stderr)
    assert git_kyb.capture_commits(clone.memory).dropped == 0


@pytest.mark.slow
def test_an_ack_adds_private_changes_to_the_copy_that_was_shared(team):
    clone, key = captured(team)
    clone.edit(key, body="Better words")
    clone.kyb("comment", key, "Seen twice")
    land(clone)
    acked = git_kyb.ack(clone.memory, [key])
    entry = clone.entry(key)
    assert held(clone)[MARKED_TITLE] == "repo active"
    assert entry.body == "Better words" and "Seen twice" in entry.items("comments")[0]
    git_kyb.undo(clone.memory, acked.version)
    assert [clone.entry(f"{scope}/{key}").body for scope in ("private", "repo")] == [
        "Better words",
        "Cap the pool",
    ]


def test_an_ack_keeps_the_private_copy_that_clashes_with_the_shared_one(team):
    clone, key = captured(team)
    clone.edit(key, body="My words")
    land(clone)
    clone.edit(f"repo/{key}", body="Their words")
    assert "stays private" in clone.kyb("ack", key).stderr
    assert [clone.entry(f"{scope}/{key}").body for scope in ("private", "repo")] == [
        "My words",
        "Their words",
    ]


@pytest.mark.parametrize("route", ["kept", "moved back"])
@pytest.mark.slow
def test_only_a_move_shares_what_was_kept_private(team, route):
    clone, key = captured(team)
    git_kyb.ack(clone.memory, [key], keep_private=route == "kept")
    git_kyb.move(clone.memory, key, scope="private")
    git_kyb.edit(git_kyb.Memory.open(clone.path, agent="x"), key, body="An aside")
    assert [row.shares for row in git_kyb.review(clone.memory).entries] == [False]
    assert git_kyb.ack(clone.memory, all=True).scope == "private"
    clone.git("commit", "-q", "--amend", "-m", MARKED.replace("Cap", "Limit") + "\nKyb: For all")
    land(clone)
    clone.sync()
    assert clone.entry(key).body == "An aside" and "An aside" not in on_the_hub(team)
    assert set(held(clone, scope="repo")) == {"About first", "For all"}
    assert git_kyb.move(clone.memory, key, scope="repo").changed


@pytest.mark.parametrize("kind", ["--bare", "--mirror"])
@pytest.mark.slow
def test_a_clone_without_tracking_refs_shares_what_it_pushes_or_fetches(team, kind):
    ann = team.founder()
    bare, tree = team.clone("bare", kind), Clone(team.folder / "tree")
    bare.git("worktree", "add", "-q", tree.path, "main")
    tree.init()
    tree.commit(MARKED, pool(3))
    team.settle()
    assert "has not seen the default branch of origin" in tree.kyb("status").stdout
    tree.git("-c", "remote.origin.mirror=false", "push", "-q", "origin", "main")
    team.settle()
    assert held(tree)[MARKED_TITLE] == "repo active" and len(team.hub.stored_keys()) == 2
    assert git_kyb.status(tree.memory).trailer_problem is None
    ann.git("pull", "-q")
    ann.commit("More\n\nKyb: From a teammate")
    ann.git("push", "-q")
    tree.git("pull", "-q", "--ff-only", "origin", "main")
    # In a mirror the fetch itself moves the branch, so no merge fires a hook.
    tree.git("switch", "-qc", "next")
    team.settle()
    assert held(tree)["From a teammate"] == "repo unreviewed"


@pytest.mark.slow
def test_a_trailer_that_landed_in_a_frozen_scope_is_shared_later(team, author):
    author.kyb("freeze", "repo")
    author.commit(MARKED, pool(3))
    author.git("push", "-q")
    team.settle()
    assert "frozen" in git_kyb.status(author.memory).trailer_problem
    author.kyb("unfreeze", "repo")
    author.commit("Go on")
    team.settle()
    assert held(author) == {MARKED_TITLE: "repo active"}


def test_the_notes_are_signed_where_the_user_signs(team):
    clone, _ = captured(team)
    git_kyb.ack(clone.memory, all=True)
    key = team.folder / "key"
    clone.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    for setting in (("gpg.format", "ssh"), ("user.signingKey", key), ("commit.gpgSign", "true")):
        clone.git("config", *setting)
    for step in (("status",), ("update-ref", "-d", "refs/notes/kyb")):
        clone.git(*step)
        git_kyb.capture_commits(clone.memory)
        assert "gpgsig" in clone.git("cat-file", "commit", "refs/notes/kyb")
        assert MARKED_TITLE in note(clone, "HEAD")
