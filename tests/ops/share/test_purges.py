"""A purge stays a purge, whatever was unsent and whatever the remote is called."""

import shutil

import pytest

import git_kyb
from git_kyb.write.held_back import held_key
from tests.support import BRANCH
from tests.team import refusal
from tests.team import team as team

REF = f"refs/heads/{BRANCH}"
WORD = "xyzzy"


@pytest.fixture
def ann(team):
    ann = team.founder()
    ann.add("slip", f"The word is {WORD}.")
    ann.sync()
    return ann


def purge(team):
    team.hub.git("update-ref", REF, f"{REF}~")


def published(team):
    return team.hub.git("log", "-p", BRANCH)


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        (("comment", "slip", "My own remark"), "My own remark"),
        (("edit", "slip", "--tag", "mine"), "tags: mine"),
        (("retract", "slip", "--reason", "My doubt"), "My doubt"),
        (("supersede", "slip", "first"), "superseded"),
        (("supersede", "first", "slip"), "superseded"),
        (("add", "Linked", "-m", "My view of [[slip]]"), "My view of"),
    ],
)
@pytest.mark.slow
def test_writes_that_touch_a_purged_entry_are_held_back(team, ann, command, kept):
    ann.kyb(*command)
    ann.add("unsent")
    purge(team)
    foreseen = ann.sync(adopt=True, dry_run=True).held_back
    result = ann.sync(adopt=True)
    assert result.held_back == foreseen != []
    assert any("private/held-back-" in notice for notice in result.notices)
    assert team.hub.stored_keys() == ["first", "unsent"]
    assert "slip" not in published(team)
    git_kyb.scrub(ann.memory, "repo/slip")
    keys = ann.keys()
    private = "".join(ann.entry(key).body for key in keys if key.startswith("held-back-"))
    assert (kept in private, WORD in private) == (True, False)


def test_a_purge_of_one_version_holds_back_an_edit_of_its_text(team):
    ann = team.founder()
    ann.edit("first", body=f"The word is {WORD}.")
    ann.sync()
    ann.edit("first", body=f"The word is {WORD}, I think.")
    purge(team)
    assert ann.sync(adopt=True).held_back == ["first"]
    assert (ann.entry("first").body, WORD in published(team)) == ("The first words.", False)
    git_kyb.scrub(ann.memory, "repo/first")
    assert WORD not in ann.git("log", "-p", "--all", "--reflog")


@pytest.mark.parametrize("fate", ["kept", "superseded", "retracted"])
@pytest.mark.slow
def test_a_second_purge_keeps_what_was_written_on_the_held_back_entry(team, ann, fate):
    def comment_and_purge(remark):
        git_kyb.comment(ann.memory, "slip", remark)
        purge(team)
        ann.sync(adopt=True)

    comment_and_purge("My first remark")
    held = held_key("repo", "slip")
    ann.edit(held, title="My own title")
    git_kyb.comment(ann.memory, held, "Ask about this")
    if fate == "superseded":
        ann.add("newer", scope="private")
        git_kyb.supersede(ann.memory, held, "newer")
    elif fate == "retracted":
        git_kyb.retract(ann.memory, held, reason="Done with it.")
    ann.add("slip", "Another slip.")
    ann.sync()
    comment_and_purge("My second remark")
    entry = ann.entry(held)
    assert (entry.title, entry.standing, entry.text("superseded_by")) == ("My own title", "active", "")
    assert "Ask about this" in str(entry.fields["comments"])
    assert ("My first remark" in entry.body, "My second remark" in entry.body) == (fate != "retracted", True)


@pytest.mark.slow
def test_a_scrub_keeps_the_lost_writes_that_a_purge_holds_back(team, ann):
    git_kyb.comment(ann.memory, "slip", "My own remark")
    purge(team)
    ann.git("fetch")
    ann.git("branch", "-f", BRANCH, f"origin/{BRANCH}")
    ann.add("mistake")
    result = git_kyb.scrub(ann.memory, "mistake")
    assert any("private/held-back-" in notice for notice in result.notices)
    body = ann.entry(held_key("repo", "slip")).body
    assert ("My own remark" in body, WORD in body) == (True, False)


@pytest.mark.slow
def test_a_side_branch_does_not_bring_the_purged_history_back(team, ann):
    ann.add("offered")
    ann.sync(to="offer")
    purge(team)
    ann.sync(adopt=True)
    for options in ({"to": "offer"}, {"source": "offer"}):
        refusal("rewritten", ann.sync, **options)
    assert ann.keys() == ["first", "offered"]


