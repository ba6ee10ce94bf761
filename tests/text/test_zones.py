"""Dates are read in the caller's time zone."""

import pytest

import git_kyb as kyb
from git_kyb.text.times import iso, iso_seconds, parse_time
from git_kyb.text.zones import in_zone, local_zone

NOW = iso_seconds("2026-01-14T20:00:00Z")


@pytest.mark.parametrize(
    ("zone", "text", "end"),
    [
        ("Pacific/Auckland +13:00", "2026-01-15 09:00", "2026-01-14T20:00:00Z"),
        ("Pacific/Auckland +13:00", "2026-07-15 09:00", "2026-07-14T21:00:00Z"),
        ("Pacific/Auckland", "today", "2026-01-15T10:59:59Z"),
        ("Pacific/Auckland", "next friday", "2026-01-16T10:59:59Z"),
        ("Pacific/Auckland", "2026-04", "2026-04-30T11:59:59Z"),
        ("Pacific/Auckland", "in 6 months", "2026-07-14T21:00:00Z"),
        ("Pacific/Auckland", "15 Jan 2026 9:00 NZDT", "2026-01-14T20:00:00Z"),
        ("Pacific/Auckland", "2026-01-15T09:00Z", "2026-01-15T09:00:00Z"),
        ("Nowhere/Known -03:30", "2026-01-15 09:00", "2026-01-15T12:30:00Z"),
    ],
)
def test_a_time_without_a_zone_is_the_callers(zone, text, end):
    with in_zone(zone):
        assert iso(parse_time(text, NOW).end) == end
    assert local_zone() is None


@pytest.mark.parametrize("zone", ["Nowhere/Known", "../etc", "/", "Pacific", "+25:00", " "])
def test_an_unknown_zone_is_an_error(zone):
    with pytest.raises(kyb.InvalidInput, match="unknown time zone"), in_zone(zone):
        pass


def test_a_date_is_late_once_the_callers_day_is_over(memory):
    with in_zone("-12:00"):
        kyb.task(memory, "Chore", due="today")
        kyb.task(memory, "For ever", due="9999-12-31")
        assert [(row.late, row.when) for row in kyb.deadlines(memory).entries] == [(False, "today")]
    with in_zone("+12:00"):
        assert [(row.late, row.when) for row in kyb.deadlines(memory).entries] == [(True, "yesterday")]
        assert kyb.board(memory).changes_in > 0
