"""Capture behind real hooks, while commits are amended, rebased, picked, squashed and pushed."""

import pytest

import git_kyb
from git_kyb.ops.remember.capture import capture_new_commits
from tests.capture.code import EXPLAINED, GUESSED, MARKED, MARKED_TITLE, held, note, pool, titled
from tests.support import FAKE_TOKEN
from tests.team import team as team


@pytest.fixture
def author(team):
    clone = team.clone("author")
    clone.commit("Start", pool())
    clone.git("push", "-q")
    clone.init()
    clone.sync(publish=True)
    return clone


def on_the_hub(team):
    return team.hub.git("cat-file", "--batch-all-objects", "--batch")


def links(repo, key):
    return repo.entry(key).items("commits")


@pytest.mark.slow
def test_a_trailer_is_shared_when_it_lands_and_a_guess_when_it_is_acked(team, author):
    done = author.run("git", "commit", "-q", "--allow-empty", "-m", GUESSED)
    assert (done.stdout, done.stderr) == ("", "")
    marked = author.commit(MARKED, pool(3))
    author.git("switch", "-qc", "unpushed")
    author.commit("Try\n\nKyb: Never pushed")
    team.settle()
    assert set(held(author).values()) == {"private unreviewed"} and not note(author, marked)
    author.git("push", "-q", "origin", "main:feature")
    team.settle()
    assert team.hub.stored_keys() == []
    author.git("push", "-q", "origin", "main")
    team.settle()
    assert team.hub.stored_keys() == [titled(author, MARKED_TITLE).entry.key]
    assert MARKED_TITLE in note(author, marked)
    assert set(held(author, scope="private")) == {"Lock before reading", "Never pushed"}
    git_kyb.ack(author.memory, [titled(author, "Lock before reading").entry.key])
    author.sync()
    assert len(team.hub.stored_keys()) == 2 and "Never pushed" not in on_the_hub(team)


@pytest.mark.slow
def test_what_is_shared_is_derived_afresh_not_copied_from_the_draft(team, author):
    author.commit(MARKED, pool(3))
    team.settle()
    git_kyb.edit(author.memory, titled(author, MARKED_TITLE).entry.key, body="A private aside")
    author.git("push", "-q")
    team.settle()
    assert "Cap the pool" in on_the_hub(team) and "A private aside" not in on_the_hub(team)
    assert len(team.hub.stored_keys()) == 1 and titled(author, MARKED_TITLE).entry.body == "A private aside"


@pytest.mark.slow
def test_an_amend_replaces_untouched_drafts_and_moves_links(team, author):
    old = author.commit(GUESSED, pool(3))
    author.add("by-hand", commits=[old])
    team.settle()
    author.git("commit", "-q", "--amend", "-m", f"Lock early\n\n{EXPLAINED}")
    team.settle()
    new = author.tip("HEAD")
    assert held(author) == {"Lock early": "private unreviewed", "About by-hand": "repo active"}
    assert links(author, "by-hand") == [new] == titled(author, "Lock early").entry.items("commits")
    assert (note(author, old), note(author, new)) == ("", "by-hand: About by-hand")


@pytest.mark.slow
def test_links_follow_a_pull_with_rebase_and_a_cherry_pick(team, author):
    other = team.clone("other")
    other.commit(f"A teammate's words\n\n{EXPLAINED} Theirs.", {"other": "x"})
    other.git("push", "-q")
    author.git("branch", "release")
    author.add("by-hand", commits=[author.commit(MARKED, pool(3))])
    team.settle()
    author.git("pull", "-q", "--rebase")
    team.settle()
    rebased = author.tip("HEAD")
    assert links(author, "by-hand") == [rebased] == titled(author, MARKED_TITLE).entry.items("commits")
    author.git("switch", "-q", "release")
    author.git("cherry-pick", rebased, env={"GIT_COMMITTER_DATE": "2030-01-01T00:00:00Z"})
    team.settle()
    both = sorted([rebased, author.tip("HEAD")])
    assert links(author, "by-hand") == both == titled(author, MARKED_TITLE).entry.items("commits")
    assert set(held(author)) == {MARKED_TITLE, "About by-hand"}


