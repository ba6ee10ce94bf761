"""What is still to be done: `deadlines`, `followups`, and the reminder that reads carry."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, NamedTuple, Unpack

from git_kyb.entry.times import iso
from git_kyb.entry.work import DAY, Deadline, deadlines_of, follow_ups
from git_kyb.errors import InvalidInput
from git_kyb.index.facets import FOLLOW_UP_FACET, REMINDER_FACET
from git_kyb.ops.corpus import Located
from git_kyb.ops.filters import Filters, Selection
from git_kyb.ops.listing import Row, check_limit, found_at, newest_first, row_of
from git_kyb.ops.memory import Memory
from git_kyb.ops.operation import operation
from git_kyb.ops.parameters import Arg
from git_kyb.ops.results import Result

_MENTIONED = 5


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


@dataclass
class FollowUps(Row):
    follow_ups: list[str]


@dataclass
class OpenFollowUps(Result):
    entries: list[FollowUps]
    tips: dict[str, str | None]


class _Near(NamedTuple):
    located: Located
    deadline: Deadline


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
    """List the open tasks that are late or near their date, soonest first.

    Near means within the task's remind_days: 7 unless it says otherwise, or 14 for a hard date.

    Example:
        git kyb deadlines --within 30 --tag release
    """
    check_limit(limit)
    if within is not None and not 0 <= within <= 100_000:
        raise InvalidInput(f"cannot look {within} days ahead", "give --within a number from 0 to 100000")
    selection = Selection(memory, filters)
    if filters.get("trusted"):
        selection.keep_open()
    now = selection.corpus.moment.time or int(time.time())
    near = list(islice(_near(selection, now, within), limit and limit + 1))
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
                late=deadline.moment < now,
                hard=text("hard") == "true",
                assignee=text("assignee") or None,
                waits_on=text("waits_on") or None,
            )
        )
    return Deadlines(rows, len(near) > len(rows), selection.corpus.tips)


@operation
def followups(memory: Memory, **filters: Unpack[Filters]) -> OpenFollowUps:
    """List the unticked `- [ ]` lines of all entries, those of closed incidents included.

    Example:
        git kyb followups --kind incident
    """
    selection = Selection(memory, filters)
    selection.keep(lambda snapshot: snapshot.with_facet(FOLLOW_UP_FACET))
    rows = [
        FollowUps(**vars(row_of(selection.corpus, found)), follow_ups=follow_ups(found.entry.body))
        for found in newest_first(selection)
    ]
    return OpenFollowUps(rows, selection.corpus.tips)


def remind(memory: Memory) -> None:
    now = int(time.time())
    told = [
        f"{located.version.key} {'was' if deadline.moment < now else 'is'}"
        f" {deadline.field} {deadline.when(now)}"
        for located, deadline in islice(_near(Selection(memory, {}), now, None), _MENTIONED + 1)
    ]
    if told:
        more = "; `git kyb deadlines` has more" if len(told) > _MENTIONED else ""
        memory.notice(f"deadlines: {', '.join(told[:_MENTIONED])}{more}")


def _near(selection: Selection, now: int, within: int | None) -> Iterator[_Near]:
    """Soonest first, and each task once. An entry is read only when its turn comes."""
    horizon = now + (within or 0) * DAY
    marked = sorted(
        (text.partition(" ")[2], scope, doc)
        for scope, part in selection.parts.items()
        for text, doc in part.snapshot.facets_between(REMINDER_FACET, "", f"{iso(horizon)[:10]}~")
        if doc in part.candidates
    )
    given = set()
    for mark, scope, doc in marked:
        snapshot = selection.parts[scope].snapshot
        located = Located(scope, snapshot, snapshot.versions([doc])[doc])
        for deadline in () if (scope, doc) in given else deadlines_of(located.entry()):
            if mark.endswith(deadline.field) and (
                deadline.remind_from <= now if within is None else deadline.begins <= horizon
            ):
                given.add((scope, doc))
                yield _Near(located, deadline)
