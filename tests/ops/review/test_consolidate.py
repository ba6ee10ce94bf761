import pytest

import git_kyb as kyb
from tests.support import keys
from tests.team import team as team

BODY = "A third try doubles the load on the gateway."


def twin(memory, key, **options):
    return kyb.add(memory, options.pop("title", "Retries stop after two"), key=key, body=BODY, **options)


def found(proposals):
    return [(one.action, *one.keys) for one in proposals]


def standings(memory):
    return {row.key: row.standing for row in kyb.list_entries(memory).entries}


@pytest.mark.slow
def test_the_plan_writes_nothing_and_apply_is_one_commit_that_undo_reverses(team):
    ann, bob = team.pair()
    twin(ann.memory, "older", tags=["http"])
    twin(ann.memory, "a-copy", title="RETRIES  stop after two", tags=["load"], commits=["HEAD"])
    ann.add("lost", anchors=["gone.py"])
    before, files = ann.tip(), ann.tip("kyb-memory^{tree}")
    expected = [("merge", "older", "a-copy"), ("stale", "lost")]
    assert (found(kyb.consolidate(ann.memory).steps), ann.tip()) == (expected, before)

    done = kyb.consolidate(ann.memory, apply=True)
    assert (found(done.steps), done.suggestions, ann.tip(f"{done.version}^")) == (expected, [], before)
    for clone in (ann, bob):
        clone.sync()
        assert standings(clone.memory) == {"first": "active", "older": "active", "lost": "stale"}
        kept = clone.entry("older")
        assert (kept.items("tags"), kept.items("commits")) == (["http", "load"], [ann.tip("HEAD")])
        assert kyb.show(clone.memory, "a-copy").replaced_by == "older"

    kyb.undo(bob.memory, done.version)
    assert bob.tip("kyb-memory^{tree}") == files
    twin(bob.memory, "a-third")
    for clone in (bob, ann):
        clone.sync()
        again = kyb.consolidate(clone.memory)
        assert (found(again.steps), again.suggestions) == ([("merge", "older", "a-third")], [])


def test_the_most_trusted_stays_and_keeps_its_standing(memory):
    twin(memory, "older", tags=["http"])
    twin(memory, "checked", fields={"standing": "verified"})
    twin(memory, "doubted")
    kyb.dispute(memory, "doubted", reason="Five, says the config.")
    done = kyb.consolidate(memory, apply=True)
    assert standings(memory) == {"checked": "verified", "doubted": "disputed"}
    assert found(done.suggestions) == [("alike", "checked", "doubted")]


def test_what_differs_in_substance_is_left_to_a_person(memory):
    records = [
        {"key": "winter", "title": "Office hours are 9 to 5", "when": "in winter"},
        {"key": "summer", "title": "Office hours are 9 to 5", "when": "in summer"},
        {"key": "db1", "title": "Rotate db1", "kind": "task", "body": BODY},
        {"key": "db2", "title": "Rotate db2", "kind": "task", "body": BODY},
        {"key": "fact", "title": "Lunch is at noon", "kind": "fact"},
        {"key": "note", "title": "Lunch is at noon"},
        {"key": "cache", "title": "The build cache expires after seven days"},
        {"key": "linked", "title": "The build cache expires after seven days too", "body": "[[cache]]"},
    ]
    kyb.write_entries(memory, records)
    done = kyb.consolidate(memory, apply=True)
    assert not done.changed
    assert sorted(found(done.suggestions)) == [
        ("alike", "db1", "db2"),
        ("alike", "fact", "note"),
        ("alike", "summer", "winter"),
    ]


@pytest.mark.slow
def test_each_scope_gets_its_own_commit_and_a_frozen_one_none(repo, memory):
    for scope in ("private", "repo", "global"):
        kyb.write_entries(memory, [{"key": f"{scope}-{n}", "title": scope} for n in "ab"], scope=scope)
    assert found(kyb.consolidate(memory, scope="global").steps) == [("merge", "global-a", "global-b")]
    repo.git("config", "kyb.frozen", "global")
    done = kyb.consolidate(repo.memory, apply=True)
    assert (list(done.versions), done.notices) == (
        ["private", "repo"],
        ["global is frozen, and is left as it is"],
    )
    assert sorted(standings(memory)) == ["global-a", "global-b", "private-a", "repo-a"]


