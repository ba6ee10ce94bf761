"""Supersession and links, and what `related` and `doctor` say when they are broken."""

import shlex

import pytest

import git_kyb as kyb
from git_kyb.cli.main import run
from git_kyb.cli.output import Terminal
from git_kyb.store.layout import entry_path
from tests.ops.trust import before_and_after_a_sync, entry, exchange, found, listed
from tests.team import refusal
from tests.team import team as team


def fill(memory, *names):
    kyb.write_entries(memory, [{"key": name, "title": f"Deploy {name}"} for name in names])


def relatives(memory, key, **options):
    return [(row.relation, row.key) for row in kyb.related(memory, key, **options).entries]


def problems(memory):
    return sorted({problem.code for problem in kyb.doctor(memory).problems})


@pytest.mark.slow
def test_the_old_entry_leaves_the_answers_and_names_the_current_one(team):
    ann, bob = team.pair()
    fill(ann.memory, "weekly", "daily", "hourly")
    start = ann.tip()
    kyb.supersede(ann.memory, "weekly", "daily", reason="Faster now.")
    assert ann.tip("kyb-memory~1") == start
    assert kyb.log(ann.memory, limit=1).versions[0].keys == ["daily", "weekly"]
    kyb.supersede(ann.memory, "daily", "hourly")
    assert not kyb.supersede(ann.memory, "daily", "hourly").changed
    for memory in before_and_after_a_sync(ann, bob):
        assert (listed(memory), found(memory, "deploy")) == (["first", "hourly"], ["hourly"])
        assert found(memory, "deploy", all=True) == found(memory, "deploy", as_of=start) != ["hourly"]
        assert kyb.show(memory, "weekly").replaced_by == "hourly"
        assert entry(memory, "daily").items("supersedes") == ["weekly"]
        traced = kyb.related(memory, "daily")
        assert (traced.chain, traced.current, traced.broken) == (["weekly", "daily", "hourly"], "hourly", [])
        assert kyb.related(memory, "daily", as_of=start).chain == problems(memory) == []


def test_a_cycle_or_a_second_successor_is_refused(repo, memory):
    fill(memory, "a", "b", "c", "gone")
    kyb.add(memory, "Mine", scope="private")
    kyb.retract(memory, "gone", reason="No.")
    kyb.supersede(memory, "a", "b")
    tip = kyb.supersede(memory, "b", "c").version
    assert "c -> a -> b -> c" in refusal("cycle", kyb.supersede, memory, "c", "a").message
    refusal("cycle", kyb.supersede, memory, "c", "c")
    refusal("cycle", kyb.edit, memory, "c", fields={"superseded_by": "a"})
    assert "supersede b c" in refusal("conflict", kyb.supersede, memory, "a", "c").hint
    refusal("tombstone", kyb.supersede, memory, "c", "gone")
    refusal("not_found", kyb.supersede, memory, "c", "missing")
    assert "git kyb move" in refusal("invalid", kyb.supersede, memory, "c", "mine").hint
    assert repo.tip() == tip


def test_links_backlinks_parents_and_subtasks_are_traced(repo, memory):
    fill(memory, "target", "unrelated")
    kyb.incident(memory, "Outage")
    kyb.task(memory, "Mend", parent="outage", body="See [[target]] and [[missing]].")
    kyb.task(memory, "Step", parent="mend")
    kyb.add(memory, "Remark", body="On [[mend]].")
    assert relatives(memory, "mend") == [
        ("parent", "outage"),
        ("child", "step"),
        ("link", "target"),
        ("backlink", "remark"),
    ]
    shown = repo.kyb("related", "mend").stdout
    assert "Linked from:\n    remark" in shown and "broken: mend links to missing" in shown
    assert problems(memory) == ["dangling_link"]
    kyb.retract(memory, "outage", reason="A false alarm.")
    assert problems(memory) == ["bad_parent", "dangling_link"]


def test_a_chain_that_ends_in_a_tombstone_says_so_and_can_be_led_on(memory):
    fill(memory, "a", "b", "c")
    kyb.supersede(memory, "a", "b")
    kyb.retract(memory, "b", reason="No.")
    shown = kyb.show(memory, "a")
    assert shown.replaced_by is None
    assert shown.notices == [
        "the links between superseded entries are broken: the chain ends in b, which is retracted"
    ]
    kyb.supersede(memory, "a", "c")
    assert (kyb.related(memory, "a").current, problems(memory)) == ("c", [])


def test_cycles_that_only_a_merge_makes_are_reported(team):
    ann, bob = team.pair()
    fill(ann.memory, "a", "b")
    kyb.write_entries(ann.memory, [{"title": key, "kind": "task"} for key in "xy"])
    exchange(ann, bob)
    for clone, pair, (child, parent) in ((ann, "ab", "xy"), (bob, "ba", "yx")):
        kyb.supersede(clone.memory, *pair)
        clone.edit(child, fields={"parent": parent})
        assert problems(clone.memory) == []
    exchange(ann, bob)
    traced = kyb.related(bob.memory, "a")
    assert traced.current is None and "cycle" in traced.broken[0]
    assert [one.message for one in kyb.doctor(bob.memory).problems] == [
        "there is a cycle of superseded entries: a -> b -> a",
        "there is a cycle of parent tasks: x -> y -> x",
    ]


def test_the_cure_that_doctor_names_mends_each_broken_chain(repo, memory, monkeypatch):
    heads = {
        "a": "standing: superseded\nsuperseded_by: b",
        "b": "",
        "c": "supersedes: d",
        "d": "",
        "e": "supersedes: missing",
        "f": "superseded_by: g",
        "g": "",
    }
    fill(memory, "sound")
    repo.commit_by_hand({entry_path(key): f"---\ntitle: {key}\n{head}\n---\n" for key, head in heads.items()})
    broken = kyb.doctor(memory).problems
    assert [problem.message[0] for problem in broken] == list("acef")
    monkeypatch.chdir(repo.path)
    for problem in broken:
        assert problem.message in kyb.related(memory, problem.message[0]).broken
        assert run(shlex.split(problem.hint.split("`")[1])[2:], Terminal()).status == 0
    assert (problems(memory), listed(memory)) == ([], ["b", "c", "e", "g", "sound"])


def test_a_shared_entry_may_not_name_a_private_one(memory):
    kyb.add(memory, "Mine", scope="private")
    fill(memory, "ours")
    assert "move mine" in refusal("private", kyb.edit, memory, "ours", body="See [[mine]].").hint
    kyb.edit(memory, "mine", body="See [[ours]].")
    assert relatives(memory, "ours") == [("backlink", "mine")]
