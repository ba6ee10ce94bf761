"""A status and the fields that explain it stay in step by every route, and closed work may happen again."""

import pytest

import git_kyb as kyb
from git_kyb.entry.file import render
from tests.ops.trust import entry, exchange
from tests.support import keys
from tests.team import refusal
from tests.team import team as team

STATE = ("status", "resolution", "resolved_at", "mitigated_at", "blocked_reason")


def state(memory, key):
    found = entry(memory, key)
    return {name: found.text(name) for name in STATE if name in found.fields}


@pytest.mark.parametrize("route", ["fields", "unset", "file"])
@pytest.mark.slow
def test_reopening_by_an_edit_drops_what_mark_drops(memory, route):
    kyb.incident(memory, "Outage")
    kyb.mark(memory, "outage", "mitigated")
    closed = kyb.mark(memory, "outage", "resolved", text="Rolled back.")
    text = render(entry(memory, "outage")).replace("status: resolved", "status: open")
    given = {
        "fields": {"fields": {"status": "open"}},
        "unset": {"unset": ["status"]},
        "file": {"content": text},
    }
    reopened = kyb.edit(memory, "outage", **given[route])
    assert state(memory, "outage") == {"status": "open"}
    kyb.undo(memory, reopened.version)
    assert entry(memory, "outage") == entry(memory, "outage", as_of=closed.version)


def test_closing_by_an_edit_asks_for_the_field_and_notes_the_time(memory, at):
    kyb.task(memory, "Chore", status="blocked", blocked_reason="No access.")
    error = refusal("invalid", kyb.edit, memory, "chore", fields={"status": "done"})
    assert error.details == {"field": "resolution"} and "mark" not in error.hint
    at("2025-03-04T11:00:00Z")
    kyb.edit(memory, "chore", fields={"status": "done", "resolution": "Swept."})
    done = {"status": "done", "resolution": "Swept.", "resolved_at": "2025-03-04T11:00:00Z"}
    assert state(memory, "chore") == done
    assert "dropped -m TEXT" in refusal("invalid", kyb.mark, memory, "chore", "dropped").hint
    kyb.edit(memory, "chore", fields={"status": "dropped", "resolved_at": "2025-03-01"})
    assert state(memory, "chore") == {**done, "status": "dropped", "resolved_at": "2025-03-01"}


@pytest.mark.slow
def test_settling_a_clash_of_statuses_keeps_only_what_explains_the_winner(team, at):
    ann, bob = team.pair()
    names = ("one", "two", "three", "four")
    kyb.write_entries(ann.memory, [{"title": name, "kind": "task"} for name in names])
    exchange(ann, bob)
    for key in names:
        kyb.mark(ann.memory, key, "done", text="Finished.", at="2025-03-04")
    for key in names[:3]:
        kyb.mark(bob.memory, key, "blocked", text="No access.")
    kyb.mark(bob.memory, "four", "dropped", text="Not needed.", at="2025-03-06")
    exchange(ann, bob)
    kyb.resolve(bob.memory, "one", ours=True)
    kyb.resolve(bob.memory, "two", theirs=True)
    kyb.resolve(bob.memory, "three", fields={"status": "open"})
    kyb.resolve(bob.memory, "four", ours=True)
    assert [state(bob.memory, key) for key in names] == [
        {"status": "blocked", "blocked_reason": "No access."},
        {"status": "done", "resolution": "Finished.", "resolved_at": "2025-03-04"},
        {"status": "open"},
        {"status": "dropped", "resolution": "Not needed.", "resolved_at": "2025-03-06"},
    ]


@pytest.mark.slow
def test_add_numbers_an_incident_that_happens_again_and_every_view_names_the_earlier_one(repo, memory):
    kyb.incident(memory, "Outage")
    kyb.mark(memory, "outage", "resolved", text="Rolled back.")
    again = kyb.add(memory, "Outage", kind="incident")
    assert (again.key, keys(again.similar)) == ("outage-2", ["outage"])
    assert not kyb.add(memory, "Outage", kind="incident").changed
    refusal("exists", kyb.add, memory, "Outage")
    kyb.task(memory, "Mend", parent="outage-2")
    rows = {row.key: (keys(row.similar), keys(row.subtasks)) for row in kyb.incidents(memory).entries}
    assert rows == {"outage": ([], []), "outage-2": (["outage"], ["mend"])}
    assert [keys(kyb.related(memory, key).similar) for key in rows if key == "outage"] == [[]]
    assert "(resolved)\n        Rolled back." in repo.kyb("related", "outage-2").stdout
    assert "subtask mend" in repo.kyb("incidents").stdout


def test_the_board_says_which_date_was_missed_and_when_that_changes(repo, memory):
    kyb.task(memory, "Contract", due="2999-03", expected="2020-12-20", waits_on="legal")
    kyb.task(memory, "Soon", due="in 2 hours")
    board = kyb.board(memory, limit=1)
    [card] = board.lanes[0].entries
    assert (card.urgency, card.urgencies, card.due) == ("late", {"expected": "late"}, "2999-03")
    assert 7000 < board.changes_in <= 7201
    assert "(due 2999-03, late: expected 2020-12-20, waits on legal)" in repo.kyb("board").stdout


def test_work_that_gets_its_kind_back_is_still_closed(memory):
    kyb.task(memory, "Chore", status="done", resolution="Swept.")
    for kind in ("note", "task"):
        kyb.edit(memory, "chore", kind=kind)
    entry = kyb.show(memory, "chore").entry
    assert (entry.kind, entry.text("status"), entry.text("resolution")) == ("task", "done", "Swept.")


def test_a_comment_that_is_sent_again_is_added_once(memory, at):
    at("2026-01-05T10:00:00Z")
    seen = kyb.task(memory, "Chore").version
    assert [kyb.comment(memory, "chore", "Still slow.").changed for _ in "12"] == [True, False]
    at("2026-01-05T11:00:00Z")
    kyb.comment(memory, "chore", "Restarted.")
    assert not kyb.comment(memory, "chore", "Still slow.", since=seen).changed
    assert kyb.comment(memory, "chore", "Still slow.", since="0" * 40).changed
    at("2026-01-05T12:00:00Z")
    assert kyb.comment(memory, "chore", "Still slow.").changed