def forget_identities(clone):
    """Leave the sync state as release a01577f keeps it."""
    for name in clone.git("for-each-ref", "--format=%(refname)", "refs/kyb/synced-url").split():
        clone.git("update-ref", "refs/kyb/synced/origin", name)
        clone.git("update-ref", "-d", name)
    shutil.rmtree(clone.path / ".git/kyb/remote-ids")


@pytest.mark.parametrize("is_migrated", [False, True])
@pytest.mark.parametrize("way", ["rename", "re-add", "second name", "moved"])
@pytest.mark.slow
def test_a_purge_is_remembered_under_any_name(team, ann, way, is_migrated):
    if is_migrated:
        forget_identities(ann)
    purge(team)
    if way == "rename":
        ann.git("remote", "rename", "origin", "upstream")
    elif way == "moved":
        team.hub.path = shutil.move(team.hub.path, team.folder / "moved.git")
        ann.git("remote", "set-url", "origin", str(team.hub.path))
    else:
        ann.git("remote", "add", "other", f"file://{team.hub.path}")
        ann.git(*(("remote", "remove", "origin") if way == "re-add" else ("config", "kyb.remote", "other")))
    refusal("rewritten", ann.sync)
    assert ann.sync(adopt=True).removed == ["slip"]
    git_kyb.scrub(ann.memory, "slip")
    assert (team.hub.stored_keys(), WORD in ann.git("log", "-p", "--all")) == (["first"], False)


@pytest.mark.parametrize("way", ["rename", "rename after the release", "set-url", "fresh clone", "pushurl"])
@pytest.mark.slow
def test_a_fork_gets_the_memory_only_by_publish(team, ann, way):
    fork = team.bare("fork")
    if way.startswith("rename"):
        if way != "rename":
            forget_identities(ann)
        ann.git("remote", "rename", "origin", "upstream")
        ann.git("remote", "add", "origin", str(fork.path))
    else:
        ann = team.clone("bob") if way == "fresh clone" else ann
        ann.git("remote", "set-url", *(["--push"] if way == "pushurl" else []), "origin", str(fork.path))
    ann.add("unsent")
    assert ann.sharing().obstacle is None
    for options in ({}, {"restore": True}, {"adopt": True}):
        refusal("unpublished", ann.sync, **options)
    assert (ann.keys(), fork.tip()) == (["first", "slip", "unsent"], None)
    ann.sync(publish=True)
    assert fork.stored_keys() == ann.keys()


def test_adopting_a_deletion_says_what_it_removed(team, ann):
    team.hub.git("update-ref", "-d", REF)
    assert "2 entries removed here" in ann.kyb("sync", "--adopt").stdout


@pytest.mark.parametrize("has_moved_on", [False, True])
@pytest.mark.slow
def test_a_purge_of_what_plain_git_pushed_is_noticed(team, ann, has_moved_on):
    clean = ann.tip()
    ann.add("leaked")
    ann.git("push", "origin", BRANCH)
    team.hub.git("update-ref", f"refs/heads/{BRANCH}", clean)
    if has_moved_on:
        team.hub.commit_by_hand({"README.md": "Other words."})
    ann.git("fetch")
    ann.add("second")
    refusal("rewritten", ann.sync)
    ann.sync(adopt=True)
    assert team.hub.stored_keys() == ["first", "second", "slip"]


@pytest.mark.slow
def test_a_sync_records_what_plain_git_pushed_to_another_remote(team, ann):
    ann.git("remote", "rename", "origin", "upstream")
    ann.git("remote", "add", "origin", str(team.bare("fork").path))
    ann.add("leaked")
    ann.git("push", "upstream", BRANCH)
    purge(team)
    refusal("unpublished", ann.sync)
    ann.git("remote", "remove", "upstream")
    ann.git("remote", "set-url", "origin", str(team.hub.path))
    refusal("rewritten", ann.sync)
    assert ann.sync(adopt=True).removed == ["leaked"]
    assert team.hub.stored_keys() == ["first", "slip"]


@pytest.mark.parametrize("loss", [("-D", BRANCH), ("-f", BRANCH, f"origin/{BRANCH}")])
@pytest.mark.slow
def test_purged_writes_do_not_count_as_lost_once_the_branch_starts_anew(team, ann, loss):
    purge(team)
    ann.git("fetch")
    ann.git("branch", *loss)
    ann.add("later")
    assert not git_kyb.doctor(ann.memory, fix=True).problems
    ann.sync()
    assert (team.hub.stored_keys(), WORD in published(team)) == (["first", "later"], False)
