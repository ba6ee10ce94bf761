"""`deadlines`: the tasks that are late or near their date."""

import time
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Unpack

from git_kyb.errors import InvalidInput
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.filters import Filters, Selection
from git_kyb.read.reminders import near_their_date
from git_kyb.read.rows import Row, check_limit, found_at, row_of
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.text.times import iso


@dataclass
class Due(Row):
    # `due`, or `expected` for what the task waits on; and that field's value.
    field: str
    due: str
    due_at: str
    # In calendar days from today, negative if past; and in words, such as `tomorrow`.
    days: int
    when: str
    late: bool
    hard: bool
    assignee: str | None
    waits_on: str | None


@dataclass
class Deadlines(Result):
    entries: list[Due]
    # Whether -n left some out.
    more: bool
    tips: dict[str, str | None]


@operation
def deadlines(
    memory: Memory,
    *,
    within: Annotated[
        int | None, Arg("Look this many days ahead, not each task's remind_days.", metavar="DAYS")
    ] = None,
    limit: Annotated[int | None, Arg("List at most this many.", "-n --limit", "N")] = None,
    **filters: Unpack[Filters],
) -> Deadlines:
    """List the open tasks that are late or due soon, soonest first.

    Soon means within the task's remind_days: by default 7, or 14 for a date that cannot slip (--hard).

    Example:
        git kyb deadlines --within 30 --tag release
    """
    check_limit(limit)
    if within is not None and not 0 <= within <= 100_000:
        raise InvalidInput(f"cannot look {within} days ahead", "give --within a number from 0 to 100000")
    selection = Selection(memory, filters, as_approved=True)
    if filters.get("trusted"):
        selection.keep_open()
    now = selection.corpus.moment.time or int(time.time())
    near = list(islice(near_their_date(selection, now, within), limit and limit + 1))
    rows = []
    for located, deadline in near[:limit]:
        found = found_at(located)
        text = found.entry.text
        rows.append(
            Due(
                **vars(row_of(selection.corpus, found)),
                field=deadline.field,
                due=text(deadline.field),
                due_at=iso(deadline.moment),
                days=deadline.days_from(now),
                when=deadline.when(now),
                late=deadline.urgency(now) == "late",
                hard=text("hard") == "true",
                assignee=text("assignee") or None,
                waits_on=text("waits_on") or None,
            )
        )
    return Deadlines(rows, len(near) > len(rows), selection.corpus.tips)
