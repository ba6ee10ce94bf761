"""A sync that meets bad input says so, leaves the memory whole, and is mended by the next."""

import shutil
import subprocess

import pytest

import git_kyb
from git_kyb.store.layout import entry_path
from tests.support import BRANCH, FAKE_TOKEN
from tests.team import refusal
from tests.team import team as team

REF = f"refs/heads/{BRANCH}"
LEAK = f"---\ntitle: Login\n---\n\nUse {FAKE_TOKEN}\n"


@pytest.mark.slow
def test_an_unreachable_remote(team):
    ann = team.founder()
    tip = ann.add("second").version
    shutil.move(team.hub.path, team.folder / "away")
    assert "cannot reach origin" in refusal("unreachable", ann.sync).message
    assert ann.tip() == tip
    shutil.move(team.folder / "away", team.hub.path)
    assert ann.sync().sent == 1


def test_no_remote_at_all(memory):
    assert "git remote add" in refusal("no_remote", git_kyb.sync, memory).hint


@pytest.fixture(params=["rewound", "rewritten", "deleted"])
def damaged(team, request):
    """`second` has been lost from the remote, and `unsent` never got there."""
    ann = team.founder()
    start = ann.tip()
    ann.add("second")
    ann.sync()
    ann.add("unsent")
    if request.param == "rewritten":
        start = team.hub.git("commit-tree", "-m", "Start again", f"{start}^{{tree}}")
    team.hub.git("update-ref", *(["-d", REF] if request.param == "deleted" else [REF, start]))
    return ann


@pytest.mark.slow
def test_a_rewrite_stops_everything_until_ours_is_restored(team, damaged):
    tips = damaged.tip(), team.hub.tip()
    damaged.git("fetch", "--prune")
    assert "--restore" in damaged.sharing().obstacle
    for options in ({}, {"publish": True}):
        error = refusal("rewritten", damaged.sync, **options)
        assert (error.exit_code, "--adopt" in error.hint) == (4, True)
    damaged.sync(restore=True, dry_run=True)
    assert (damaged.tip(), team.hub.tip()) == tips
    assert damaged.tip(damaged.sync(restore=True).backup) == tips[0]
    assert team.hub.stored_keys() == ["first", "second", "unsent"]
    assert (damaged.sync().sent, damaged.sharing().obstacle) == (0, None)


@pytest.mark.slow
def test_adopting_a_rewrite_replays_only_what_was_unsent(team, damaged):
    old, is_deleted = damaged.tip(), team.hub.tip() is None
    damaged.sync(adopt=True, dry_run=True)
    assert damaged.tip() == old
    assert damaged.tip(damaged.sync(adopt=True).backup) == old
    assert damaged.keys() == (["unsent"] if is_deleted else ["first", "unsent"])
    assert team.hub.stored_keys() == ([] if is_deleted else ["first", "unsent"])
    assert damaged.sharing().obstacle is None


def test_a_rewind_is_noticed_where_plain_git_published_and_fetched(team):
    ann = team.clone("ann")
    ann.add("first")
    ann.add("second")
    ann.git("push", "origin", BRANCH)
    team.hub.git("update-ref", REF, f"{REF}~")
    ann.git("fetch")
    assert "rewound" in ann.sharing().obstacle
    refusal("rewritten", ann.sync)
    assert team.hub.stored_keys() == ["first"]


def test_a_newer_format_is_refused_from_either_side(team):
    ann, bob = team.pair()
    tip = bob.add("second").version
    ann.commit_by_hand({"FORMAT": "2\n"})
    refusal("format", ann.sync)
    assert team.hub.tip() != ann.tip()
    ann.git("push", "origin", BRANCH)
    assert "upgrade git kyb" in refusal("format", bob.sync).message
    assert (bob.tip(), bob.keys(), team.hub.tip()) == (tip, ["first", "second"], ann.tip())


