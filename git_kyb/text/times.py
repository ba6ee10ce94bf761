"""Reading and writing times. A moment is whole epoch seconds; "local" is the zone of `zones.py`.

Text that has no single meaning is an error: a wrong guess would answer for the wrong day, unnoticed.
Patterns are kept as text, so that only those in use are compiled.
"""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone
from typing import NamedTuple

from git_kyb.errors import InvalidInput
from git_kyb.text.plain import quoted
from git_kyb.text.zones import local_zone

_MINUTE, _HOUR, _DAY, _WEEK = 60, 3600, 86400, 7 * 86400
_EPOCH = datetime(1970, 1, 1)
_EARLIEST, _LATEST = -62135596800, 253402300799  # the years 1 to 9999
_LONGEST_TEXT = 100
_HINT = 'Write it as 2026-03-04, 2026-03-04T09:00:00Z, "4 March 2026" or "2 weeks ago".'

_NAMED_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_DIRECTIONS = {"last": -1, "next": 1}
_UNIT_SECONDS = {"second": 1, "sec": 1, "minute": _MINUTE, "min": _MINUTE, "hour": _HOUR, "hr": _HOUR}
_UNIT_SECONDS |= {"day": _DAY, "week": _WEEK, "fortnight": 2 * _WEEK}
_UNIT_MONTHS = {"month": 1, "year": 12}
_COUNT_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNTS = {"a": 1, "an": 1} | {word: count for count, word in enumerate(_COUNT_WORDS)}
# The names that RFC 2822 defines. Others (IST, BST) mean different things in different countries.
_ZONE_HOURS = {"z": 0, "ut": 0, "utc": 0, "gmt": 0}
_ZONE_HOURS |= {"edt": -4, "est": -5, "cdt": -5, "cst": -6, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8}
# (unit, its length, the count from which the next unit takes over), as in git.
_AGES = (
    ("minute", _MINUTE, 90),
    ("hour", _HOUR, 36),
    ("day", _DAY, 14),
    ("week", _WEEK, 10),
    ("month", 30 * _DAY, 12),
)

_OFFSET = r"[+-]\d\d?(?::?[0-5]\d)?"
_ISO = (
    r"(\d{4})-(\d\d)(?:-(\d\d)(?:[t ](\d\d)(?::(\d\d)(?::(\d\d)(?:[.,]\d+)?)?)?"
    rf" ?(z|utc|gmt|{_OFFSET})?)?)?"
)
_COMPACT_ISO = rf"(\d{{4}})(\d\d)(\d\d)t(\d\d)(\d\d)(?:(\d\d)(?:[.,]\d+)?)?(z|{_OFFSET})?"
# dateutil makes a date of almost any text, so it is given only what has one of these shapes.
_HALF = r" ?[ap]\.?m\b\.?"
_CLOCK = rf"(?:^|,? (?:at )?)(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:{_HALF})?|(?:0?[1-9]|1[0-2]){_HALF})"
# The zone that follows a time of day.
# Git and date(1) put the year there too, and mail adds the zone's name in brackets.
_ZONE = (
    rf"(?P<year> \d{{4}})? ?(?:(?:utc|gmt)?(?P<offset>{_OFFSET})(?: \([a-z ]+\)| [a-z]{{3,5}})?"
    r"|(?P<name>[a-z]{1,5}))?(?P<late_year> \d{4})?"
)
_WEEKDAY = r"(mon|tue|wed|thu|fri|sat|sun)(?:day|s|sday|nesday|r|rs|rsday|urday)?\b\.?"
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_YEAR = r"[1-9]\d{3}"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_MONTH_DAY = r"\d\d?(?:st|nd|rd|th)?"
_GAP = r"(?:\.?,? |[-/.,])"
_NUMERIC_DATE = r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)(.*)"
_WHOLE_DATE = (
    rf"{_MONTH_DAY}(?: of)?{_GAP}?{_MONTH}{_GAP}?{_YEAR}"
    rf"|{_MONTH}{_GAP}{_MONTH_DAY}{_GAP}{_YEAR}"
    rf"|{_YEAR}{_GAP}{_MONTH}{_GAP}{_MONTH_DAY}"
    rf"|{_YEAR}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2{_YEAR}|(?:19|2\d)\d{{6}}"
)


class Span(NamedTuple):
    """The first and last second meant (equal for an instant), and the spelling to store."""

    start: int
    end: int
    text: str


class NumericDate(NamedTuple):
    """A date such as 25/12/2026, in which either the day or the month comes first."""

    first: int
    second: int
    separator: str
    # Two or four digits.
    year: str
    # The text after the year, such as a time of day.
    rest: str

    @property
    def evident_order(self) -> str | None:
        """`dmy` or `mdy`, if one of the numbers is too large to be a month."""
        return "dmy" if self.first > 12 else "mdy" if self.second > 12 else None

    def month_and_day(self, usual_order: str | None = None) -> tuple[int, int] | None:
        """None if the date can be read in two ways and no `usual_order` settles which."""
        order = self.evident_order or usual_order
        if order is None and self.first != self.second:
            return None
        return (self.second, self.first) if order == "dmy" else (self.first, self.second)


