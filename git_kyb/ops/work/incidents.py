"""Work at a glance: the `board` of tasks and the timeline of `incidents`."""

import time
from dataclasses import dataclass
from typing import Annotated, TypeAlias, Unpack

from git_kyb.entry.kinds import KINDS
from git_kyb.entry.times import iso
from git_kyb.entry.validation import span_of
from git_kyb.entry.work import deadlines_of, follow_ups, is_closed
from git_kyb.entry.work_fields import LEVELS
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.filters import Filters, Selection
from git_kyb.read.rows import Found, Row, check_limit, newest_first, row_of, say_what_was_withdrawn
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result

Limit: TypeAlias = Annotated[int, Arg("Show at most this many (50).", "-n --limit", "N")]
_STAGES = ("started", "detected", "mitigated", "resolved")


@dataclass
class Card(Row):
    priority: str | None
    assignee: str | None
    parent: str | None
    due: str | None
    hard: bool
    # Of an open task: `late`, or `near` once `deadlines` would list it.
    urgency: str | None
    waits_on: str | None
    expected: str | None
    # What blocks it, or how it ended.
    note: str | None


@dataclass
class Lane:
    status: str
    total: int
    entries: list[Card]


@dataclass
class Board(Result):
    lanes: list[Lane]
    tips: dict[str, str | None]


@dataclass
class Event:
    time: str
    # `opened`, a stage such as `mitigated`, or `comment`.
    what: str
    text: str | None


@dataclass
class Incident(Row):
    severity: str | None
    service: str | None
    began: str
    # None while it lasts.
    ended: str | None
    events: list[Event]
    follow_ups: list[str]


@dataclass
class Incidents(Result):
    entries: list[Incident]
    total: int
    tips: dict[str, str | None]


@operation
def board(memory: Memory, *, limit: Limit = 50, **filters: Unpack[Filters]) -> Board:
    """Show the tasks by status: open ones by date and then by priority, closed ones newest first.

    -n counts for each status.

    Example:
        git kyb board --where assignee=backend
    """
    check_limit(limit)
    selection = _of_kind(memory, "task", filters)
    now = selection.corpus.moment.time or int(time.time())
    lanes: dict[str, list[Found]] = {status: [] for status in KINDS["task"].statuses}
    for found in newest_first(selection):
        lanes.setdefault(found.entry.text("status") or "open", []).append(found)
    shown = {status: sorted(tasks, key=_precedence)[:limit] for status, tasks in lanes.items()}
    say_what_was_withdrawn(memory, [found for tasks in shown.values() for found in tasks])
    return Board(
        [
            Lane(status, len(lanes[status]), [_card(selection, found, now) for found in tasks])
            for status, tasks in shown.items()
        ],
        selection.corpus.tips,
    )


@operation
def incidents(memory: Memory, *, limit: Limit = 50, **filters: Unpack[Filters]) -> Incidents:
    """Show the incidents, the latest first, each with its stages and comments in the order of time.

    Example:
        git kyb incidents --where service=checkout
    """
    check_limit(limit)
    selection = _of_kind(memory, "incident", filters)
    told = [(found, _events(found)) for found in newest_first(selection)]
    told.sort(key=lambda pair: pair[1][0].time, reverse=True)
    say_what_was_withdrawn(memory, [found for found, _ in told[:limit]])
    rows = [
        Incident(
            **vars(row_of(selection.corpus, found)),
            severity=found.entry.text("severity") or None,
            service=found.entry.text("service") or None,
            began=events[0].time,
            ended=_ended(found, events),
            events=events,
            follow_ups=follow_ups(found.entry.body),
        )
        for found, events in told[:limit]
    ]
    return Incidents(rows, len(told), selection.corpus.tips)


def _of_kind(memory: Memory, kind: str, filters: Filters) -> Selection:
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
    text, dates = found.entry.text, deadlines_of(found.entry)
    is_late, is_near = any(one.moment < now for one in dates), any(one.remind_from <= now for one in dates)
    return Card(
        **vars(row_of(selection.corpus, found)),
        priority=text("priority") or None,
        assignee=text("assignee") or None,
        parent=text("parent") or None,
        due=text("due") or None,
        hard=text("hard") == "true",
        urgency="late" if is_late else "near" if is_near else None,
        waits_on=text("waits_on") or None,
        expected=text("expected") or None,
        note=text("blocked_reason") or text("resolution") or None,
    )


def _events(found: Found) -> list[Event]:
    entry = found.entry
    texts = {"detected": entry.text("detection"), "resolved": entry.text("resolution")}
    events = [
        Event(iso(span.start), stage, texts.get(stage) or None)
        for stage in _STAGES
        if (span := span_of(entry.text(f"{stage}_at")))
    ]
    if not any(event.what in _STAGES[:2] for event in events):
        first = iso(found.snapshot.history(entry.key)[-1].time)
        events.insert(0, Event(min([first, *(event.time for event in events)]), "opened", None))
    for stamp, _, text in (comment.partition(" ") for comment in entry.items("comments")):
        if span := span_of(stamp):
            events.append(Event(iso(span.start), "comment", text))
    return sorted(events, key=lambda event: event.time)


def _ended(found: Found, events: list[Event]) -> str | None:
    if not is_closed(found.entry):
        return None
    return next((event.time for event in events if event.what == "resolved"), iso(found.version.time))
