"""What is offered is what is allowed, a dismissal says what it does, and words keep their author."""

from functools import partial

import pytest

import git_kyb as kyb
from tests.ops.trust import agent, entry, listed

ATTEMPTS = {
    "edit": lambda memory, key: kyb.edit(memory, key, body="Other words."),
    "dispute": lambda memory, key: kyb.dispute(memory, key, reason="I doubt it."),
    "mark": lambda memory, key: kyb.mark(memory, key, "in_progress"),
    "supersede": lambda memory, key: kyb.supersede(memory, key, "successor"),
    "retract": lambda memory, key: kyb.retract(memory, key, reason="Wrong."),
    "ack": lambda memory, key: kyb.ack(memory, [key]),
    "dismiss": lambda memory, key: kyb.dismiss(memory, [key]),
}


@pytest.mark.parametrize("is_agent", [False, True])
@pytest.mark.slow
def test_an_action_is_offered_if_and_only_if_it_goes_through(repo, memory, is_agent):
    kyb.write_entries(agent(repo), [{"title": "Successor"}, {"title": "Guess"}])
    kyb.write_entries(memory, [{"title": "Chore", "kind": "task"}, {"title": "Edited"}])
    kyb.edit(agent(repo), "edited", body="By an agent.")
    caller = agent(repo) if is_agent else memory
    for key in ("guess", "chore", "edited"):
        offered, done = kyb.show(caller, key, actions=True).allowed_actions, set()
        for name, attempt in ATTEMPTS.items():
            try:
                result = attempt(caller, key)
            except kyb.KybError:
                continue
            done.add(name)
            if result.changed:
                kyb.undo(memory, result.version)
        assert done == ATTEMPTS.keys() & offered and "edit" in done
    assert kyb.board(caller).lanes[0].entries[0].allowed_actions[:3] == ["edit", "comment", "mark"]
    assert kyb.show(caller, "chore", actions=True, as_of=repo.tip()).allowed_actions == []


@pytest.mark.slow
def test_review_says_what_a_dismissal_does_to_an_entry_that_was_edited_and_disputed(repo, memory):
    for key in ("one", "two"):
        kyb.add(memory, key, body=f"By a person, {key}.")
        kyb.edit(agent(repo), key, body=f"By an agent, {key}.")
        kyb.dispute(agent(repo), key, reason="Doubtful.")
    assert [row.dismissal for row in kyb.review(memory).entries] == ["edit", "edit"]
    assert "stays disputed" in kyb.dismiss(memory, ["one"]).notices[0]
    kyb.dismiss(memory, ["two"], retract=True)
    assert (entry(memory, "one").body, entry(memory, "two").standing) == ("By a person, one.", "retracted")
    assert [row.dismissal for row in kyb.review(memory).entries] == ["retract"]


@pytest.mark.slow
def test_an_agents_words_stay_its_own_through_an_undo_and_a_comment(repo, memory):
    kyb.add(agent(repo), "Guess")

    def undo_once_sent(written):
        repo.pretend_it_was_sent()
        return kyb.undo(memory, written.version)

    undo_once_sent(kyb.dismiss(memory, ["guess"]))
    kyb.comment(memory, "guess", "Is that so?")
    undone = undo_once_sent(kyb.ack(memory, ["guess"]))
    shown = kyb.show(memory, "guess")
    assert (shown.agent, shown.version, kyb.review(memory).entries[0].agent) == ("bot", undone.version, "bot")
    undo_once_sent(undone)
    assert kyb.show(memory, "guess").agent is None


@pytest.mark.parametrize("verdict", [kyb.ack, partial(kyb.dismiss, retract=True)])
@pytest.mark.slow
def test_a_verdict_that_was_undone_has_reviewed_nothing(repo, memory, verdict):
    kyb.add(memory, "Limit", body="Two.")
    kyb.edit(agent(repo), "limit", body="Five.")
    kyb.add(agent(repo), "Guess")
    kyb.undo(memory, verdict(memory, ["limit", "guess"]).version)
    assert (listed(memory, trusted=True), entry(memory, "limit", trusted=True).body) == (["limit"], "Two.")
    assert {row.key: row.dismissal for row in kyb.review(memory).entries} == {
        "limit": "edit",
        "guess": "retract",
    }
    kyb.dismiss(memory, all=True)
    assert (entry(memory, "limit").body, entry(memory, "guess").standing) == ("Two.", "retracted")


def test_an_agent_that_undoes_its_edit_leaves_the_ack_before_it_in_force(repo, memory):
    kyb.add(agent(repo), "Limit", body="Two.")
    kyb.ack(memory, ["limit"])
    kyb.undo(agent(repo), kyb.edit(agent(repo), "limit", body="Five.").version)
    assert entry(memory, "limit", trusted=True).body == "Two."
