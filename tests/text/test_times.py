import calendar
import contextlib
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from git_kyb.errors import InvalidInput
from git_kyb.text.times import iso, iso_seconds, parse_plain_time, parse_time, relative

NOW = iso_seconds("2026-03-31T12:00:00Z")  # a Tuesday
HOUR, DAY = 3600, 86400
# Rules rather than names, so that no zone database is needed.
BERLIN = "CET-1CEST,M3.5.0,M10.5.0/3"
HAVANA = "CST5CDT,M3.2.0/0,M11.1.0/1"  # its clocks change at midnight
quick = settings(derandomize=True, deadline=None, database=None, max_examples=200)


@contextlib.contextmanager
def zone(rule):
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", rule)
            time.tzset()
            yield
    finally:
        time.tzset()


@pytest.fixture(autouse=True, scope="module")
def utc():
    with zone("UTC0"):
        yield


PLAIN = {
    "2026-03-04": "2026-03-04",
    " 2026-03 ": "2026-03",
    "9999-12-31": "9999-12-31",
    "2026-03-04T09:00:00Z": "2026-03-04T09:00:00Z",
    "2026-03-04t09:00z": "2026-03-04T09:00:00Z",
    "2026-03-04 09:00": "2026-03-04T09:00:00Z",
    "2026-03-04 09:00:01.999 UTC": "2026-03-04T09:00:01Z",
    "2026-03-04T09:00:00+05:30": "2026-03-04T03:30:00Z",
    "2026-03-04 09:00:00 -0330": "2026-03-04T12:30:00Z",
    "2026-03-04T09+01": "2026-03-04T08:00:00Z",
    "@1700000000": "2023-11-14T22:13:20Z",
    "NOW": "2026-03-31T12:00:00Z",
    "today": "2026-03-31",
    "Yesterday": "2026-03-30",
    "tomorrow": "2026-04-01",
    "2 weeks ago": "2026-03-17T12:00:00Z",
    "2.weeks.ago": "2026-03-17T12:00:00Z",
    "an hour ago": "2026-03-31T11:00:00Z",
    "ten mins ago": "2026-03-31T11:50:00Z",
    "last week": "2026-03-24T12:00:00Z",
    "in 3 days": "2026-04-03T12:00:00Z",
    "3 days from now": "2026-04-03T12:00:00Z",
    "1 month ago": "2026-02-28T12:00:00Z",
    "in 9 months": "2026-12-31T12:00:00Z",
    "next year": "2027-03-31T12:00:00Z",
}
SPELLED = {
    "4 March 2026": "2026-03-04",
    "4th of March, 2026": "2026-03-04",
    "04-Mar-2026": "2026-03-04",
    "2026 Mar 4": "2026-03-04",
    "Sept. 4, 2026": "2026-09-04",
    "Wednesday, 4 March 2026": "2026-03-04",
    "March 2026": "2026-03",
    "2026/03": "2026-03",
    "2026/03/04": "2026-03-04",
    "2026-3-4": "2026-03-04",
    "20260304": "2026-03-04",
    "25.03.2026": "2026-03-25",
    "3/25/2026": "2026-03-25",
    "03/03/2026": "2026-03-03",
    "20260304T090000Z": "2026-03-04T09:00:00Z",
    "Mar 4th, 2026 9:30pm": "2026-03-04T21:30:00Z",
    "March 4, 2026 at 12 a.m.": "2026-03-04T00:00:00Z",
    "9:30 on 4 March 2026": "2026-03-04T09:30:00Z",
    "2026-03-04 9:00 PST": "2026-03-04T17:00:00Z",
    "4 March 2026 09:00 GMT+3": "2026-03-04T06:00:00Z",
    "Wed, 04 Mar 2026 09:00:00 +0100 (CET)": "2026-03-04T08:00:00Z",
    "Wed, 04 Mar 2026 09:00:00 GMT": "2026-03-04T09:00:00Z",
    "Wed Mar 4 09:00:00 2026 -0500": "2026-03-04T14:00:00Z",
    "Wed Mar  4 09:00:00 UTC 2026": "2026-03-04T09:00:00Z",
    "last friday": "2026-03-27",
    "last tuesday": "2026-03-24",
    "next Mon": "2026-04-06",
    "yesterday 5pm": "2026-03-30T17:00:00Z",
}
NOT_TIMES = ["", "v1.2", "1.2", "5", "may", "12:00", "5pm", "2026", "friday", "HEAD~2", "main", "1234567"]
NOT_TIMES += ["1700000000", "4 March", "4 March 26", "3/25/26", "2 weeks", "1.5 days ago", "@", "@{1}", "\0"]
NOT_TIMES += ["2026-03-fix", "4 marchx 2026", "March 2026 9:00", "٢٠٢٦-٠٣-٠٤", "@²", "9" * 5000]
NOT_TIMES += ["23:592026-03-04"]
IMPOSSIBLE = ["2026-02-30", "2026-13", "0000-01-01", "2026-03-04T25:00", "2026-03-04T09:00+99:00"]
IMPOSSIBLE += ["45 March 2026", "0 March 2026", "30 Feb 2026", "13/13/2026", "4 March 2026 13pm"]
IMPOSSIBLE += ["@" + "9" * 30, "9" * 30 + " years ago", "in 99999 years", "Mon, 4 Mar 2026"]
IMPOSSIBLE += ["4 March 2026 09:00 XYZ", "4 March 2026 09:00 IST", "4 March 2026 09:00 2027"]


