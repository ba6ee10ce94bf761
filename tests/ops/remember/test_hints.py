import pytest

import git_kyb as kyb
from tests.ops.trust import before_and_after_a_sync
from tests.support import keys
from tests.team import team as team


@pytest.mark.slow
def test_a_key_is_compared_with_all_that_ever_existed(team):
    ann, bob = team.pair()
    ann.add("retry-limit")
    kyb.retract(ann.memory, ann.add("deploy-window").key, reason="No.")
    slip = ann.add("backup-policy").version
    ann.sync()
    kyb.undo(ann.memory, slip)
    for memory in before_and_after_a_sync(ann, bob):
        for key, expected in {
            "retry-limits": ["its key is much like retry-limit"],
            "deploy-windows": ["its key is much like deploy-window (retracted)"],
            "backup-polcy": ["its key is much like backup-policy (deleted)"],
            "retry-budget": [],
        }.items():
            written = kyb.add(memory, key[::-1], key=key, scope="private")
            assert written.hints == [*expected, f"`git kyb undo {written.version[:8]}` reverses this"]


def test_a_near_duplicate_is_named_and_an_unlike_text_is_not(memory):
    kyb.add(memory, "Uploads time out behind the proxy", key="a", body="Its buffer holds one megabyte.")
    kyb.add(memory, "The proxy logs to syslog", key="b")
    written = kyb.add(
        memory, "Behind the proxy uploads time out", key="c", body="The buffer holds one megabyte."
    )
    assert written.hints[:-1] == ["it is nearly a duplicate of a: Uploads time out behind the proxy"]
    assert keys(kyb.similar(memory, "c").entries) == ["a"]


def test_only_new_links_that_lead_nowhere_are_named(memory):
    kyb.write_entries(
        memory, [{"title": "Here"}, {"title": "Gone", "standing": "retracted", "reason": "No."}]
    )
    assert kyb.add(memory, "Links", body="[[here]], [[gone]] and [[missing]]").hints[:-1] == [
        "it links to gone, which is retracted",
        "it links to missing, which does not exist",
    ]
    assert len(kyb.edit(memory, "links", tags=["x"]).hints) == 1
    assert kyb.edit(memory, "links", tags=["x"]).hints == []


def test_a_retraction_names_the_copies_that_still_stand(memory):
    kyb.write_entries(memory, [{"key": key, "title": "The same"} for key in "ab"] + [{"title": "Other"}])
    assert kyb.retract(memory, "a", reason="No.").hints[0] == "the same statement is still in b"
