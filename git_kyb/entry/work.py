"""What an entry says about work: whether it is closed, what is still to do, and by when."""

import re
from typing import NamedTuple

from git_kyb.entry.kinds import status_of
from git_kyb.entry.model import Entry
from git_kyb.entry.validation import span_of
from git_kyb.text.times import iso, local_day, relative
from git_kyb.text.zones import in_zone

DAY = 86400
NOTHING_TO_DECIDE = "nothing-to-decide"
_NAMED_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}
_REMIND_DAYS = 7
_REMIND_DAYS_IF_HARD = 14
_FENCED = re.compile(r"^ *(`{3,}|~{3,}).*?(?:^ *\1|\Z)", re.MULTILINE | re.DOTALL)
_FOLLOW_UP = re.compile(r"^[ \t]*(?:[-*+]|\d+[.)]) \[ \] +(\S.*)$", re.MULTILINE)


class Deadline(NamedTuple):
    # `due`, or `expected` for what the task waits on.
    field: str
    # The last second that is on time, and the first of the day or month that the field names.
    moment: int
    begins: int
    remind_from: int

    @property
    def sort_text(self) -> str:
        """The deadline as the index sorts it, led by its reminder day: two days early, to suit any time
        zone.
        """
        return f"{iso(self.remind_from - 2 * DAY)[:10]} {iso(self.moment)} {self.field}"

    def days_from(self, now: int) -> int:
        """Days until the deadline by the local calendar, so that tomorrow is 1 at any hour."""
        return (local_day(self.moment) - local_day(now)).days

    def urgency(self, now: int) -> str | None:
        return "late" if self.moment < now else "near" if self.remind_from <= now else None

    def next_change(self, now: int) -> int | None:
        """The second at which the urgency changes; None once the deadline is late."""
        return next((second for second in (self.remind_from, self.moment + 1) if second > now), None)

    def when(self, now: int) -> str:
        days = self.days_from(now)
        if days == 0 and self.begins == self.moment:
            return relative(self.moment, now)
        return _NAMED_DAYS.get(days) or (f"in {days:,} days" if days > 0 else f"{-days:,} days ago")


def is_closed(entry: Entry) -> bool:
    status = status_of(entry.kind, entry.text("status"))
    return bool(status and status.closes)


def is_formality(entry: Entry) -> bool:
    """Whether the entry only records that a commit had nothing to decide."""
    return NOTHING_TO_DECIDE in entry.items("tags")


def is_occasion(entry: Entry) -> bool:
    """Whether the entry records one event, like a task or incident, so that an equal body is no duplicate."""
    return bool(entry.text("status")) or is_formality(entry)


def deadlines_of(entry: Entry) -> list[Deadline]:
    if entry.kind != "task" or is_closed(entry):
        return []
    stated = entry.text("remind_days")
    usual = _REMIND_DAYS_IF_HARD if entry.text("hard") == "true" else _REMIND_DAYS
    days = int(stated) if stated.isdecimal() and len(stated) < 6 else usual
    spans = ((name, span_of(entry.text(name)), ahead) for name, ahead in (("due", days), ("expected", 0)))
    return [
        Deadline(name, span.end, span.start, span.start - ahead * DAY) for name, span, ahead in spans if span
    ]


def reminder_marks(entry: Entry) -> list[str]:
    """The entry's deadlines as the index keeps them, which is the same for every caller."""
    if entry.kind != "task":
        return []
    with in_zone(None):
        return [deadline.sort_text for deadline in deadlines_of(entry)]


def follow_ups(body: str) -> list[str]:
    """The unticked `- [ ]` lines."""
    return _FOLLOW_UP.findall(_FENCED.sub("", body)) if "[ ]" in body else []