@pytest.mark.parametrize(("text", "stored"), PLAIN.items())
def test_plain_spellings(text, stored):
    assert parse_plain_time(text, NOW) == parse_time(text, NOW) == parse_time(stored, 0)
    assert parse_time(text, NOW).text == stored


@pytest.mark.parametrize(("text", "stored"), SPELLED.items())
def test_other_spellings(text, stored):
    assert parse_time(text, NOW) == parse_time(stored, 0)
    assert parse_plain_time(text, NOW) is None


@pytest.mark.parametrize("text", NOT_TIMES, ids=lambda text: ascii(text[:20]))
def test_a_possible_revision_is_not_a_plain_time(text):
    assert parse_plain_time(text, NOW) is None


@pytest.mark.parametrize("text", NOT_TIMES + IMPOSSIBLE, ids=lambda text: ascii(text[:30]))
def test_nothing_is_guessed(text):
    with pytest.raises(InvalidInput) as caught:
        parse_time(text, NOW)
    assert caught.value.hint
    assert caught.value.message.isprintable() and len(caught.value.message) < 200


@pytest.mark.parametrize("text", ["03/04/2026", "4.3.2026", "03-04-2026 09:00"])
def test_an_ambiguous_date_gives_both_readings(text):
    with pytest.raises(InvalidInput, match="2026-03-04 or 2026-04-03"):
        parse_time(text, NOW)


@pytest.mark.parametrize(
    ("rule", "text", "start", "hours"),
    [
        (BERLIN, "2026-03-04", "2026-03-03T23:00:00Z", 24),
        (BERLIN, "2026-03-29", "2026-03-28T23:00:00Z", 23),
        (BERLIN, "2026-10-25", "2026-10-24T22:00:00Z", 25),
        (BERLIN, "March 2026", "2026-02-28T23:00:00Z", 31 * 24 - 1),
        (BERLIN, "2028-02", "2028-01-31T23:00:00Z", 29 * 24),
        (HAVANA, "2026-03-08", "2026-03-08T05:00:00Z", 23),
        (HAVANA, "2026-11-01", "2026-11-01T04:00:00Z", 25),
        ("LINT-14", "today", "2026-03-31T10:00:00Z", 24),
    ],
)
def test_days_and_months_are_local(rule, text, start, hours):
    with zone(rule):
        span = parse_time(text, NOW)
    assert (iso(span.start), span.end - span.start + 1) == (start, hours * HOUR)


@pytest.mark.parametrize(
    ("rule", "text", "stored"),
    [
        (BERLIN, "2026-07-01 09:00", "2026-07-01T07:00:00Z"),
        (BERLIN, "25 Oct 2026 02:30 CEST", "2026-10-25T00:30:00Z"),
        (BERLIN, "25 Oct 2026 02:30 CET", "2026-10-25T01:30:00Z"),
        ("CST-8", "Wed Mar 4 09:00:00 CST 2026", "2026-03-04T01:00:00Z"),
    ],
)
def test_clock_times_in_the_local_zone(rule, text, stored):
    with zone(rule):
        assert parse_time(text, NOW) == (iso_seconds(stored), iso_seconds(stored), stored)


@pytest.mark.parametrize("month", range(1, 13))
def test_every_month_is_known_by_its_name(month):
    for name in (calendar.month_name[month], calendar.month_abbr[month]):
        assert parse_time(f"28 {name} 2026", NOW).text == f"2026-{month:02}-28"


FRAGMENTS = [
    "2026",
    "9999",
    "0001",
    "03",
    "4",
    "31",
    "0",
    "-",
    "/",
    ".",
    " ",
    " ",
    "T",
    ":00",
    "+",
    "Z",
    "pm",
]
FRAGMENTS += ["mar", "fri", "last ", "in ", " years", " ago", "@", "2026-03-04", "9999-12-31", " 23:59"]


@quick
@given(st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=7).map("".join))
@pytest.mark.slow
def test_any_text_is_read_or_refused(text):
    try:
        span = parse_time(text, NOW)
    except InvalidInput as error:
        assert error.hint
    else:
        assert span.start <= span.end
        assert parse_time(span.text, 0) == span


@quick
@given(st.integers(-62135596800, 253402300799))
def test_iso_round_trip(moment):
    assert iso_seconds(iso(moment)) == parse_time(iso(moment), NOW).start == moment


def test_iso_clamps():
    assert (iso(-(10**30)), iso(10**30)) == ("0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z")


@pytest.mark.parametrize(
    ("age", "text"),
    [
        (0, "just now"),
        (-59, "just now"),
        (60, "1 minute ago"),
        (300, "5 minutes ago"),
        (2 * HOUR, "2 hours ago"),
        (-2 * DAY, "in 2 days"),
        (21 * DAY, "3 weeks ago"),
        (100 * DAY, "3 months ago"),
        (360 * DAY, "1 year ago"),
        (3650 * DAY, "10 years ago"),
    ],
)
def test_relative(age, text):
    assert relative(NOW - age, NOW) == text
