import pytest

import git_kyb as kyb
from tests.ops.trust import agent, before_and_after_a_sync, entry, exchange, listed
from tests.team import refusal
from tests.team import team as team

OPERATIONS = {
    "add": lambda memory: kyb.add(memory, "Fresh"),
    "edit": lambda memory: kyb.edit(memory, "a", title="Other", body="Other."),
    "comment": lambda memory: kyb.comment(memory, "a", "Hm."),
    "retract": lambda memory: kyb.retract(memory, "a", reason="No."),
    "revive": lambda memory: kyb.add(memory, "Gone", revive=True),
    "supersede": lambda memory: kyb.supersede(memory, "a", "chore"),
    "ack": lambda memory: kyb.ack(memory, ["guess", "a"], verified=True),
    "dismiss": lambda memory: kyb.dismiss(memory, ["guess"]),
    "dispute": lambda memory: kyb.dispute(memory, "a", reason="No."),
    "mark": lambda memory: kyb.mark(memory, "chore", "done", text="Swept."),
    "move": lambda memory: kyb.move(memory, "a", scope="private"),
    "write-entries": lambda memory: kyb.write_entries(memory, [{"title": "a"}, {"title": "b"}], replace=True),
}


def contents(memory):
    rows = kyb.list_entries(memory, all=True).entries
    return {(row.scope, row.key): entry(memory, f"{row.scope}/{row.key}") for row in rows}


@pytest.mark.parametrize("is_sent", [True, False])
@pytest.mark.slow
def test_every_operation_is_reversed_by_a_new_commit_or_erased(repo, memory, is_sent):
    kyb.write_entries(
        memory,
        [
            {"title": "a", "body": "Words that were here before.", "tags": ["x"]},
            {"title": "Chore", "kind": "task"},
            {"title": "Gone", "standing": "retracted", "reason": "No."},
        ],
    )
    kyb.add(agent(repo), "Guess")
    start = contents(memory)
    for name, operate in OPERATIONS.items():
        repo.pretend_it_was_sent()
        before = repo.tip()
        version = operate(memory).version
        after = contents(memory), repo.tip()
        if is_sent:
            repo.pretend_it_was_sent()
        undone = kyb.undo(memory, version[:8])
        assert undone.changed and contents(memory) == start, name
        assert repo.tip("kyb-memory~1") == after[1] if is_sent else repo.tip() == before, name
        version = kyb.undo(memory, undone.version).version
        assert contents(memory) == after[0], name
        kyb.undo(memory, version)
    assert not kyb.undo(memory, version).changed


def test_an_undo_can_be_undone_also_across_scopes(memory):
    kyb.add(memory, "Mine", scope="private")
    moved = kyb.move(memory, "mine", scope="repo")
    undone = kyb.undo(memory, moved.version)
    assert list(contents(memory)) == [("private", "mine")]
    kyb.undo(memory, undone.version)
    assert list(contents(memory)) == [("repo", "mine")]


@pytest.mark.slow
def test_undoing_the_ack_of_a_capture_takes_it_back_unreviewed(repo, memory):
    kyb.add(memory, "Taken", scope="private", fields={"captured": "guess", "standing": "unreviewed"})
    start = contents(memory)
    shared = kyb.ack(memory, ["taken"])
    assert list(contents(memory)) == [("repo", "taken")]
    kyb.undo(memory, shared.version)
    assert contents(memory) == start


@pytest.mark.slow
def test_what_was_undone_is_gone_in_every_clone(team):
    ann, bob = team.pair()
    slip = ann.add("slip").version
    ann.add("kept")
    exchange(ann, bob)
    kyb.undo(bob.memory, slip)
    for memory in before_and_after_a_sync(bob, ann):
        assert listed(memory, all=True) == ["first", "kept"]
        assert kyb.log(memory, "slip").versions[0].reason == f"undoes add {slip[:12]}"
    assert "is a merge" in refusal("invalid", kyb.undo, ann.memory, ann.tip()).message


@pytest.mark.slow
def test_a_later_edit_stops_the_whole_undo_until_it_is_undone_itself(team):
    ann, bob = team.pair()
    both = kyb.write_entries(ann.memory, [{"title": "a"}, {"title": "b"}]).version
    exchange(ann, bob)
    later = bob.edit("b", body="Added by Bob.").version
    exchange(bob, ann)
    assert (
        f"b has been changed since (edit, {later[:8]})"
        in refusal("conflict", kyb.undo, ann.memory, both).message
    )
    assert ann.keys() == ["a", "b", "first"]
    kyb.undo(ann.memory, later)
    assert (kyb.undo(ann.memory, both).keys, ann.keys()) == (["a", "b"], ["first"])


def test_an_undo_brings_back_no_statement_that_was_retracted_elsewhere(memory):
    body = "A third try doubles the load."
    kyb.write_entries(memory, [{"title": key, "body": body} for key in "ab"])
    edited = kyb.edit(memory, "a", body="Mended.").version
    kyb.retract(memory, "b", reason="No.")
    refusal("tombstone", kyb.undo, memory, edited)
    assert entry(memory, "a").body == "Mended."


def test_what_is_no_version_is_not_found(repo, memory):
    tip = kyb.add(memory, "Here").version
    for text in ("deadbeef", "yesterday", "", "--all", repo.commit()):
        assert "git kyb log" in refusal("not_found", kyb.undo, memory, text).hint
    assert repo.tip() == tip
