"""Standing: what waits for a person, and what their verdict does."""

import pytest

import git_kyb as kyb
from tests.ops.trust import agent, before_and_after_a_sync, entry, exchange, found, listed, waiting
from tests.support import keys
from tests.team import refusal
from tests.team import team as team


@pytest.mark.slow
def test_an_agents_entry_is_labelled_and_is_trusted_only_after_an_ack(team):
    ann, bob = team.pair()
    for key in ("vouched", "waiting"):
        assert kyb.add(agent(ann), f"Words {key}", key=key).standing == "unreviewed"
    assert waiting(ann.memory) == ["vouched", "waiting"]
    kyb.ack(ann.memory, ["Vouched"])
    for memory in before_and_after_a_sync(ann, bob):
        assert listed(memory, trusted=True) == found(memory, "words", trusted=True) == ["first", "vouched"]
        standings = {row.key: row.standing for row in kyb.list_entries(memory).entries}
        assert standings == {"first": "active", "vouched": "active", "waiting": "unreviewed"}
        assert [(row.key, row.agent) for row in kyb.review(memory).entries] == [("waiting", "bot")]
        refusal("not_found", kyb.show, memory, "waiting", trusted=True)


@pytest.mark.slow
def test_trusted_serves_the_reviewed_text_while_an_edit_waits(team):
    ann, bob = team.pair()
    ann.add("limit", "Stop after two tries.")
    kyb.edit(agent(ann), "limit", body="Stop after five tries.")
    kyb.edit(agent(ann), "limit", body="Stop after nine tries.")
    for memory in before_and_after_a_sync(ann, bob):
        assert entry(memory, "limit", trusted=True).body == "Stop after two tries."
        assert entry(memory, "limit").body == "Stop after nine tries."
        assert found(memory, "nine first", trusted=True) == ["first"]
        assert found(memory, "two", trusted=True) == ["limit"]
        [row] = kyb.review(memory).entries
        assert "-Stop after two tries.\n+Stop after nine tries.\n" in row.diff
    kyb.ack(bob.memory, ["limit"])
    assert found(bob.memory, "nine first", trusted=True) == ["first", "limit"]


@pytest.mark.slow
def test_dismissing_restores_the_reviewed_text_and_retracts_the_rest(team):
    ann, bob = team.pair()
    ann.add("limit", "Stop after two tries.")
    kyb.ack(ann.memory, ["limit"], verified=True)
    kyb.edit(agent(ann), "limit", body="Stop after five tries.")
    kyb.comment(agent(ann), "limit", "Seen in the logs.")
    kyb.add(agent(ann), "Tabs are better")
    done = kyb.dismiss(ann.memory, ["limit", "tabs-are-better"], reason="Not so.")
    assert [(one.standing, one.version) for one in done.entries] == [
        ("verified", ann.tip()),
        ("retracted", ann.tip()),
    ]
    for memory in before_and_after_a_sync(ann, bob):
        assert listed(memory) == ["first", "limit"]
        kept = entry(memory, "limit")
        assert (kept.body, len(kept.items("comments"))) == ("Stop after two tries.", 1)
        assert "Not so." in refusal("tombstone", kyb.add, memory, "Tabs are better", key="tabs").message


@pytest.mark.slow
def test_a_disputed_entry_stays_in_view_with_every_reason_until_it_is_settled(team):
    ann, bob = team.pair()
    ann.add("limit")
    kyb.dispute(agent(ann), "limit", reason="The config says five.")
    kyb.dispute(ann.memory, "limit", reason="So do the logs.")
    assert not kyb.dispute(agent(ann), "limit", reason="The config says five.").changed
    for memory in before_and_after_a_sync(ann, bob):
        assert (listed(memory), listed(memory, trusted=True)) == (["first", "limit"], ["first"])
        assert [row.reason for row in kyb.review(memory).entries] == [
            "The config says five.\nSo do the logs."
        ]
    kyb.ack(bob.memory, ["limit"])
    assert entry(bob.memory, "limit", trusted=True).text("reason") == ""


@pytest.mark.slow
def test_an_ack_does_not_pass_to_text_or_a_doubt_from_another_clone(team):
    ann, bob = team.pair()
    for key in ("edited", "doubted", "alone"):
        kyb.add(agent(ann), f"About {key}", key=key)
    exchange(ann, bob)
    kyb.ack(ann.memory, all=True)
    kyb.edit(agent(bob), "edited", body="Unseen.")
    kyb.dispute(agent(bob), "doubted", reason="No.")
    exchange(ann, bob)
    for clone in (ann, bob):
        assert waiting(clone.memory) == ["doubted", "edited"]
        assert found(clone.memory, "unseen alone", trusted=True) == ["alone"]


@pytest.mark.slow
def test_an_ack_of_a_version_that_has_changed_writes_nothing(repo, memory):
    other = kyb.add(agent(repo), "Other", scope="private").version
    seen = kyb.add(agent(repo), "Limit", body="Two.").version
    now = kyb.edit(agent(repo), "limit", body="Five.").version
    for judge in (kyb.ack, kyb.dismiss):
        error = refusal("conflict", judge, memory, [f"other@{other}", f"limit@{seen[:8]}"])
        assert now in error.message and f"limit@{now[:12]}" in error.hint
    assert waiting(memory) == ["limit", "other"]
    assert kyb.ack(memory, [f"limit@{now[:8].upper()}"]).changed
    assert waiting(memory) == ["other"]


