"""How the overviews of the console read in a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from git_kyb.cli.render.find import and_more, facts, indented
from git_kyb.entry.text import one_line

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.ops.find.activity import Activity, Moments
    from git_kyb.ops.find.graph import Graph
    from git_kyb.ops.work.incidents import Board, Incidents

_BAR = 40
_VERBS = {"link": "links to", "parent": "is part of", "superseded_by": "is superseded by"}


def board(result: Board, style: Style) -> Iterator[str]:
    for lane in filter(lambda lane: lane.total, result.lanes):
        yield style(f"{lane.status} ({lane.total:,})", "title")
        for card in lane.entries:
            due = card.due and f"due {card.due}"
            about = [
                card.standing if card.standing != "active" else None,
                style(card.urgency, "bad" if card.urgency == "late" else "warning") if card.urgency else None,
                *(due, card.priority, card.assignee, card.waits_on and f"waits on {card.waits_on}"),
            ]
            told = ", ".join(filter(None, about))
            yield f"    {style(card.key, 'key')}  {card.title}" + (f"  ({told})" if told else "")
        yield from and_more(lane.total, len(lane.entries), style, "    ")
    if not any(lane.total for lane in result.lanes):
        yield "There are no tasks; `git kyb task TITLE` records one."


def incidents(result: Incidents, style: Style) -> Iterator[str]:
    for row in result.entries:
        yield f"{style(row.key, 'key')}  {row.title}  {facts(row, style)}"
        for event in row.events:
            words = [None if event.what == "comment" else event.what, event.text and one_line(event.text)]
            yield f"    {style(event.time, 'faint')}  {': '.join(filter(None, words))}"
        yield from indented([f"[ ] {line}" for line in row.follow_ups])
    yield from and_more(result.total, len(result.entries), style)
    if not result.total:
        yield "There are no incidents; `git kyb incident TITLE` opens one."


def graph(result: Graph, style: Style) -> Iterator[str]:
    names = {
        row.key: style(row.key, "key") + ("" if row.standing == "active" else f" ({row.standing})")
        for row in result.entries
    }
    for edge in result.edges:
        yield f"{names[edge.source]} {_VERBS[edge.relation]} {names[edge.target]}"
    yield from and_more(result.total, len(result.entries), style)
    if not result.edges:
        yield "Nothing is linked; [[key]] in a body makes a link."


def activity(result: Activity, style: Style) -> Iterator[str]:
    most = max(period.people + period.agents for period in result.periods)
    if not most:
        yield f"Nothing has been written since {result.periods[0].start}."
        return
    yield style(f"{result.by:<10}  people  agents", "faint")
    begun = next(number for number, period in enumerate(result.periods) if period.people or period.agents)
    for period in result.periods[begun:]:
        people, agents = (-(-count * _BAR // most) for count in (period.people, period.agents))
        bar = style("#" * people, "good") + style("+" * agents, "warning")
        yield f"{period.start}  {period.people:>6,}  {period.agents:>6,}  {bar}".rstrip()
    writers = (
        f"{one.name}{' (agent)' if one.is_agent else ''} {one.changes:,}" for one in result.writers[:5]
    )
    yield f"Most changes: {', '.join(writers)}"


def moments(result: Moments, style: Style) -> Iterator[str]:
    for stop in result.moments:
        yield f"{stop.time}  {style(stop.as_of, 'key')}" if stop.tag else stop.time
    if result.at:
        yield f"--as-of means {result.at}."
