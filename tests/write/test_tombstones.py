"""A tombstone refuses the statement, not just the key."""

import pytest

import git_kyb as kyb
from tests.ops.trust import agent, before_and_after_a_sync, entry, exchange, found, listed
from tests.team import refusal
from tests.team import team as team

TITLE, BODY = "Retries stop after two tries", "A third try doubles the load on the balancer."


def retract(memory):
    kyb.add(memory, TITLE, key="limit", body=BODY)
    kyb.retract(memory, "limit", reason="It no longer retries.")


@pytest.mark.slow
def test_the_statement_is_refused_under_any_key_case_spacing_or_scope(team):
    ann, bob = team.pair()
    retract(ann.memory)
    for memory in before_and_after_a_sync(ann, bob):
        assert listed(memory) == found(memory, "retries first") == ["first"]
        assert listed(memory, all=True) == ["first", "limit"]
        for title, options in [
            ("Anything", {"key": "limit", "replace": True}),
            (TITLE, {"key": "other", "body": BODY}),
            (TITLE.upper(), {"body": "\r\n" + BODY.upper().replace(" ", " \r\n\u00a0")}),
            ("Another title", {"body": BODY, "kind": "lesson"}),
            (TITLE, {"body": BODY, "scope": "private"}),
        ]:
            assert "It no longer retries." in refusal("tombstone", kyb.add, memory, title, **options).message
        refusal("tombstone", kyb.edit, memory, "first", body=BODY)
        done = kyb.write_entries(
            memory, [{"title": "Copy", "body": BODY}, {"title": "Fine"}], scope="private"
        )
        assert ([one.code for one in done.skipped], done.created) == (["tombstone"], 1)


@pytest.mark.slow
def test_a_revival_reaches_the_other_clone(team):
    ann, bob = team.pair()
    retract(ann.memory)
    exchange(ann, bob)
    kyb.add(ann.memory, TITLE, key="limit", body=BODY, revive=True)
    for memory in before_and_after_a_sync(ann, bob):
        assert entry(memory, "limit", trusted=True).body == BODY


@pytest.mark.slow
def test_a_body_that_states_nothing_alone_blocks_no_other_title(memory):
    for make, body in ((kyb.add, "See wiki."), (kyb.task, "Follow the steps in the runbook.")):
        kyb.retract(memory, make(memory, "Rotate keys", key=make.__name__, body=body).key, reason="No.")
        refusal("tombstone", make, memory, "rotate  KEYS", body=body)
        assert make(memory, f"Renew {make.__name__}", body=body).changed


def test_the_same_title_or_nearly_the_same_words_get_a_hint(memory):
    retract(memory)
    hint = "it is close to limit, which was retracted: It no longer retries."
    assert hint in kyb.add(memory, TITLE, key="titled", body="For other reasons.").hints
    assert (
        hint in kyb.add(memory, "Retries end after two tries", body=BODY.replace("A third", "One more")).hints
    )
    assert len(kyb.add(memory, "Lunch is at noon").hints) == 1


def test_a_paraphrase_gets_a_hint_where_the_model_is_loaded(memory, model):
    kyb.add(
        memory,
        "Never deploy to production on Fridays",
        key="fridays",
        body="Nobody reads the pager at the weekend.",
    )
    kyb.retract(memory, "fridays", reason="We have rollbacks now.")
    kyb.add(memory, "The office plants need water")
    kyb.update_index(memory)
    assert kyb.search(memory, "plants").mode == "hybrid"
    hints = kyb.add(
        memory, "Production deployments are banned on Fridays", body="Ask the on-call first."
    ).hints
    assert hints[:-1] == ["it is close to fridays, which was retracted: We have rollbacks now."]
    assert len(kyb.add(memory, "Production logs are kept for a month").hints) == 1


def test_a_retraction_covers_the_reviewed_text_and_the_waiting_edit_but_no_older_one(repo, memory):
    older, proposed = "One try is all that we make.", "Five tries are what it takes."
    kyb.add(memory, TITLE, key="limit", body=older)
    kyb.edit(memory, "limit", body=BODY)
    kyb.edit(agent(repo), "limit", body=proposed)
    kyb.retract(memory, "limit", reason="No.")
    for body in (BODY, proposed):
        refusal("tombstone", kyb.add, memory, "Again", body=body)
    assert kyb.add(memory, "Again", body=older).changed