@pytest.mark.slow
def test_a_squash_on_the_forge_is_reached_and_a_namesake_is_not(team, author):
    author.git("switch", "-qc", "elsewhere")
    namesake = author.commit("Fix the pool", pool(release=7))
    author.add("namesake", commits=[namesake])
    author.git("switch", "-qc", "feature", "main")
    author.commit(MARKED, pool(3))
    author.add("by-hand", commits=[author.commit("Fix the pool", {"src/more.py": "x = 1\n"})])
    author.git("push", "-q", "origin", "feature")
    forge = team.clone("forge")
    forge.git("merge", "-q", "--squash", "origin/feature")
    forge.git(
        "commit",
        "-q",
        "--author=author <1@forge.example>",
        "-m",
        f"Pool (#1)\n\n* {MARKED}\n\n* Fix the pool",
    )
    forge.git("push", "-q", "origin", "main", ":feature")
    author.git("switch", "-q", "main")
    team.settle()
    author.git("pull", "-q", "--prune")
    team.settle()
    author.git("branch", "-qD", "feature", "elsewhere")
    squash = author.tip("HEAD")
    assert squash in links(author, "by-hand") and links(author, "namesake") == [namesake]
    assert git_kyb.show(author.memory, "namesake").unresolved_commits == [namesake]
    shown = titled(author, MARKED_TITLE)
    assert (shown.scope, shown.entry.items("commits")) == ("repo", [squash])


@pytest.mark.slow
def test_a_revert_reaches_the_shared_entry_when_it_lands(team, author):
    marked = author.commit(MARKED, pool(3))
    author.git("push", "-q")
    team.settle()
    author.git("revert", "--no-commit", marked)
    author.commit(
        f"Revert the cap\n\nThis reverts commit {marked}.\n\nThe new proxy has no limit on its connections."
    )
    team.settle()
    assert held(author) == {MARKED_TITLE: "repo active", "Revert the cap": "private unreviewed"}
    author.git("push", "-q")
    team.settle()
    assert held(team.clone("reader")) == {MARKED_TITLE: "repo stale"}


@pytest.mark.slow
def test_a_worktree_is_captured_and_a_branch_switch_stores_nothing(team, author):
    tree = type(author)(team.folder / "tree")
    author.git("worktree", "add", "-q", "--detach", tree.path)
    tree.commit(MARKED, {"src/new.py": "x = 1\n"})
    team.settle()
    assert (titled(tree, MARKED_TITLE).gone, titled(author, MARKED_TITLE).gone) == ([], ["src/new.py"])
    tips = git_kyb.list_entries(author.memory).tips
    tree.git("switch", "-qc", "back", "main")
    team.settle()
    assert (
        git_kyb.list_entries(author.memory).tips == tips and "src/new.py is gone" in tree.kyb("list").stdout
    )


@pytest.mark.slow
def test_capture_can_be_switched_off(team, author):
    author.git("config", "kyb.capture", "false")
    author.commit(GUESSED)
    team.settle()
    author.git("config", "kyb.capture", "true")
    author.commit(MARKED)
    team.settle()
    assert list(held(author)) == [MARKED_TITLE]


def test_a_trailer_is_found_below_more_commits_than_a_hook_reads(author, monkeypatch):
    author.hold_worker()
    author.commit(MARKED, pool(3))
    for _ in range(3):
        author.commit()
    monkeypatch.setattr("git_kyb.ops.remember.capture._MOST_UNASKED", 2)
    capture_new_commits(author.memory, [], lambda: None)
    assert held(author) == {MARKED_TITLE: "private unreviewed"}


@pytest.mark.slow
def test_the_author_is_told_once_of_a_trailer_that_made_no_entry(team, author):
    marked = author.commit(f"Rotate\n\nIt was {FAKE_TOKEN}.\n\nKyb: Tokens are rotated monthly")
    team.settle()
    [notice] = git_kyb.list_entries(author.memory).notices
    assert f"trailer of {marked[:12]} made no entry" in notice and FAKE_TOKEN not in notice
    author.git("push", "-q")
    team.settle()
    assert git_kyb.list_entries(author.memory).notices == []