def numeric_date(text: str) -> NumericDate | None:
    found = re.fullmatch(_NUMERIC_DATE, text)
    return NumericDate(int(found[1]), int(found[3]), found[2], found[4], found[5]) if found else None


def parse_plain_time(text: str, now: int) -> Span | None:
    """Read the spellings that cannot be mistaken for a git revision; None for any other text."""
    try:
        return _plain(_tidy(text), now)
    except (ValueError, OverflowError, OSError):
        raise _impossible(text) from None


def parse_time(text: str, now: int) -> Span:
    """Read any usual spelling of a time, a day or a month, or raise `InvalidInput`."""
    try:
        tidy = _tidy(text)
        span = _plain(tidy, now) or _spelled(tidy, now)
    except (ValueError, OverflowError, OSError):
        raise _impossible(text) from None
    if span is None:
        raise InvalidInput(f"cannot read {quoted(text, _LONGEST_TEXT)} as a time", _HINT)
    return span


def iso(moment: int) -> str:
    """A moment in ISO form, in UTC. A commit can claim any time, so one beyond the calendar is clamped."""
    return (_EPOCH + timedelta(seconds=min(max(moment, _EARLIEST), _LATEST))).isoformat() + "Z"


def iso_seconds(text: str) -> int:
    """The inverse of `iso`."""
    return int(datetime.fromisoformat(text).timestamp())


def in_local_time(text: str) -> str:
    """What `iso` wrote, by the local clock and with its offset. Any other text stays as it is."""
    if not re.fullmatch(r"[12]\d{3}-\d\d-\d\dT[\d:]{8}Z", text):
        return text
    try:
        local = datetime.fromisoformat(text).astimezone(local_zone())
    except (ValueError, OSError):
        return text
    return local.isoformat(" ", "seconds" if local.second else "minutes") if local.utcoffset() else text


def local_day(moment: int) -> date:
    """The local day of a moment. One at the very edge of the calendar gets the day next to it."""
    return datetime.fromtimestamp(min(max(moment, _EARLIEST + 2 * _DAY), _LATEST - _DAY), local_zone()).date()


def midnight(day: date) -> int:
    """The first second of a local day."""
    return int(datetime.combine(day, time(), local_zone()).timestamp())


def relative(moment: int, now: int) -> str:
    """How long ago, or how far ahead, in one rounded unit."""
    distance = abs(now - moment)
    if distance < _MINUTE:
        return "just now"
    unit, count = _rounded_age(distance)
    amount = f"{count} {unit}{'' if count == 1 else 's'}"
    return f"{amount} ago" if moment < now else f"in {amount}"


