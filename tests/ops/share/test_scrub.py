"""Erasing an entry: from history, objects, reflogs and the index, and nothing else with it."""

import sqlite3
from contextlib import closing

import pytest

import git_kyb
from git_kyb.store.layout import entry_path
from tests.support import BRANCH, Repo
from tests.team import refusal
from tests.team import team as team

WORD = "zanzibar"


def places_holding(clone, word=WORD):
    files = (path for path in (clone.path / ".git").rglob("*") if path.is_file())
    found = [path.name for path in files if word.encode() in path.read_bytes().lower()]
    return found + ["objects"] * (word in clone.git("cat-file", "--batch-all-objects", "--batch").lower())


@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.slow
def test_an_unpublished_entry_leaves_no_trace_and_all_else_stays(team, is_packed):
    ann, bob = team.pair()
    bob.add("slip", f"The {WORD} deal.")
    second = bob.add("second")
    ann.add("hers")
    ann.sync()
    bob.sync(dry_run=True)
    bob.git("fetch")
    bob.edit("slip", body=f"More on {WORD}.", reason=f"About {WORD}")
    git_kyb.write_entries(bob.memory, [{"key": "bulk", "title": "Bulk"}])
    git_kyb.retract(bob.memory, "slip", reason=f"Not {WORD}.")
    dropped = bob.git("commit-tree", "-m", "A commit that the user dropped", "HEAD^{tree}")
    written = git_kyb.show(bob.memory, second.key).time
    if is_packed:
        bob.git("gc", "-q")
    assert "objects" in places_holding(bob)
    assert git_kyb.scrub(bob.memory, "slip").erased == 3
    assert places_holding(bob) == []
    assert "slip" not in bob.git("log", "--stat", BRANCH)
    assert (bob.keys(), git_kyb.show(bob.memory, "second").time) == (
        ["bulk", "first", "hers", "second"],
        written,
    )
    bob.git("cat-file", "-e", dropped)
    for command in ("fsck", "gc"):
        assert "error" not in bob.run("git", command).stderr
    refusal("not_found", git_kyb.scrub, bob.memory, "slip")
    assert bob.sync().sent == 2


def test_its_vectors_go_too(team, model):
    ann = team.founder()
    ann.add("slip", f"The {WORD} deal.")
    assert git_kyb.update_index(ann.memory).vectors == 2
    git_kyb.scrub(ann.memory, "slip")
    with closing(sqlite3.connect(*ann.path.glob(".git/kyb/index/vectors-*.sqlite"))) as database:
        assert database.execute("SELECT count(*) FROM vectors").fetchone() == (1,)
    assert (git_kyb.search(ann.memory, "words").mode, places_holding(ann)) == ("hybrid", [])


def test_the_only_entry_of_a_memory_with_no_remote(repo):
    git_kyb.add(repo.memory, f"The {WORD} deal", key="slip")
    repo.kyb("scrub", "slip", env={"KYB_AGENT": "bot"}, status=5)
    assert "Erased 1 version" in repo.kyb("scrub", "slip").stdout
    assert places_holding(repo) == []
    assert git_kyb.add(repo.memory, "Another", key="slip").changed


def test_an_unpublished_edit_is_erased_and_the_published_text_returns(team):
    ann = team.founder()
    ann.edit("first", body=WORD)
    result = git_kyb.scrub(ann.memory, "first")
    assert (result.erased, bool(result.steps), places_holding(ann)) == (1, True, [])
    assert ann.entry("first").body == "The first words."


@pytest.mark.slow
def test_what_was_handed_to_another_branch_counts_as_published(team):
    ann = team.founder()
    ann.add("slip", WORD)
    ann.sync(to="offer")
    refusal("published", git_kyb.scrub, ann.memory, "slip")


@pytest.mark.parametrize(("old", "new"), [("private", "repo"), ("repo", "private")])
def test_an_entry_that_moved_is_erased_from_both_scopes(team, old, new):
    ann = team.founder()
    ann.add("slip", WORD, scope=old)
    git_kyb.move(ann.memory, "slip", scope=new)
    told = "its earlier versions in private" if old == "private" else "the backup refs/kyb/backup/"
    assert told in " ".join(git_kyb.scrub(ann.memory, "slip").notices)
    assert places_holding(ann) == places_holding(Repo(ann.path / ".git/kyb/private.git")) == []
    ann.add("first", "Another entry of that key.", scope="private")
    assert "repo/first stays" in " ".join(git_kyb.scrub(ann.memory, "first").notices)
    assert ann.entry("first").body == "The first words."


def test_a_copy_under_another_ref_is_named(team):
    ann = team.founder()
    ann.add("slip", WORD)
    ann.git("tag", "kept", BRANCH)
    assert "refs/tags/kept" in " ".join(git_kyb.scrub(ann.memory, "slip").notices)
    ann.git("tag", "-d", "kept")
    git_kyb.scrub(ann.memory, "slip")
    assert places_holding(ann) == []


@pytest.mark.slow
def test_the_steps_for_a_published_entry_erase_it_from_every_clone(team):
    ann, bob = team.pair()
    ann.add("slip", WORD)
    ann.add("second")
    ann.sync()
    bob.sync()
    # One clone has only ever read, and one has made its branch with git alone.
    cat, dan = team.clone("cat"), team.clone("dan")
    dan.git("branch", BRANCH, f"origin/{BRANCH}")
    bob.edit("slip", tags=["unsent"])
    bob.add("unsent")
    assert entry_path("slip") in refusal("published", git_kyb.scrub, ann.memory, "slip").hint
    # What `git filter-repo` does, by the older tool that comes with git.
    fresh = team.clone("fresh", "--single-branch", "--branch", BRANCH)
    removal = f"git rm -q --cached --ignore-unmatch {entry_path('slip')}"
    fresh.git("filter-branch", "--index-filter", removal, env={"FILTER_BRANCH_SQUELCH_WARNING": "1"})
    fresh.git("push", "--force")
    git_kyb.scrub(bob.memory, "slip")
    for clone in (cat, dan):
        clone.git("fetch")
    for clone in (bob, ann, dan):
        refusal("rewritten", clone.sync)
    for clone in (bob, ann, cat, dan):
        clone.sync(adopt=True)
        git_kyb.scrub(clone.memory, "slip")
        assert (clone.keys(), places_holding(clone)) == (["first", "second", "unsent"], [])
    assert WORD not in team.hub.git("log", "-p", BRANCH)
