"""Until a person approves an agent's edit, the reviewed version goes on guarding."""

import pytest

import git_kyb as kyb
from tests.ops.trust import agent, exchange
from tests.team import refusal
from tests.team import team as team

TITLE = "The pool holds at most 20"


def edit(**options):
    return lambda bot: kyb.edit(bot, "cap", **options)


def dispute(bot):
    kyb.dispute(bot, "cap", reason="Too low.")


EDITS = {
    "no anchors": [edit(unset=["anchors"])],
    "another anchor": [edit(fields={"anchors": "other.py"})],
    "another kind": [edit(kind="note")],
    "another title": [edit(title="Anything goes")],
    "a guess": [edit(fields={"captured": "guess"})],
    "replaced": [lambda bot: kyb.add(bot, "Anything goes", key="cap", replace=True)],
    "in bulk": [lambda bot: kyb.write_entries(bot, [{"key": "cap", "title": "Anything"}], replace=True)],
    "then disputed": [edit(unset=["anchors"]), dispute],
    "first disputed": [dispute, edit(unset=["anchors"])],
    "there and back": [edit(title="Anything goes"), edit(title=TITLE)],
    "linked to the change": [edit(commits=["HEAD"])],
    "undone": [lambda bot: kyb.undo(bot, kyb.log(bot, "cap").versions[0].version)],
}


def grow_the_pool(repo):
    repo.commit("Add the pool", {"pool.py": "def size():\n    return 20\n"})
    kyb.add(repo.memory, TITLE, key="cap")
    kyb.edit(repo.memory, "cap", kind="constraint", anchors=["pool.py:size"])
    repo.git("switch", "-c", "grow")
    repo.commit("Grow the pool", {"pool.py": "def size():\n    return 50\n"})


def guards(memory):
    return {
        "check": not kyb.why(memory, diff="main...HEAD", check=True).passed,
        "why": TITLE in [row.title for row in kyb.why(memory, "pool.py:2").entries],
        "file": TITLE in kyb.recall(memory, files=["pool.py"]).text,
        "prompt": TITLE in kyb.recall(memory, "Raise the limit in pool.py").text,
        "brief": TITLE in kyb.brief(memory).text,
    }


@pytest.mark.parametrize("name", EDITS)
@pytest.mark.slow
def test_no_edit_of_an_agent_switches_a_constraint_off(repo, memory, name):
    grow_the_pool(repo)
    for step in EDITS[name]:
        step(agent(repo))
    assert all(guards(memory).values()), guards(memory)


@pytest.mark.slow
def test_the_reader_is_told_of_the_edit_and_an_approval_puts_it_in_force(repo, memory):
    grow_the_pool(repo)
    kyb.edit(agent(repo), "cap", title="Anything goes", unset=["anchors"])
    assert "a later edit waits for review" in kyb.recall(memory, files=["pool.py"]).text
    assert [row.title for row in kyb.list_entries(memory).entries] == ["Anything goes"]
    dispute(agent(repo))
    [row] = kyb.why(memory, "pool.py").entries
    assert "a later edit is disputed" in [label.text for label in row.warning_labels]
    kyb.ack(memory, ["cap"])
    assert not any(guards(memory).values())


@pytest.mark.slow
def test_an_edit_that_is_merged_with_a_persons_weakens_nothing(team):
    ann, bob = team.pair()
    grow_the_pool(ann)
    exchange(ann, bob)
    kyb.edit(agent(bob), "cap", unset=["anchors"], body="The bot's words.")
    ann.edit("cap", body="Ann's words.", any_branch=True)
    exchange(bob, ann)
    assert ann.entry("cap").conflicts and all(guards(ann.memory).values())


def test_an_agent_neither_drops_a_persons_task_nor_ends_its_reminders(repo, memory):
    bot = agent(repo)
    kyb.task(memory, "Renew", due="2020-01-01")
    refusal("not_allowed", kyb.mark, bot, "renew", "dropped", text="Too hard.")
    kyb.edit(bot, "renew", unset=["due"])
    refusal("not_allowed", kyb.edit, bot, "renew", fields={"status": "dropped", "resolution": "Too hard."})
    assert [row.key for row in kyb.deadlines(memory).entries] == ["renew"]
    kyb.mark(bot, "renew", "done", text="Renewed.")
    assert kyb.deadlines(memory).entries == []
    assert kyb.mark(bot, kyb.task(bot, "Its own").key, "dropped", text="Needless.").changed
