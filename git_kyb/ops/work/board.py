"""`board`: the tasks, in a lane for each status."""

import time
from dataclasses import dataclass, field
from typing import Annotated, TypeAlias, Unpack

from git_kyb.entry.kinds import KINDS
from git_kyb.entry.work import deadlines_of, is_closed
from git_kyb.entry.work_fields import LEVELS
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.filters import Filters, Selection
from git_kyb.read.rows import Found, Row, check_limit, newest_first, row_of, say_what_was_withdrawn
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.write.allowed_actions import allowed_actions

Limit: TypeAlias = Annotated[int, Arg("Show at most this many (default 50).", "-n --limit", "N")]


@dataclass
class Card(Row):
    priority: str | None
    assignee: str | None
    parent: str | None
    due: str | None
    hard: bool
    # For an open task: `late`, or `near` once `deadlines` would list it.
    urgency: str | None
    waits_on: str | None
    expected: str | None
    # What blocks the task, or how it ended.
    note: str | None
    # The urgency of `due` and of `expected`, for each that has one.
    urgencies: dict[str, str] = field(default_factory=dict)
    allowed_actions: list[str] = field(default_factory=list)


@dataclass
class Lane:
    status: str
    total: int
    entries: list[Card]


@dataclass
class Board(Result):
    lanes: list[Lane]
    tips: dict[str, str | None]
    # In how many seconds some task becomes near or late; None if none will, and in the past.
    changes_in: int | None = None


@operation
def board(memory: Memory, *, limit: Limit = 50, **filters: Unpack[Filters]) -> Board:
    """Show the tasks by status: open ones by date and then by priority, closed ones newest first.

    -n limits each status separately.

    Example:
        git kyb board --where assignee=backend
    """
    check_limit(limit)
    selection = of_kind(memory, "task", filters)
    now = selection.corpus.moment.time or int(time.time())
    lanes: dict[str, list[Found]] = {status: [] for status in KINDS["task"].statuses}
    for found in newest_first(selection):
        lanes.setdefault(found.entry.text("status") or "open", []).append(found)
    shown = {status: sorted(tasks, key=_precedence)[:limit] for status, tasks in lanes.items()}
    say_what_was_withdrawn(memory, [found for tasks in shown.values() for found in tasks])
    dates = (one for tasks in lanes.values() for found in tasks for one in deadlines_of(found.entry))
    soonest = min(filter(None, (one.next_change(now) for one in dates)), default=None)
    return Board(
        [
            Lane(status, len(lanes[status]), [_card(selection, found, now) for found in tasks])
            for status, tasks in shown.items()
        ],
        selection.corpus.tips,
        soonest - now if soonest and selection.corpus.moment.time is None else None,
    )


def of_kind(memory: Memory, kind: str, filters: Filters) -> Selection:
    selection = Selection(memory, filters)
    selection.keep(lambda snapshot: snapshot.with_facet("kind", [kind]))
    return selection


def _precedence(found: Found) -> tuple[float, int]:
    if is_closed(found.entry):
        return 0, 0
    priority = found.entry.text("priority")
    soonest = min((one.moment for one in deadlines_of(found.entry)), default=float("inf"))
    return soonest, -LEVELS.index(priority if priority in LEVELS else "medium")


def _card(selection: Selection, found: Found, now: int) -> Card:
    text = found.entry.text
    urgencies = {one.field: urgency for one in deadlines_of(found.entry) if (urgency := one.urgency(now))}
    return Card(
        **vars(row_of(selection.corpus, found)),
        priority=text("priority") or None,
        assignee=text("assignee") or None,
        parent=text("parent") or None,
        due=text("due") or None,
        hard=text("hard") == "true",
        urgency="late" if "late" in urgencies.values() else "near" if urgencies else None,
        waits_on=text("waits_on") or None,
        expected=text("expected") or None,
        note=text("blocked_reason") or text("resolution") or None,
        urgencies=urgencies,
        allowed_actions=allowed_actions(selection.corpus, found.scope, found.entry),
    )