@pytest.mark.slow
def test_a_broken_file_stops_nothing_and_loses_nothing(team):
    ann, bob = team.pair()
    ann.commit_by_hand(
        {entry_path("first"): "---\ntitle: [unclosed\n---\nBy hand.", entry_path("odd"): b"\xff\0"}
    )
    ann.git("push", "origin", BRANCH)
    bob.edit("first", body="By bob.")
    result = bob.sync()
    assert "1 file arrived that cannot be read" in " ".join(result.notices)
    assert [text.splitlines()[-1] for text in bob.entry("first").conflicts["body"]] == ["By hand.", "By bob."]
    assert team.hub.tip() == bob.tip()


@pytest.mark.slow
def test_fields_that_make_no_entry_together_do_not_stop_a_sync(team):
    ann, bob = team.pair()
    ann.edit("first", kind="incident")
    ann.sync()
    bob.edit("first", body="By bob.")
    bob.commit_by_hand({entry_path("first"): "---\ntitle: About first\nseverity: {db: high}\n---\nBy bob."})
    assert bob.sync().clashes == ["first"]
    kept = str(bob.entry("first").conflicts)
    assert all(text in kept for text in ("incident", "db", "By bob."))


@pytest.mark.parametrize("place", ["entry", "other file", "message"])
def test_a_secret_committed_by_hand_is_not_sent_even_once_removed(team, place):
    ann = team.founder()
    published, path = ann.tip(), entry_path("login") if place == "entry" else "notes.txt"
    ann.commit_by_hand(
        {path: "Harmless" if place == "message" else LEAK}, LEAK if place == "message" else "Add"
    )
    ann.commit_by_hand({path: None})
    error = refusal("secret", ann.sync)
    assert FAKE_TOKEN not in error.message + error.hint
    assert team.hub.tip() == published
    if place == "entry":
        git_kyb.scrub(ann.memory, "login")
    ann.sync(allow_secret=place != "entry")
    assert team.hub.tip() == ann.tip()


@pytest.mark.slow
def test_a_secret_that_someone_else_published_is_pointed_out_and_blocks_nobody(team):
    ann, bob = team.pair()
    bob.add("second")
    ann.commit_by_hand({entry_path("login"): LEAK})
    ann.git("push", "origin", BRANCH)
    bob.git("fetch")
    bob.add("third")
    ann.commit_by_hand({entry_path("login"): None, entry_path("other"): LEAK})
    ann.git("push", "origin", BRANCH)
    told = " ".join(bob.sync().notices)
    assert ("other arrived with what looks like a secret" in told, FAKE_TOKEN in told) == (True, False)
    assert team.hub.tip() == bob.tip()


def test_a_hosts_rule_is_shown_in_its_own_words(team):
    ann = team.founder()
    team.hub.script("hooks/update", "echo 'Rule 7: commits must be signed'; exit 1")
    ann.add("second")
    error = refusal("rejected", ann.sync)
    assert "Rule 7: commits must be signed" in error.message
    assert ann.sharing().unsent == 1


@pytest.mark.parametrize(
    ("side", "moment"),
    [
        ("clone", f"prepared refs/remotes/origin/{BRANCH}"),
        ("clone", f"prepared {REF}"),
        ("clone", "prepared refs/kyb/synced-url/"),
        ("hub", f"committed {REF}"),
    ],
)
@pytest.mark.faults
def test_a_sync_that_is_killed_half_way(team, side, moment):
    ann, bob = team.pair()
    bob.add("his")
    ann.add("hers")
    ann.sync()
    # The sync has a process group of its own, which this hook ends, git's locks still in place.
    killer = f'while read -r _ _ ref; do case "$1 $ref" in "{moment}"*) kill -KILL 0; esac; done'
    hook = (
        team.hub.script("hooks/reference-transaction", killer)
        if side == "hub"
        else bob.script(".git/hooks/reference-transaction", killer)
    )
    assert subprocess.run(["git-kyb", "sync"], cwd=bob.path, start_new_session=True).returncode == -9
    hook.unlink()
    # Spares the test the wait by which a lock is known to have no owner.
    bob.run("find", ".git/refs", "-name", "*.lock", "-exec", "touch", "-t", "200001010000", "{}", "+")
    assert {"first", "his"} <= {*bob.keys()}
    bob.sync()
    assert bob.keys() == team.hub.stored_keys() == ["first", "hers", "his"]
    assert (bob.sharing().unsent, bob.sharing().obstacle) == (0, None)
