"""The operations behind the console's board, timeline, graph, chart and slider."""

import pytest

import git_kyb
from tests.support import keys
from tests.team import refusal


@pytest.mark.slow
def test_the_board_orders_open_tasks_by_date_and_then_priority(repo, memory):
    git_kyb.task(memory, "Low", priority="low")
    git_kyb.task(memory, "Critical", priority="critical")
    git_kyb.task(memory, "Late", due="2020-01-01", priority="low")
    git_kyb.task(memory, "Stuck")
    before = git_kyb.add(memory, "No task").version
    git_kyb.mark(memory, "stuck", "blocked", text="Waits for DNS.")
    lanes = {lane.status: lane for lane in git_kyb.board(memory, limit=2).lanes}
    assert (keys(lanes["open"].entries), lanes["open"].total) == (["late", "critical"], 3)
    assert (lanes["open"].entries[0].urgency, lanes["blocked"].entries[0].note) == ("late", "Waits for DNS.")
    assert git_kyb.board(memory, as_of=before).lanes[0].total == 4
    assert "Stuck" in repo.kyb("board").stdout


def test_an_incident_is_told_in_the_order_of_time(repo, memory, at):
    at("2026-03-04T09:10:00Z")
    git_kyb.incident(memory, "Outage", fields={"started_at": "2026-03-04T09:00:00Z"})
    git_kyb.comment(memory, "outage", "Looking.")
    at("2026-03-04T09:40:00Z")
    git_kyb.mark(memory, "outage", "resolved", text="Rolled back.")
    [told] = git_kyb.incidents(memory).entries
    assert [event.what for event in told.events if event.what != "detected"] == [
        "started",
        "comment",
        "resolved",
    ]
    assert (told.began, told.ended) == ("2026-03-04T09:00:00Z", "2026-03-04T09:40:00Z")
    assert git_kyb.incidents(memory, as_of="2026-03-04T09:20:00Z").entries[0].ended is None
    assert "Rolled back." in repo.kyb("incidents").stdout


def test_the_graph_holds_what_is_tied_together(repo, memory):
    for key, body in {"old": "", "new": "", "guide": "[[new]] [[nowhere]]", "alone": ""}.items():
        git_kyb.add(memory, key, body=body)
    git_kyb.supersede(memory, "old", "new")
    whole = git_kyb.graph(memory)
    assert keys(whole.entries) == ["new", "guide", "old"]
    assert [tuple(vars(edge).values()) for edge in whole.edges] == [
        ("guide", "link", "new"),
        ("old", "superseded_by", "new"),
    ]
    assert keys(git_kyb.graph(memory, "guide", depth=1).entries) == ["guide", "new"]
    refusal("invalid", git_kyb.graph, memory, depth=0)
    assert "guide" in repo.kyb("graph").stdout


def test_activity_counts_people_and_agents_apart(repo, memory, at):
    at("2026-01-15T12:00:00Z")
    git_kyb.write_entries(memory, [{"title": "One"}, {"title": "Two"}])
    at("2026-03-15T12:00:00Z")
    git_kyb.add(git_kyb.Memory.open(repo.path, agent="helper"), "Three")
    counted = git_kyb.activity(memory, by="Month", limit=3, as_of="2026-03-20")
    assert [(one.people, one.agents) for one in counted.periods] == [(2, 0), (0, 0), (0, 1)]
    assert [(one.name, one.changes) for one in counted.writers] == [("Tester", 2), ("helper", 1)]
    refusal("invalid", git_kyb.activity, memory, by="fortnight")
    assert "helper" in repo.kyb("activity", "--as-of", "2026-03-20").stdout


def test_each_moment_can_be_given_to_as_of(repo, memory, at):
    for month, tag in (("01", "v1"), ("02", "2026-01")):
        at(f"2026-{month}-10T12:00:00Z")
        git_kyb.add(memory, f"Entry {month}")
        at(f"2026-{month}-11T12:00:00Z")
        repo.commit()
        repo.git("tag", "-m", "A release", tag)
    stops = git_kyb.moments(memory).moments
    assert [stop.tag for stop in stops] == [None, "v1", None, "2026-01"]
    assert [git_kyb.list_entries(memory, as_of=stop.as_of).total for stop in stops] == [1, 1, 2, 2]
    assert git_kyb.moments(memory, as_of="v1").at == "2026-01-11T12:00:00Z"
    assert "v1" in repo.kyb("moments").stdout
