"""The second clock: when an entry holds in the world."""

import pytest

import git_kyb as kyb
from tests.ops.trust import before_and_after_a_sync, entry, found, listed
from tests.team import refusal
from tests.team import team as team


@pytest.mark.slow
def test_answers_keep_to_what_holds_at_the_time_asked_for(team):
    ann, bob = team.pair()
    ann.add("past", fields={"valid_from": "1 Jan 2020", "valid_until": "June 30, 2020"})
    ann.add("future", fields={"valid_from": "2999-01-01"})
    for memory in before_and_after_a_sync(ann, bob):
        assert listed(memory) == found(memory, "past future first") == ["first"]
        for moment in ("2020-01-01", "2020-06-30T23:59", "June 2020"):
            assert listed(memory, valid_at=moment) == ["first", "past"]
        assert listed(memory, valid_at="2020-07-01") == listed(memory, valid_at="2019-12-31") == ["first"]
        assert found(memory, "past future", valid_at="2999-05-05") == ["future"]
        lapses = {row.key: row.lapse for row in kyb.list_entries(memory, all=True).entries}
        assert lapses == {"first": None, "past": "no longer valid", "future": "not yet valid"}
        assert "past is no longer valid" in kyb.show(memory, "past").notices


@pytest.mark.slow
def test_what_we_believed_in_march_about_january(team, at):
    at("2025-02-01T12:00:00Z")
    ann, bob = team.pair()
    ann.add("old-price", fields={"valid_until": "2025-01-31"})
    ann.add("new-price", fields={"valid_from": "2025-02-01"})
    at("2025-04-01T12:00:00Z")
    ann.edit("old-price", fields={"valid_until": "2024-12-31"})
    ann.edit("new-price", fields={"valid_from": "2025-01-01"})
    for memory in before_and_after_a_sync(ann, bob):
        assert found(memory, "price", as_of="2025-03-15", valid_at="2025-01-15") == ["old-price"]
        assert found(memory, "price", valid_at="2025-01-15") == ["new-price"]
        assert found(memory, "price", as_of="2025-03-15") == ["new-price"]


def test_an_interval_may_not_end_before_it_starts(repo, memory):
    tip = kyb.add(memory, "Day", fields={"valid_from": "2025-03-04", "valid_until": "2025/03/04"}).version
    assert entry(memory, "day").text("valid_until") == "2025-03-04"
    assert (
        "is before"
        in refusal("invalid", kyb.edit, memory, "day", fields={"valid_from": "2025-03-05"}).message
    )
    assert "ambiguous" in refusal("invalid", kyb.list_entries, memory, valid_at="03/04/2026").message
    assert repo.tip() == tip
