"""How tasks, incidents and deadlines read in a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from git_kyb.cli.presenter import Presenter
from git_kyb.cli.render.common import and_more, facts, indented, one_line_each, precedent_lines
from git_kyb.cli.render.writes import WRITE, adding
from git_kyb.text.plain import one_line

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.ops.work.board import Board, Card
    from git_kyb.ops.work.deadlines import Deadlines
    from git_kyb.ops.work.followups import OpenFollowUps
    from git_kyb.ops.work.incidents import Incidents


def board(result: Board, style: Style) -> Iterator[str]:
    for lane in filter(lambda lane: lane.total, result.lanes):
        yield style(f"{lane.status} ({lane.total:,})", "title")
        for card in lane.entries:
            about = [
                card.standing if card.standing != "active" else None,
                *(style(label.text, "warning") for label in card.warning_labels),
                *_dates(card, style),
                *(card.priority, card.assignee, card.waits_on and f"waits on {card.waits_on}"),
            ]
            told = ", ".join(filter(None, about))
            yield f"    {style(card.key, 'key')}  {card.title}" + (f"  ({told})" if told else "")
        yield from and_more(lane.total, len(lane.entries), style, "    ")
    if not any(lane.total for lane in result.lanes):
        yield "There are no tasks; `git kyb task TITLE` records one."


def _dates(card: Card, style: Style) -> Iterator[str]:
    """A task's dates, each after its own urgency."""
    for name, date in (("due", card.due), ("expected", card.expected)):
        if urgency := card.urgencies.get(name):
            yield style(f"{urgency}: {name} {date}", "bad" if urgency == "late" else "warning")
        elif date:
            yield f"{name} {date}"


def incidents(result: Incidents, style: Style) -> Iterator[str]:
    for row in result.entries:
        yield f"{style(row.key, 'key')}  {row.title}  {facts(row, style)}"
        for event in row.events:
            words = [None if event.what == "comment" else event.what, event.text and one_line(event.text)]
            yield f"    {style(event.time, 'faint')}  {': '.join(filter(None, words))}"
        yield from indented([f"[ ] {line}" for line in row.follow_ups])
        yield from indented([f"subtask {line}" for line in one_line_each(row.subtasks, style)])
        yield from indented(list(precedent_lines(row.similar, style)))
    yield from and_more(result.total, len(result.entries), style)
    if not result.total:
        yield "There are no incidents; `git kyb incident TITLE` opens one."


def deadlines(result: Deadlines, style: Style) -> Iterator[str]:
    for row in result.entries:
        date = f"{'hard, ' if row.hard else ''}{row.field} {row.due}, {row.when}"
        who = [row.assignee, row.waits_on and f"waits on {row.waits_on}"]
        yield f"{style(row.key, 'key')}  {row.title}  {facts(row, style)}"
        yield "    " + "; ".join(filter(None, [style(f"late: {date}", "bad") if row.late else date, *who]))
    if result.more:
        yield style("… and more", "faint")
    if not result.entries:
        yield "Nothing is late or due soon."


def followups(result: OpenFollowUps, style: Style) -> Iterator[str]:
    for row in result.entries:
        yield f"{style(row.key, 'key')}  {row.title}  {facts(row, style)}"
        yield from indented([f"[ ] {line}" for line in row.follow_ups])


PRESENTERS = {
    "decide": adding("decision"),
    "incident": adding("incident"),
    "task": adding("task"),
    "mark": WRITE,
    "deadlines": Presenter(deadlines, paged=True),
    "followups": Presenter(followups, paged=True),
    "board": Presenter(board, paged=True),
    "incidents": Presenter(incidents, paged=True),
}
