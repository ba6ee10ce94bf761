"""`incidents`: the timeline of each incident."""

from dataclasses import dataclass, field
from typing import Unpack

from git_kyb.entry.validation import span_of
from git_kyb.entry.work import follow_ups, is_closed
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.ops.work.board import Limit, of_kind
from git_kyb.read.corpus import Corpus
from git_kyb.read.filters import Filters, Selection
from git_kyb.read.rows import Found, Row, check_limit, found_at, newest_first, row_of, say_what_was_withdrawn
from git_kyb.registry.results import Result
from git_kyb.relevance.policies.precedents import Precedent, precedents
from git_kyb.text.times import iso
from git_kyb.write.allowed_actions import allowed_actions

_STAGES = ("started", "detected", "mitigated", "resolved")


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
    # None while the incident is open.
    ended: str | None
    events: list[Event]
    follow_ups: list[str]
    subtasks: list[Row] = field(default_factory=list)
    # While the incident is open, the earlier ones like it.
    similar: list[Precedent] = field(default_factory=list)
    allowed_actions: list[str] = field(default_factory=list)


@dataclass
class Incidents(Result):
    entries: list[Incident]
    total: int
    tips: dict[str, str | None]


@operation
def incidents(memory: Memory, *, limit: Limit = 50, **filters: Unpack[Filters]) -> Incidents:
    """Show the incidents, the latest first, each with its stages and comments in the order of time.

    Example:
        git kyb incidents --where service=checkout
    """
    check_limit(limit)
    selection = of_kind(memory, "incident", filters)
    told = [(found, _events(found)) for found in newest_first(selection)]
    told.sort(key=lambda pair: pair[1][0].time, reverse=True)
    say_what_was_withdrawn(memory, [found for found, _ in told[:limit]])
    every = Selection(memory, {"kinds": ["incident"], "as_of": filters.get("as_of")})
    rows = [
        Incident(
            **vars(row_of(selection.corpus, found)),
            severity=found.entry.text("severity") or None,
            service=found.entry.text("service") or None,
            began=events[0].time,
            ended=_ended(found, events),
            events=events,
            follow_ups=follow_ups(found.entry.body),
            subtasks=_subtasks(selection.corpus, found.entry.key),
            similar=[] if is_closed(found.entry) else precedents(every, found.scope, found.entry),
            allowed_actions=allowed_actions(selection.corpus, found.scope, found.entry),
        )
        for found, events in told[:limit]
    ]
    return Incidents(rows, len(told), selection.corpus.tips)


def _subtasks(corpus: Corpus, key: str) -> list[Row]:
    """The tasks that are part of an incident, the open ones first."""
    tasks = [found_at(one) for one in corpus.having("parent", [key]) if one.is_current]
    return [
        row_of(corpus, one) for one in sorted(tasks, key=lambda one: (is_closed(one.entry), one.entry.key))
    ]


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
