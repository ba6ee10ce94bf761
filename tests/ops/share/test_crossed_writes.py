"""Writes that are valid apart and break a rule together end as a dispute."""

import shutil

import pytest

import git_kyb
from git_kyb import Memory
from tests.team import refusal
from tests.team import team as team

SAME = "The pool holds twenty connections at most."


def start(team):
    ann = team.founder()
    notes = [{"key": key, "title": f"Walrus {key}"} for key in "abc"]
    tasks = [{"key": key, "title": f"Walrus {key}", "kind": "task", "resolution": "Done."} for key in "st"]
    git_kyb.write_entries(ann.memory, [*notes, *tasks, {"key": "old", "title": "Pool", "body": SAME}])
    ann.sync()
    return ann, team.clone("bob")


def supersede(*pairs):
    return lambda clone: [git_kyb.supersede(clone.memory, *pair) for pair in pairs]


def edit(key, **fields):
    return lambda clone: clone.edit(key, fields=fields)


def retract(key):
    return lambda clone: git_kyb.retract(clone.memory, key, reason="Wrong.")


def add_same(clone):
    git_kyb.add(clone.memory, "Walrus pool", key="new", body=SAME)


def waiting(clone, **filters):
    return sorted(row.key for row in git_kyb.review(clone.memory, **filters).entries)


# What Ann does, what Bob does, the keys that end disputed, and the options that settle the first of them.
CASES = {
    "cycle": (supersede("ab"), supersede("ba"), "a b", {}),
    "long cycle": (supersede("ab", "bc"), supersede("ca"), "a b c", {}),
    "parents": (edit("s", parent="t"), edit("t", parent="s"), "s t", {}),
    "successor retracted": (supersede("ab"), retract("b"), "a", {}),
    "successor moved": (
        edit("a", standing="superseded", superseded_by="b"),
        lambda clone: git_kyb.move(clone.memory, "b", scope="private"),
        "a",
        {},
    ),
    "two successors": (supersede("ab"), supersede("ac"), "a", {"side": 1}),
    "statement": (add_same, retract("old"), "new", {}),
    "dates": (
        edit("a", valid_from="2020-06-01"),
        edit("a", valid_until="2020-01-01"),
        "a",
        {"unset": ["valid_until"]},
    ),
    "status": (
        edit("s", status="done"),
        lambda clone: clone.edit("s", unset=["resolution"]),
        "s",
        {"fields": {"resolution": "Shipped."}},
    ),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.slow
def test_a_broken_rule_is_a_dispute_until_a_person_settles_it(team, case):
    by_ann, by_bob, keys, settlement = CASES[case]
    keys = keys.split()
    ann, bob = start(team)
    by_ann(ann)
    by_bob(bob)
    ann.sync()
    merged = bob.sync()
    assert merged.clashes == keys
    assert all(f"git kyb resolve {key}" in "".join(merged.notices) for key in keys)
    ann.git("fetch")
    for clone in (ann, bob):
        hits = git_kyb.search(clone.memory, "walrus", lexical=True).hits
        assert sorted(hit.key for hit in hits if hit.standing == "disputed") == keys == waiting(clone)
    if settlement:
        refusal("invalid", git_kyb.resolve, ann.memory, keys[0])
    assert git_kyb.resolve(ann.memory, keys[0], **settlement).changed
    ann.sync()
    assert bob.sync().clashes == []
    assert (waiting(bob), waiting(bob, as_of=merged.tips["repo"])) == ([], keys)
    assert bob.entry(keys[0]).standing == ("superseded" if "side" in settlement else "active")
    assert git_kyb.doctor(bob.memory).problems == []


@pytest.mark.slow
def test_the_same_writes_in_sequence_are_no_dispute(team):
    ann, bob = start(team)
    for step in (supersede("ab"), retract("b"), add_same, retract("old")):
        step(ann)
    bob.edit("c", fields={"standing": "stale"})
    ann.sync()
    assert bob.sync().clashes == []
    assert (waiting(bob), bob.entry("a").standing, bob.entry("new").standing) == (
        ["c"],
        "superseded",
        "active",
    )


@pytest.mark.slow
def test_a_dispute_outlasts_comments_agents_and_the_index_and_ends_with_an_ack(team):
    ann, bob = start(team)
    for step in (supersede("ab"), add_same):
        step(bob)
    for step in (retract("b"), retract("old")):
        step(ann)
    bob.sync()
    ann.sync()
    assert bob.sync().clashes == ["a", "new"]
    assert bob.sync().clashes == []
    agent = Memory.open(bob.path, agent="bot")
    for key in ("a", "new"):
        git_kyb.comment(bob.memory, key, "Still open.")
        with pytest.raises(git_kyb.Refused):
            git_kyb.resolve(agent, key)
        with pytest.raises(git_kyb.Refused):
            git_kyb.retract(agent, key, reason="No.")
    shutil.rmtree(bob.path / ".git/kyb/index")
    assert waiting(bob) == ["a", "new"]
    assert "meanwhile retracted" in bob.kyb("show", "new").stderr
    acked = git_kyb.ack(bob.memory, ["a", "new"])
    assert [one.standing for one in acked.entries] == ["active", "active"]
    git_kyb.undo(bob.memory, acked.version)
    assert "new" in waiting(bob)
