"""Decisions, incidents, tasks and questions."""

import pytest

import git_kyb as kyb
from tests.ops.trust import before_and_after_a_sync, entry, exchange, found, listed
from tests.support import keys
from tests.team import refusal
from tests.team import team as team


@pytest.mark.slow
def test_a_decision_is_found_by_what_it_rejected_and_shows_that_as_rejected(team):
    ann, bob = team.pair()
    kyb.decide(
        ann.memory,
        "Queue in Postgres",
        body="We tried Kafka for a week.",
        rationale="One system to run.",
        rejected=["Kafka, for its upkeep", "Redis"],
        confidence="High",
    )
    kyb.decide(ann.memory, "Cache in memory")
    for memory in before_and_after_a_sync(ann, bob):
        [hit] = kyb.search(memory, "kafka", lexical=True).hits
        assert (hit.key, hit.snippet) == ("queue-in-postgres", "rejected: Kafka, for its upkeep")
        assert listed(memory, where={"confidence": "HIGH"}) == ["queue-in-postgres"]


def test_nothing_to_decide_is_recorded_once_a_commit_by_the_whole_team(team):
    ann, bob = team.pair()
    first = kyb.decide(ann.memory, none=True)
    assert not kyb.decide(ann.memory, "Only a rename", none=True).changed
    assert kyb.decide(bob.memory, none=True).key == first.key
    exchange(ann, bob)
    commit = bob.commit()
    second = kyb.decide(bob.memory, none=True)
    assert len(second.hints) == 1
    assert entry(bob.memory, second.key).items("commits") == [commit]
    assert listed(bob.memory, kinds=["decision"], trusted=True) == sorted([first.key, second.key])


@pytest.mark.slow
def test_closed_work_leaves_the_listing_of_its_kind_and_stays_in_search(team):
    ann, bob = team.pair()
    closing = {"incident": "resolved", "task": "dropped", "question": "answered"}
    records = [{"title": f"{state} {kind}", "kind": kind} for kind in closing for state in ("live", "past")]
    kyb.write_entries(ann.memory, records)
    for kind, status in closing.items():
        assert (
            "needs a resolution" in refusal("invalid", kyb.mark, ann.memory, f"past-{kind}", status).message
        )
        kyb.mark(ann.memory, f"past-{kind}", status.upper(), text=f"Settled by {kind}fix.")
    for memory in before_and_after_a_sync(ann, bob):
        for kind, status in closing.items():
            assert listed(memory, kinds=[kind]) == [f"live-{kind}"]
            assert listed(memory, kinds=[kind], all=True) == [f"live-{kind}", f"past-{kind}"]
            assert listed(memory, kinds=[kind], where={"status": status}) == [f"past-{kind}"]
            assert found(memory, f"{kind}fix") == [f"past-{kind}"]


def test_mark_stamps_an_incidents_timeline_and_reopening_clears_it(memory, at):
    kyb.incident(
        memory,
        "Outage",
        hosts=["web1, web2"],
        severity="CRITICAL",
        started_at="2025-03-04T09:00Z",
        affected=["checkout: 2025-03-04T09:00Z.."],
    )
    opened = entry(memory, "outage")
    assert (opened.text("status"), opened.text("severity")) == ("open", "critical")
    assert opened.items("hosts") == ["web1", "web2"]
    at("2025-03-04T11:00:00Z")
    kyb.mark(memory, "outage", "mitigated", text="Halved the pool.", at="2025-03-04T09:40Z")
    assert not kyb.mark(memory, "outage", "mitigated").changed
    assert kyb.mark(memory, "outage", "resolved", text="Rolled back.").status == "resolved"
    comments = ["2025-03-04T11:00:00Z Tester: Halved the pool."]
    assert entry(memory, "outage") == opened.changed(
        {
            "status": "resolved",
            "mitigated_at": "2025-03-04T09:40:00Z",
            "resolved_at": "2025-03-04T11:00:00Z",
            "resolution": "Rolled back.",
            "comments": comments,
        }
    )
    kyb.mark(memory, "outage", "open")
    assert entry(memory, "outage") == opened.changed({"comments": comments})


@pytest.mark.slow
def test_opening_an_incident_shows_those_like_it_and_how_they_ended(team):
    ann, bob = team.pair()
    kyb.incident(ann.memory, "Checkout answers 502", service="checkout")
    kyb.mark(ann.memory, "checkout-answers-502", "resolved", text="Rolled back the pool.")
    kyb.incident(ann.memory, "The disk is full", service="backup")
    kyb.retract(ann.memory, kyb.incident(ann.memory, "Checkout is slow").key, reason="A false alarm.")
    kyb.add(ann.memory, "Checkout is written in Go")
    for memory in before_and_after_a_sync(ann, bob):
        again = kyb.incident(memory, "Checkout answers 502", service="checkout", scope="private")
        assert again.key == "checkout-answers-502-2"
        assert [(one.key, one.resolution) for one in again.similar] == [
            ("checkout-answers-502", "Rolled back the pool.")
        ]
    assert "(resolved)\n        Rolled back the pool." in bob.kyb("incident", "The 502 is back").stdout


