"""What the team has erased stays erased, however plain git had pushed it."""

import pytest

import git_kyb as kyb
from tests.team import refusal
from tests.team import team as team

WORD = "zq-erased"


def push_by_url(clone, hub):
    clone.git("push", "-q", hub.path, "kyb-memory")


def push_and_add_the_remote_again(clone, hub):
    clone.git("push", "-q", "origin", "kyb-memory")
    clone.git("remote", "remove", "origin")
    clone.git("remote", "add", "origin", hub.path.as_uri())


def erase_the_last_write(hub, *, for_good):
    hub.git("update-ref", "refs/heads/kyb-memory", "kyb-memory~1")
    if for_good:
        hub.git("gc", "-q", "--prune=now")


def everything_in(repository):
    return repository.git("cat-file", "--batch-all-objects", "--batch")


PUSHES = [push_by_url, push_and_add_the_remote_again]


@pytest.mark.parametrize("push", PUSHES)
@pytest.mark.parametrize("has_hooks", [False, True])
@pytest.mark.slow
def test_a_sync_does_not_send_it_again(team, push, has_hooks):
    ann = team.founder(hooks=has_hooks)
    ann.add("slip", WORD)
    push(ann, team.hub)
    team.settle()
    # Without hooks, only the remote can tell that it had the write.
    erase_the_last_write(team.hub, for_good=has_hooks)
    ann.add("later")
    refusal("rewritten", ann.sync)
    assert ann.sync(adopt=True).removed == ["slip"]
    assert team.hub.stored_keys() == ["first", "later"]


@pytest.mark.parametrize("push", PUSHES)
def test_scrub_does_not_claim_to_have_erased_it(team, push):
    ann = team.founder()
    ann.add("slip", WORD)
    push(ann, team.hub)
    assert "git filter-repo" in refusal("published", kyb.scrub, ann.memory, "slip").hint


@pytest.mark.slow
def test_a_refused_push_and_another_branch_are_no_purge(team):
    ann = team.founder()
    ann.add("refused")
    hook = team.hub.script("hooks/update", "exit 1")
    refusal("rejected", ann.sync)
    hook.unlink()
    ann.add("offered")
    ann.git("push", "-q", team.hub.path, "kyb-memory:offer")
    assert ann.sync().sent == 2


@pytest.mark.parametrize("has_fetched", [False, True])
@pytest.mark.parametrize("refs", [["--all"], ["topic", "kyb-memory"], []], ids=["all", "named", "matching"])
@pytest.mark.slow
def test_what_git_uploads_for_a_rejected_branch_is_no_purge(team, refs, has_fetched):
    ann, bob = team.founder(hooks=True), team.clone("bob")
    ann.hold_worker()
    ann.git("config", "push.default", "simple" if refs else "matching")
    ann.git("push", "-q", "--no-verify", "origin", "HEAD:refs/heads/topic")
    ann.git("switch", "-q", "topic")
    ann.commit()
    ann.add("mine")
    bob.add("theirs")
    bob.sync()
    if has_fetched:
        ann.git("fetch", "-q")
    tip = ann.tip()
    ann.git("push", "-q", "origin", *refs, status=1)
    team.settle()
    assert team.hub.git("cat-file", "-t", tip) == "commit"
    ann.sync()
    assert team.hub.stored_keys() == ["first", "mine", "theirs"]


@pytest.mark.parametrize("backup", ["as made now", "as an earlier release made it"])
@pytest.mark.slow
def test_a_mirror_push_leaves_the_backup_here(team, backup):
    ann = team.founder()
    old = ann.add("slip", WORD).version
    ann.sync()
    erase_the_last_write(team.hub, for_good=True)
    kept = ann.sync(adopt=True).backup
    if backup != "as made now":
        ann.git("update-ref", "refs/kyb/backup/20260101-000000-0a1b2c3d", old)
        ann.sync()
        kept = "refs/kyb/backup/20260101-000000-0a1b2c3d@{1}"
    ann.git("push", "-q", "--mirror")
    assert "The first words." in everything_in(team.hub) and WORD not in everything_in(team.hub)
    assert ann.tip(kept) == old
    kyb.scrub(ann.memory, "slip")
    assert WORD not in everything_in(ann)


@pytest.mark.slow
def test_the_hook_stops_any_ref_of_ours_that_holds_it(team):
    ann = team.founder(hooks=True)
    old = ann.add("slip", WORD).version
    ann.sync()
    erase_the_last_write(team.hub, for_good=True)
    ann.sync(adopt=True)
    ann.git("update-ref", "refs/kyb/backup/20260101-000000-0a1b2c3d", old)
    assert "would bring back" in ann.run("git", "push", "--mirror", status=1).stderr
    assert team.hub.stored_keys() == ["first"] and WORD not in everything_in(team.hub)


@pytest.mark.slow
def test_notes_that_name_a_private_entry_are_not_pushed(team):
    ann = team.founder(hooks=True)
    ann.add("linked", commits=["HEAD"])
    ann.git("notes", "--ref=kyb", "append", "-m", f"{WORD} (private)", "HEAD")
    assert "push again" in ann.run("git", "push", "origin", "refs/notes/kyb", status=1).stderr
    ann.git("push", "origin", "refs/notes/kyb")
    assert "linked: About linked" in everything_in(team.hub) and WORD not in everything_in(team.hub)
