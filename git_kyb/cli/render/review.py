"""How review, relations and open work read in a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from git_kyb.cli.render.find import (
    SHORT,
    diff_lines,
    facts,
    hint_lines,
    indented,
    one_line_each,
    with_snippet,
)
from git_kyb.entry.text import counted

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.ops.find.related import Related
    from git_kyb.ops.find.similar import Similar
    from git_kyb.ops.remember.undo import Undone
    from git_kyb.ops.review.consolidate import Consolidated, Proposed
    from git_kyb.ops.review.review import Awaiting, Queue, Reviewed
    from git_kyb.ops.work.deadlines import Deadlines, OpenFollowUps

_JUDGED = {"ack": "Acknowledged", "dismiss": "Dismissed"}
_RELATIONS = {
    "supersedes": "Supersedes",
    "superseded_by": "Superseded by",
    "parent": "Part of",
    "child": "Subtasks",
    "link": "Links to",
    "backlink": "Linked from",
}


def queue(result: Queue, style: Style) -> Iterator[str]:
    for row in result.entries:
        yield from (*awaiting(row, style), "")
    if not result.entries:
        yield "Nothing waits for review."
        return
    shown = f"{len(result.entries):,} of " if result.total > len(result.entries) else ""
    yield style(
        f"{shown}{counted(result.total, 'entry', 'entries')};"
        " `git kyb ack KEY` keeps one, `git kyb dismiss KEY` drops it",
        "faint",
    )


def awaiting(row: Awaiting, style: Style) -> Iterator[str]:
    heading, *text = with_snippet(row, style)
    by = f"{row.version[:SHORT]} by {row.agent or row.author.partition(' <')[0]}"
    yield from (f"{heading}  {style(by + (', shared by ack' if row.shares else ''), 'faint')}", *text)
    yield from indented(
        [style(f"{row.standing}: {line}", "warning") for line in (row.reason or "").splitlines()]
    )
    yield from indented(list(diff_lines(row.diff or "", style)))


def verdicts(result: Reviewed, style: Style) -> Iterator[str]:
    for one in result.entries:
        done = _JUDGED[result.op] if one.changed else "Unchanged:"
        yield f"{done} {style(one.key, 'key')} ({one.scope}, {one.version[:SHORT]}, {one.standing})"


def reviewed(result: Reviewed, style: Style) -> Iterator[str]:
    yield from verdicts(result, style)
    if not result.entries:
        yield "Nothing unreviewed passes the filters."
    yield from hint_lines(result.hints, style)


def undone(result: Undone, style: Style) -> Iterator[str]:
    if not result.changed:
        yield f"Unchanged: there is nothing left of that {result.op} to reverse."
        return
    keys = ", ".join(result.keys) if len(result.keys) <= 3 else counted(len(result.keys), "entry", "entries")
    yield f"Undid the {result.op} of {style(keys, 'key')} ({result.scope}, {result.version[:SHORT]})"
    yield from hint_lines(result.hints, style)


def consolidated(result: Consolidated, style: Style) -> Iterator[str]:
    if result.steps:
        yield style("Done:" if result.applied else "Plan:", "title")
        yield from indented([_proposed(step, style) for step in result.steps])
    if result.suggestions:
        yield style("For a person to judge:", "title")
    for one in result.suggestions:
        yield from indented(_proposed(one, style).split("\n"))
        yield from indented([style(one.command, "faint")] if one.command else [], 2)
    if not (result.steps or result.suggestions):
        yield "Nothing to consolidate."
    to_do = ["`git kyb consolidate --apply` carries out the plan"] if result.steps else []
    yield from hint_lines(result.hints if result.applied else to_do, style)


def _proposed(one: Proposed, style: Style) -> str:
    first, *others = keys = [style(key, "key") for key in one.keys]
    what = f"{', '.join(others)} into {first}" if one.action == "merge" else ", ".join(keys)
    return f"{one.action} {what}{'' if one.scope == 'repo' else f' ({one.scope})'}: {one.reason}"


def related(result: Related, style: Style) -> Iterator[str]:
    if result.chain:
        yield "Chain: " + " -> ".join(
            style(key, "good") if key == result.current else key for key in result.chain
        )
    for relation, rows in groupby(result.entries, lambda row: row.relation):
        yield style(f"{_RELATIONS[relation]}:", "title")
        yield from indented(list(one_line_each(list(rows), style)))
    yield from (f"{style('broken', 'bad')}: {cause}" for cause in result.broken)
    if not (result.entries or result.broken):
        yield f"{result.key} is linked to nothing."


def similar(result: Similar, style: Style) -> Iterator[str]:
    for row, line in zip(result.entries, one_line_each(result.entries, style), strict=True):
        yield f"{row.likeness:.2f}  {line}"


def deadlines(result: Deadlines, style: Style) -> Iterator[str]:
    for row in result.entries:
        date = f"{'hard, ' if row.hard else ''}{row.field} {row.due}, {row.when}"
        who = [row.assignee, row.waits_on and f"waits on {row.waits_on}"]
        yield f"{style(row.key, 'key')}  {row.title}  {facts(row, style)}"
        yield "    " + "; ".join(filter(None, [style(f"late: {date}", "bad") if row.late else date, *who]))
    if result.more:
        yield style("… and more", "faint")
    if not result.entries:
        yield "Nothing is late or near."


def followups(result: OpenFollowUps, style: Style) -> Iterator[str]:
    for row in result.entries:
        yield f"{style(row.key, 'key')}  {row.title}  {facts(row, style)}"
        yield from indented([f"[ ] {line}" for line in row.follow_ups])