@pytest.mark.slow
def test_follow_ups_are_listed_across_entries_until_they_are_ticked(team):
    ann, bob = team.pair()
    body = "- [ ] Add an alert\r\n- [x] Tell support\r\n```\r\n- [ ] sample\r\n```\r\n* [ ] Drill"
    kyb.incident(ann.memory, "Outage", body=body)
    kyb.task(ann.memory, "Mend", parent="outage")
    assert kyb.mark(ann.memory, "outage", "resolved", text="Restarted.").hints[:-1] == [
        "1 subtask is still open: mend",
        "2 follow-ups stay in `git kyb followups`",
    ]
    ann.add("ticked", "- [ ] Soon done")
    ann.edit("ticked", body="- [x] Soon done")
    for memory in before_and_after_a_sync(ann, bob):
        rows = kyb.followups(memory).entries
        assert [(row.key, row.follow_ups) for row in rows] == [("outage", ["Add an alert", "Drill"])]


def test_a_blocked_task_says_why_for_as_long_as_it_is_blocked(memory):
    kyb.task(memory, "Chore")
    kyb.mark(memory, "chore", "In Progress", at="2025-03-04")
    assert "blocked -m TEXT" in refusal("invalid", kyb.mark, memory, "chore", "blocked", text=" ").hint
    kyb.mark(memory, "chore", "blocked", text="No access.")
    assert entry(memory, "chore").text("blocked_reason") == "No access."
    kyb.mark(memory, "chore", "in-progress")
    resumed = entry(memory, "chore")
    assert (resumed.text("blocked_reason"), resumed.text("started_at")) == ("", "2025-03-04")


@pytest.mark.slow
def test_two_people_marking_and_commenting_at_once_lose_nothing(team):
    ann, bob = team.pair()
    for title in ("Chore", "Contested"):
        kyb.task(ann.memory, title)
    exchange(ann, bob)
    kyb.mark(ann.memory, "chore", "done", text="Swept.")
    kyb.comment(ann.memory, "chore", "From Ann.")
    kyb.comment(bob.memory, "chore", "From Bob.")
    bob.edit("chore", body="Under the stairs too.", fields={"assignee": "bob"})
    kyb.mark(ann.memory, "contested", "done", text="Finished.")
    kyb.mark(bob.memory, "contested", "blocked", text="No access.")
    exchange(ann, bob)
    chore, contested = ann.entry("chore"), ann.entry("contested")
    assert chore == bob.entry("chore")
    assert (chore.standing, chore.text("status"), chore.text("assignee")) == ("active", "done", "bob")
    assert sorted(line.split(" ", 1)[1] for line in chore.items("comments")) == [
        "ann: From Ann.",
        "bob: From Bob.",
    ]
    assert contested.conflicts == {"status": ["blocked", "done"]}
    assert (contested.text("resolution"), contested.text("blocked_reason")) == ("Finished.", "No access.")
    assert keys(kyb.review(bob.memory).entries) == ["contested"]
    assert "resolve contested" in refusal("disputed", kyb.mark, bob.memory, "contested", "open").hint


def test_bad_input_names_the_cause_or_the_allowed_values_and_writes_nothing(repo, memory):
    kyb.add(memory, "Note")
    kyb.task(memory, "Top")
    kyb.task(memory, "Sub", parent="Top")
    tip = kyb.incident(memory, "Outage", started_at="2025-03-04").version
    for operate, arguments, options, said in [
        (kyb.incident, ["X"], {"severity": "awful"}, "low, medium, high, critical"),
        (kyb.incident, ["X"], {"status": "done"}, "open, mitigated, resolved"),
        (kyb.incident, ["X"], {"status": "resolved"}, "needs a resolution"),
        (kyb.incident, ["X"], {"affected": ["2025-03-05..2025-03-04"]}, "ends before it starts"),
        (kyb.incident, ["X"], {"affected": ["all morning"]}, "FROM..TO"),
        (kyb.incident, ["X"], {"started_at": "2025-03-05", "detected_at": "2025-03-04"}, "is before"),
        (kyb.task, ["X"], {"due": "03/04/2026"}, "2026-03-04 or 2026-04-03"),
        (kyb.task, ["X"], {"due": "2026-02-30"}, "due: "),
        (kyb.task, ["X"], {"priority": "urgent"}, "low, medium, high, critical"),
        (kyb.task, ["X"], {"remind_days": -1}, "from 0 to 9999"),
        (kyb.task, ["X"], {"fields": {"hard": "maybe"}}, "true, false"),
        (kyb.task, ["X"], {"parent": "x"}, "x -> x"),
        (kyb.edit, ["top"], {"fields": {"parent": "sub"}}, "top -> sub -> top"),
        (kyb.edit, ["top"], {"fields": {"status": "done"}}, "needs a resolution"),
        (kyb.decide, ["X"], {"confidence": "total"}, "low, medium, high"),
        (kyb.decide, [], {}, "or --none"),
        (kyb.decide, [], {"none": True}, "HEAD is not a commit"),
        (kyb.mark, ["top", "resolved"], {}, "open, in_progress, blocked, done, dropped"),
        (kyb.mark, ["note", "done"], {}, "question, incident, task"),
        (kyb.mark, ["top", "open"], {"at": "today"}, "leave out --at"),
        (kyb.mark, ["outage", "mitigated"], {"at": "2025-03-03"}, "is before started_at"),
        (kyb.comment, ["top", " \n"], {}, "empty"),
        (kyb.deadlines, [], {"within": -1}, "from 0"),
        (kyb.list_entries, [], {"where": {"severity": "awful"}}, "low, medium, high, critical"),
        (kyb.list_entries, [], {"where": {"status": "closed"}}, "resolved"),
    ]:
        with pytest.raises(kyb.InvalidInput) as raised:
            operate(memory, *arguments, **options)
        assert said in f"{raised.value.message} {raised.value.hint}"
    assert repo.tip() == tip
