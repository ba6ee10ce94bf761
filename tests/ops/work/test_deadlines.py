from datetime import date, timedelta

import pytest

import git_kyb as kyb
from tests.ops.trust import before_and_after_a_sync
from tests.support import keys
from tests.team import team as team


def day(offset):
    return (date.today() + timedelta(offset)).isoformat()


def tasks(memory, **fields):
    kyb.write_entries(memory, [{"title": key, "kind": "task", **own} for key, own in fields.items()])


@pytest.mark.slow
def test_what_is_late_or_near_is_listed_soonest_first(team):
    ann, bob = team.pair()
    tasks(
        ann.memory,
        late={"due": day(-3), "expected": day(-2)},
        awaited={"expected": day(-1), "waits_on": "legal"},
        today={"due": day(0)},
        near={"due": day(7)},
        hard={"due": day(14), "hard": "Yes"},
        early={"due": day(30), "remind_days": 30},
        far={"due": day(8)},
        quiet={"due": day(2), "remind_days": 0},
        undated={},
        **{key: {"due": day(-5)} for key in ("done", "wrong", "replaced", "postponed")},
    )
    kyb.mark(ann.memory, "done", "done", text="Swept.")
    kyb.retract(ann.memory, "wrong", reason="No.")
    kyb.supersede(ann.memory, "replaced", "undated")
    ann.edit("postponed", fields={"due": day(90)})
    for memory in before_and_after_a_sync(ann, bob):
        assert [(row.key, row.when, row.late) for row in kyb.deadlines(memory).entries] == [
            ("late", "3 days ago", True),
            ("awaited", "yesterday", True),
            ("today", "today", False),
            ("near", "in 7 days", False),
            ("hard", "in 14 days", False),
            ("early", "in 30 days", False),
        ]
        assert keys(kyb.deadlines(memory, within=8).entries)[3:] == ["quiet", "near", "far"]
        cut = kyb.deadlines(memory, limit=1)
        assert (keys(cut.entries), cut.more) == (["late"], True)
        assert keys(kyb.deadlines(memory, where={"waits_on": "Legal"}).entries) == ["awaited"]


def test_reads_mention_at_most_five_as_a_notice(repo, memory):
    tasks(memory, **{f"t{number}": {"due": day(number)} for number in range(7)})
    [notice] = kyb.show(memory, "t6").notices
    assert notice.startswith("deadlines: t0 is due today, t1 is due tomorrow")
    assert notice.endswith("t4 is due in 4 days; `git kyb deadlines` has more")
    assert notice in kyb.search(memory, "t6", lexical=True).notices
    printed = repo.kyb("list", "-n1")
    assert printed.stderr == f"note: {notice}\n" and "deadlines" not in printed.stdout
    assert kyb.list_entries(memory, as_of=repo.tip()).notices == []
    repo.git("config", "kyb.remind", "false")
    assert kyb.show(repo.memory, "t6").notices == []


def test_a_bare_date_is_late_only_when_the_readers_own_day_is_over(repo, memory, at):
    at("2025-03-01T12:00:00Z")
    tasks(memory, chore={"due": "4 March 2025"})
    for zone, expected in (("UTC+8", (0, False)), ("UTC-9", (-1, True))):
        [row] = repo.json("deadlines", "--as-of", "2025-03-05T02:00:00Z", env={"TZ": zone})["entries"]
        assert (row["days"], row["late"]) == expected