def _rounded_age(seconds: int) -> tuple[str, int]:
    for unit, length, limit in _AGES:
        if (count := (seconds + length // 2) // length) < limit:
            return unit, count
    year = 365 * _DAY + 6 * _HOUR
    return "year", (seconds + year // 2) // year


def _tidy(text: str) -> str:
    """The text in lower case with single spaces; empty if the text cannot be a time."""
    tidy = " ".join(text.lower().split())
    return tidy if tidy.isascii() and len(tidy) <= _LONGEST_TEXT else ""


def _impossible(text: str) -> InvalidInput:
    return InvalidInput(f"{quoted(text, _LONGEST_TEXT)} is not a possible date or time", _HINT)


def _plain(text: str, now: int) -> Span | None:
    if text == "now":
        return _instant(now)
    if text in _NAMED_DAYS:
        return _day(_days_from(now, _NAMED_DAYS[text]))
    if text.startswith("@") and text[1:].isdigit():
        return _instant(int(text[1:]))
    if text[4:5] == "-" and (match := re.fullmatch(_ISO, text)):
        return _from_iso(*match.groups())
    return _from_distance(text.replace(".", " ").split(" "), now)


def _from_iso(year: str, month: str, day: str | None, *clock_and_zone: str | None) -> Span:
    *clock, zone = clock_and_zone
    if day is None:
        return _month(int(year), int(month))
    which = date(int(year), int(month), int(day))
    if clock[0] is None:
        return _day(which)
    hour, minute, second = (int(part or 0) for part in clock)
    return _at(datetime.combine(which, time(hour, minute, second)), zone)


def _from_distance(words: list[str], now: int) -> Span | None:
    match words:
        case [amount, unit, "ago"]:
            direction = -1
        case ["in", amount, unit] | [amount, unit, "from", "now"]:
            direction = 1
        case [side, unit] if side in _DIRECTIONS and not unit.endswith("s"):
            amount, direction = "1", _DIRECTIONS[side]
        case _:
            return None
    count = int(amount) if amount.isdigit() else _COUNTS.get(amount)
    unit = unit.removesuffix("s")
    if count is not None and unit in _UNIT_SECONDS:
        return _instant(now + direction * count * _UNIT_SECONDS[unit])
    if count is not None and unit in _UNIT_MONTHS:
        return _instant(_months_from(now, direction * count * _UNIT_MONTHS[unit]))
    return None


def _spelled(text: str, now: int) -> Span | None:
    if match := re.fullmatch(_COMPACT_ISO, text):
        return _from_iso(*match.groups())
    if clock := re.search(_CLOCK, text):
        return _with_clock(text[: clock.start()], clock, text[clock.end() :], now)
    if re.fullmatch(rf"{_MONTH}{_GAP}{_YEAR}|{_YEAR}{_GAP}{_MONTH}|{_YEAR}/\d\d", text):
        first = _by_dateutil(text)
        return _month(first.year, first.month) if first else None
    day = _spelled_day(text, now)
    return _day(day) if day else None


def _with_clock(before: str, clock: re.Match[str], after: str, now: int) -> Span | None:
    if not before and (rest := re.fullmatch(r",? (?:on )?(.+)", after)):
        day, zone = _spelled_day(rest[1], now), None
    elif rest := re.fullmatch(_ZONE, after):
        day = _spelled_day(before + (rest["year"] or "") + (rest["late_year"] or ""), now)
        zone = rest["offset"] or rest["name"]
    else:
        return None
    wall = _by_dateutil(clock[1].replace(".m", "m").rstrip("."))
    return _at(datetime.combine(day, wall.time()), zone) if day and wall else None


def _spelled_day(text: str, now: int) -> date | None:
    if text in _NAMED_DAYS:
        return _days_from(now, _NAMED_DAYS[text])
    if match := re.fullmatch(rf"(last|next)[ .]{_WEEKDAY}", text):
        direction = _DIRECTIONS[match[1]]
        distance = direction * (_WEEKDAYS.index(match[2]) - local_day(now).weekday()) % 7 or 7
        return _days_from(now, direction * distance)
    if match := re.fullmatch(rf"{_WEEKDAY},? ?(.+)", text):
        day = _calendar_day(match[2])
        if day and _WEEKDAYS[day.weekday()] != match[1]:
            raise InvalidInput(
                f"{day} is a {_WEEKDAYS[day.weekday()].title()}, not a {match[1].title()}",
                "Correct the date, or leave out the day of the week.",
            )
        return day
    return _calendar_day(text)


def _calendar_day(text: str) -> date | None:
    if not (re.fullmatch(_WHOLE_DATE, text) and (read := _by_dateutil(re.sub("[.,]", " ", text)))):
        return None
    day = read.date()
    if (numeric := numeric_date(text)) and not numeric.month_and_day():
        readings = " or ".join(map(str, sorted((day, day.replace(month=day.day, day=day.month)))))
        raise InvalidInput(f"{quoted(text)} is ambiguous: it could be {readings}", f"Write {readings}.")
    return day


def _by_dateutil(text: str) -> datetime | None:
    """None for a word that dateutil does not know. An impossible date or time raises `ValueError`."""
    from dateutil.parser import ParserError, parse

    try:
        return parse(text, default=_EPOCH).replace(microsecond=0)
    except ParserError as error:
        if error.__cause__:
            raise
        return None


def _at(wall: datetime, zone: str | None) -> Span:
    if zone is None:
        return _instant(int(wall.replace(tzinfo=local_zone()).timestamp()))
    if zone[0] in "+-":
        digits = zone[1:].replace(":", "")
        hours, minutes = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
        offset = timedelta(hours=hours, minutes=minutes) * (-1 if zone[0] == "-" else 1)
        return _instant(int(wall.replace(tzinfo=timezone(offset)).timestamp()))
    # The local zone's own name comes before the table: in Shanghai, CST is not Chicago's time.
    for fold in (0, 1) if _ZONE_HOURS.get(zone) != 0 else ():
        local = wall.replace(fold=fold, tzinfo=local_zone()).astimezone(local_zone())
        if local.tzname() == zone.upper():
            return _instant(int(local.timestamp()))
    if zone not in _ZONE_HOURS:
        raise InvalidInput(
            f"unknown time zone {quoted(zone.upper())}", "Give an offset, such as +01:00, or UTC."
        )
    return _instant(int(wall.replace(tzinfo=UTC).timestamp()) - _ZONE_HOURS[zone] * _HOUR)


def _instant(moment: int) -> Span:
    if not _EARLIEST <= moment <= _LATEST:
        raise OverflowError(moment)
    return Span(moment, moment, iso(moment))


def _day(day: date) -> Span:
    return Span(midnight(day), _last_second(day), day.isoformat())


def _month(year: int, month: int) -> Span:
    first = date(year, month, 1)
    last = date(year, 12, 31) if month == 12 else date(year, month + 1, 1) - timedelta(days=1)
    return Span(midnight(first), _last_second(last), first.isoformat()[:7])


def _last_second(day: date) -> int:
    # Count back from the next midnight, since a day may have 23 or 25 hours.
    # 9999-12-31, which often stands for "for ever", has no next midnight.
    return _LATEST if day == date.max else midnight(day + timedelta(days=1)) - 1


def _days_from(now: int, days: int) -> date:
    return local_day(now) + timedelta(days=days)


def _months_from(now: int, months: int) -> int:
    """The same local time that many months on, on the month's last day where it is too short."""
    from dateutil.relativedelta import relativedelta

    return int((datetime.fromtimestamp(now, local_zone()) + relativedelta(months=months)).timestamp())