def anchored(memory, **anchors):
    kyb.write_entries(memory, [{"title": key, "anchors": paths.split()} for key, paths in anchors.items()])


def test_only_code_that_is_gone_for_good_makes_an_entry_stale(repo, memory):
    files = {
        name: f"def {name[-4]}(): pass\n" * 9 for name in ("a.py", "b.py", "c.py", "lib/d.py", "e.py", "f.py")
    }
    repo.commit(files=files)
    repo.git("branch", "left-behind")
    for command in ("rm -q a.py", "mv b.py b2.py", "mv lib src", "mv e.py e2.py"):
        repo.git(*command.split())
    repo.commit()
    repo.git("mv", "b2.py", "b 3.py")
    repo.git("rm", "-q", "e2.py")
    repo.commit()
    (repo.path / "f.py").unlink()
    anchored(
        memory,
        deleted="a.py",
        partly="a.py c.py",
        renamed="b.py:b a.py",
        folder="lib/",
        symbol="c.py:absent",
        finally_deleted="e.py",
        uncommitted="f.py",
    )
    plan = kyb.consolidate(memory)
    assert found(plan.steps[2:]) == [("stale", "deleted"), ("stale", "finally-deleted"), ("stale", "symbol")]
    assert [one.reason for one in plan.steps[:2]] == ["lib/ is now src/", "b.py:b is now b 3.py:b"]
    kyb.consolidate(memory, apply=True)
    assert kyb.show(memory, "renamed").entry.items("anchors") == ["a.py", "b 3.py:b"]


@pytest.mark.parametrize("branch", ["main", "feature", "other"])
@pytest.mark.slow
def test_code_that_only_this_branch_lacks_is_not_gone(repo, memory, branch):
    repo.commit(files={"old.py": "old", "app.py": "start"})
    repo.git("branch", "other")
    repo.git("checkout", "-qb", "feature")
    repo.git("rm", "-q", "old.py")
    repo.commit(files={"new.py": "new", "app.py": "start stop"})
    repo.git("checkout", "-q", "main")
    repo.commit(files={"later.py": "later"})
    repo.git("checkout", "-q", branch)
    anchored(memory, old="old.py", new="new.py", stop="app.py:stop", later="later.py", never="never.py")
    assert found(kyb.consolidate(memory).steps) == [("stale", "never")]


def test_a_stale_entry_that_was_acknowledged_is_proposed_only_for_other_anchors(memory):
    anchored(memory, kept="a.py", changed="b.py")
    kyb.consolidate(memory, apply=True)
    kyb.ack(memory, ["kept", "changed"])
    kyb.edit(memory, "changed", anchors=["c.py"])
    assert found(kyb.consolidate(memory).steps) == [("stale", "changed")]


def test_a_copy_that_a_sync_brings_past_a_tombstone_is_listed(team):
    ann, bob = team.pair()
    twin(ann.memory, "retries")
    kyb.retract(ann.memory, "retries", reason="It is five.")
    twin(bob.memory, "copy")
    for clone in (ann, bob):
        clone.sync()
    [listed] = kyb.consolidate(bob.memory).suggestions
    assert (listed.action, listed.keys) == ("retracted", ["copy"]) and "It is five." in listed.reason


def test_an_agent_merges_its_own_copies_and_leaves_the_rest(repo, memory):
    agent = kyb.Memory.open(repo.path, agent="bot")
    for title, writers in {
        "Own": (memory, agent),
        "Tagged": (memory, agent),
        "Theirs": (memory, memory),
    }.items():
        for number, writer in enumerate(writers):
            kyb.add(
                writer, title, key=f"{title}-{number}", tags=["x"] if number and title == "Tagged" else []
            )
    anchored(memory, lost="gone.py")
    done = kyb.consolidate(agent, apply=True)
    assert found(done.steps) == [("merge", "own-0", "own-1")]
    assert [one.keys[0] for one in done.suggestions] == ["tagged-0", "theirs-0", "lost"]
    trusted = kyb.list_entries(memory, trusted=True).entries
    assert sorted(keys(trusted)) == ["lost", "own-0", "tagged-0", "theirs-0", "theirs-1"]
    assert all(row.current for row in trusted)