@pytest.mark.parametrize(("judge", "standing"), [(kyb.ack, "active"), (kyb.dismiss, "retracted")])
@pytest.mark.slow
def test_all_takes_the_unreviewed_that_pass_the_filters_in_one_commit(repo, memory, judge, standing):
    lessons = [{"title": title, "kind": "lesson"} for title in ("One", "Two", "Doubted")]
    kyb.write_entries(agent(repo), [*lessons, {"title": "Note"}])
    kyb.dispute(memory, "doubted", reason="No.")
    done = judge(memory, all=True, kinds=["Lesson"])
    assert {(one.key, one.standing, one.version) for one in done.entries} == {
        (key, standing, repo.tip()) for key in ("one", "two")
    }
    assert waiting(memory) == ["doubted", "note"]
    assert not judge(memory, all=True, kinds=["lesson"]).changed


def test_what_is_not_yet_in_force_is_reviewed_too_and_a_cut_queue_tells_its_total(repo, memory):
    kyb.add(agent(repo), "Now")
    kyb.add(agent(repo), "Later", fields={"valid_from": "2999-01-01"})
    queue = kyb.review(memory, limit=1)
    assert (keys(queue.entries), queue.total, listed(memory)) == (["later"], 2, ["now"])


def test_new_wording_loses_verified_and_a_comment_does_not(memory):
    kyb.add(memory, "Limit")
    kyb.ack(memory, ["limit"], verified=True)
    assert kyb.comment(memory, "limit", "Still so.").standing == "verified"
    assert not kyb.ack(memory, ["limit"]).changed
    edited = kyb.edit(memory, "limit", body="Five.")
    assert edited.standing == "active" and "--verified" in edited.hints[0]


@pytest.mark.slow
def test_an_ack_shares_a_capture_and_a_dismissed_one_is_not_proposed_again(team):
    ann, bob = team.pair()
    for word in ("Shared", "Kept", "Noise"):
        ann.commit(f"Change {word}\n\nKyb: {word} is worth knowing")
    ann.kyb("capture")
    key = {row.title.split()[0]: row.key for row in kyb.review(ann.memory).entries if row.shares}
    assert kyb.ack(ann.memory, [key["Shared"]]).scope == "repo"
    assert kyb.ack(ann.memory, [key["Kept"]], keep_private=True).scope == "private"
    kyb.dismiss(ann.memory, [key["Noise"]])
    ann.commit("Change more\n\nKyb: Fresh is worth knowing")
    ann.kyb("capture")
    assert [row.title for row in kyb.review(ann.memory).entries] == ["Fresh is worth knowing"]
    exchange(ann, bob)
    assert listed(bob.memory, all=True) == sorted(["first", key["Shared"]])


def test_a_verdict_that_makes_no_sense_is_refused_with_the_way_on(repo, memory):
    kyb.write_entries(memory, [{"title": title} for title in ("Good", "Gone", "Old")])
    kyb.retract(memory, "gone", reason="Wrong.")
    tip = kyb.supersede(memory, "old", "good").version
    assert "retract good" in refusal("invalid", kyb.dismiss, memory, ["good"]).hint
    assert (
        "gone is retracted" in refusal("conflict", kyb.ack, memory, ["good", "gone"], verified=True).message
    )
    assert "good" in refusal("not_found", kyb.ack, memory, ["god"]).hint
    assert "not a version" in refusal("invalid", kyb.ack, memory, ["good@"]).message
    refusal("invalid", kyb.dispute, memory, "good", reason=" ")
    refusal("conflict", kyb.dispute, memory, "old", reason="No.")
    refusal("tombstone", kyb.dispute, memory, "gone", reason="No.")
    for judge in (kyb.ack, kyb.dismiss):
        refusal("usage", judge, memory)
        refusal("usage", judge, memory, ["good"], all=True)
        refusal("usage", judge, memory, ["good"], kinds=["note"])
    assert repo.tip() == tip


@pytest.mark.slow
def test_the_log_tells_who_which_agent_which_keys_and_why(team):
    ann, bob = team.pair()
    kyb.write_entries(agent(ann), [{"title": "One"}, {"title": "Two"}])
    kyb.dismiss(ann.memory, ["one", "two"], reason="Noise.")
    for memory in before_and_after_a_sync(ann, bob):
        [verdict] = kyb.log(memory, op="Dismiss", author="ANN").versions
        assert (verdict.keys, verdict.agent, verdict.reason) == (["one", "two"], None, "Noise.")
        assert [(one.op, one.agent) for one in kyb.log(memory, agent="any").versions] == [
            ("write-entries", "bot")
        ]


def test_dismissing_an_edit_that_was_then_disputed_leaves_the_dispute(repo, memory):
    kyb.add(memory, "Limit", body="Two.")
    kyb.edit(agent(repo), "limit", body="Five.")
    kyb.dispute(agent(repo), "limit", reason="The logs disagree.")
    assert "+Five." in kyb.review(memory).entries[0].diff
    kyb.dismiss(memory, ["limit"])
    [row] = kyb.review(memory).entries
    assert (row.snippet, row.reason, row.diff) == ("Two.", "The logs disagree.", None)
    kyb.dismiss(memory, ["limit"])
    assert "The logs disagree." in refusal("tombstone", kyb.add, memory, "Limit").message


@pytest.mark.slow
def test_closed_work_is_not_open_to_trusted_while_an_edit_waits(repo, memory):
    for title in ("Closed", "Live"):
        kyb.edit(agent(repo), kyb.task(memory, title, due="2020-01-01").key, body="More.")
    kyb.mark(memory, "closed", "done", text="Swept.")
    assert keys(kyb.deadlines(memory, trusted=True).entries) == ["live"]
    assert listed(memory, kinds=["task"], trusted=True) == ["live"]
    kyb.dismiss(memory, ["closed"])
    restored = entry(memory, "closed", trusted=True)
    assert (restored.body, restored.text("resolution")) == ("", "Swept.")
