"""Reads in a clone that has an unsent write, and has fetched a teammate's."""

import json
from contextlib import nullcontext

import pytest

import git_kyb
from tests.index.test_damage import bound_by_modes as bound_by_modes
from tests.support import keys
from tests.team import files_under
from tests.team import team as team


@pytest.fixture
def bob(team):
    ann, bob = team.pair()
    lines = "".join(f"Line {number}.\n" for number in range(9))
    bob.edit("first", body=lines)
    bob.sync()
    ann.sync()
    ann.commit(files={"pool.py": "def size():\n    return 20\n"})
    ann.git("push")
    ann.add("pool-cap", kind="constraint", anchors=["pool.py:size"])
    ann.edit("first", body=lines.replace("Line 0", "By ann"))
    ann.sync()
    bob.add("mine")
    bob.edit("first", body=lines.replace("Line 8", "By bob"))
    bob.git("pull")
    bob.commit(files={"pool.py": "def size():\n    return 99\n"})
    return bob


def assert_reads_see_both(bob):
    memory = bob.memory
    listing = git_kyb.list_entries(memory)
    assert sorted(keys(listing.entries)) == ["first", "mine", "pool-cap"]
    assert "merged" not in " ".join(listing.notices)
    assert keys(git_kyb.list_entries(memory, as_of=listing.tips["repo"]).entries) == keys(listing.entries)
    assert {"By ann.", "By bob."} < set(bob.entry("first").body.split("\n"))
    assert keys(git_kyb.recall(memory, files=["pool.py"], quick=True).entries) == ["pool-cap"]
    assert "pool-cap" in git_kyb.brief(memory).text
    assert "\n+By " in git_kyb.diff(memory, "first").diff
    review = git_kyb.why(memory, diff="HEAD^!", check=True).review
    assert (keys(review.may_break), review.unseen) == (["pool-cap"], [])


@pytest.mark.slow
def test_the_first_read_merges(bob):
    assert_reads_see_both(bob)
    assert bob.stored_keys() == ["first", "mine", "pool-cap"]


@pytest.mark.parametrize("cause", ["signing", "no name", "frozen", "locked", "copied"])
@pytest.mark.slow
def test_where_the_branch_must_stay_the_answers_are_the_same(bob, home, cause):
    settings = {
        "signing": [("commit.gpgSign", "true"), ("gpg.program", "false")],
        "no name": [("user.name", "")],
        "frozen": [("kyb.frozen", "true")],
        "copied": [("kyb.binding", "of-another-folder")],
    }
    for setting in settings.get(cause, []):
        bob.git("config", *setting)
    before = bob.git("for-each-ref")
    with bob.memory.scopes["repo"].writing() if cause == "locked" else nullcontext():
        assert_reads_see_both(bob)
        assert bob.sharing().unmerged == 2
    assert bob.git("for-each-ref") == before


@pytest.mark.slow
def test_an_export_and_a_write_find_an_entry_that_is_not_merged_yet(bob):
    assert "pool-cap" in git_kyb.export_entries(bob.memory, format="jsonl").content
    bob.edit("pool-cap", body="Measured again.")
    assert bob.entry("pool-cap").body == "Measured again."


def test_a_read_only_git_folder_stays_as_it_is(bob, bound_by_modes):
    bob.run("chmod", "-R", "a-w", ".git")
    before = files_under(bob.path / ".git")
    try:
        done = bob.run(*bound_by_modes, "git", "kyb", "search", "--json", "about")
        assert files_under(bob.path / ".git") == before
    finally:
        bob.run("chmod", "-R", "u+w", ".git")
    assert sorted(keys(json.loads(done.stdout)["hits"])) == ["first", "mine", "pool-cap"]


def test_a_conflict_that_an_agents_read_merged_is_told_to_a_person(team):
    ann, bob = team.pair()
    for one in (ann, bob):
        one.edit("first", title=f"By {one.path.name}")
    ann.sync()
    bob.git("fetch")
    agent = git_kyb.Memory.open(bob.path, agent="claude")
    assert [row.standing for row in git_kyb.list_entries(agent).entries] == ["disputed"]
    assert "first was changed on both sides" in " ".join(git_kyb.list_entries(bob.memory).notices)


def test_a_partial_clone_says_what_it_cannot_merge_offline(team):
    ann = team.founder()
    bob = team.clone("bob", "--filter=blob:none")
    bob.add("mine")
    ann.add("hers")
    ann.sync()
    bob.git("fetch")
    listing = git_kyb.list_entries(bob.memory)
    assert sorted(keys(listing.entries)) == ["first", "mine"]
    assert "1 fetched write not yet merged" in " ".join(listing.notices)


def test_a_merge_made_aside_leaves_no_vector_under_the_wrong_entry(bob, model):
    def nearest(query):
        return git_kyb.search(bob.memory, query, look_in=["memory"]).hits[0].key

    bob.git("config", "kyb.frozen", "true")
    assert nearest("limit on connections to the pool") == "pool-cap"
    bob.git("config", "kyb.frozen", "false")
    git_kyb.add(bob.memory, "Lunch is served at noon", key="lunch")
    assert [nearest("when do we eat"), nearest("limit on connections to the pool")] == ["lunch", "pool-cap"]
