"""Writes that plain git takes off the branch are noticed, and can be brought back or given up."""

import pytest

import git_kyb
from tests.support import BRANCH
from tests.team import team as team

LOSSES = {
    "deleted": ("branch", "-D", BRANCH),
    "reset": ("branch", "-f", BRANCH, f"{BRANCH}~"),
    "force-fetched": ("fetch", "origin", f"+{BRANCH}:{BRANCH}"),
}


def tells_of_loss(result):
    return any("lost 1 write" in notice for notice in result.notices)


def problems(clone, **options):
    return [(one.code, one.fixed) for one in git_kyb.doctor(clone.memory, **options).problems]


def collect_garbage(clone):
    clone.git("reflog", "expire", "--expire=now", "--all")
    clone.git("gc", "--prune=now")


@pytest.mark.parametrize("way", LOSSES)
@pytest.mark.slow
def test_a_loss_is_told_until_it_is_mended(team, way):
    ann = team.founder()
    ann.add("unsent")
    ann.git(*LOSSES[way])
    collect_garbage(ann)
    assert tells_of_loss(git_kyb.list_entries(ann.memory))
    assert tells_of_loss(git_kyb.status(ann.memory))
    assert tells_of_loss(ann.add("later"))
    assert tells_of_loss(ann.sync())
    collect_garbage(ann)
    assert problems(ann) == [("lost_writes", False)]
    assert problems(ann, fix=True) == [("lost_writes", True)]
    assert (ann.keys(), problems(ann)) == (["first", "later", "unsent"], [])


@pytest.mark.parametrize("update", [("remote", "update"), ("fetch", "--prune")])
@pytest.mark.slow
def test_a_mirror_keeps_what_its_fetch_overwrote(team, update):
    team.founder()
    mirror = team.clone("mirror", "--mirror")
    mirror.add("unsent")
    mirror.git(*update)
    collect_garbage(mirror)
    assert (mirror.keys(), problems(mirror)) == (["first"], [("lost_writes", False)])
    problems(mirror, fix=True)
    assert mirror.sync().sent == 1
    mirror.git(*update)
    assert (mirror.keys(), problems(mirror), mirror.sharing().obstacle) == (["first", "unsent"], [], None)


def test_deleting_a_branch_that_was_sent_loses_nothing(team):
    ann = team.founder()
    ann.git(*LOSSES["deleted"])
    assert (ann.keys(), problems(ann)) == (["first"], [])


def test_a_loss_can_be_accepted(team):
    ann = team.founder()
    tip = ann.add("unsent").version
    ann.git(*LOSSES["reset"])
    accepted = git_kyb.doctor(ann.memory, accept_loss=True)
    assert [(one.code, one.fixed) for one in accepted.problems] == [("lost_writes", True)]
    assert (problems(ann, fix=True), ann.keys()) == ([], ["first"])
    assert ann.tip(accepted.notices[-1].split()[-1]) == tip


@pytest.mark.parametrize("cure", ["doctor", "restore", "a write"])
def test_sent_writes_that_a_reset_took_come_back_although_the_remote_has_lost_them_too(team, cure):
    ann = team.founder()
    ann.add("sent")
    ann.sync()
    for one in (ann, team.hub):
        one.git("update-ref", "refs/heads/kyb-memory", "kyb-memory~1")
    ann.commit_by_hand({"entries/by-hand.md": "---\ntitle: By hand\n---\n"})
    ann.git("fetch")
    {
        "doctor": lambda: git_kyb.doctor(ann.memory, fix=True),
        "restore": lambda: ann.sync(restore=True),
        "a write": lambda: ann.edit("first", body="More."),
    }[cure]()
    assert ann.keys() == ["by-hand", "first", "sent"]
    assert ("sent" in team.hub.stored_keys()) == (cure == "restore")


@pytest.mark.parametrize("lost", [1, 2])
def test_scrub_erases_from_lost_writes_and_spares_the_others(team, lost):
    ann = team.founder()
    ann.add("slip", "xyzzy")
    ann.add("unsent")
    ann.git("branch", "-f", BRANCH, f"{BRANCH}~{lost}")
    git_kyb.scrub(ann.memory, "slip")
    objects = ann.run("sh", "-c", "git cat-file --batch-all-objects --batch | tr -cd '[:print:]'").stdout
    assert ("xyzzy" in objects, "About unsent" in objects) == (False, True)
    problems(ann, fix=True)
    assert (ann.keys(), problems(ann)) == (["first", "unsent"], [])


@pytest.mark.slow
def test_bringing_writes_back_does_not_undo_a_purge(team):
    ann = team.founder()
    ann.add("slip")
    ann.sync()
    ann.add("unsent")
    team.hub.git("update-ref", f"refs/heads/{BRANCH}", f"{BRANCH}~")
    ann.git(*LOSSES["force-fetched"])
    assert tells_of_loss(ann.sync())
    problems(ann, fix=True)
    ann.sync()
    assert (team.hub.stored_keys(), problems(ann)) == (["first", "unsent"], [])
