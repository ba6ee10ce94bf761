"""How the results of the review commands read in a terminal."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from git_kyb.cli.editing import Call
from git_kyb.cli.presenter import Presenter, flag
from git_kyb.cli.render.common import SHORT, diff_lines, hint_lines, indented, second_look, with_snippet
from git_kyb.cli.render.writes import WRITE, verdicts
from git_kyb.cli.session import Session
from git_kyb.entry.fields import REVIEWED
from git_kyb.text.plain import counted

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.ops.review.consolidate import Consolidated, Proposed
    from git_kyb.ops.review.review import Awaiting, Queue
    from git_kyb.ops.review.verdicts import Reviewed


def queue(result: Queue, style: Style) -> Iterator[str]:
    for row in result.entries:
        yield from (*awaiting(row, style), "")
    if not result.entries:
        yield "Nothing is waiting for review."
        return
    shown = f"{len(result.entries):,} of " if result.total > len(result.entries) else ""
    # An entry with a conflict can be neither approved nor dismissed.
    others = [row for row in result.entries if row.dismissal or row.standing != "disputed"]
    drops = {
        "`git kyb retract KEY --reason TEXT`" if row.standing in REVIEWED else "`git kyb dismiss KEY`"
        for row in others
    }
    told = [f"{shown}{counted(result.total, 'entry', 'entries')}"]
    if others:
        told.append(f"`git kyb ack KEY` approves one, {' or '.join(sorted(drops))} rejects it")
    if len(others) < len(result.entries):
        told.append("`git kyb resolve KEY` resolves a conflict")
    yield style("; ".join(told), "faint")


def awaiting(row: Awaiting, style: Style) -> Iterator[str]:
    heading, *text = with_snippet(row, style)
    mark = row.expect.removeprefix(row.version) if row.second_look else ""
    by = f"{row.version[:SHORT]}{mark} by {row.agent or row.author.partition(' <')[0]}"
    yield from (
        f"{heading}  {style(by + ('; approving shares it with the team' if row.shares else ''), 'faint')}",
        *text,
    )
    yield from indented(
        [style(f"{row.standing}: {line}", "warning") for line in (row.reason or "").splitlines()]
    )
    yield from indented(list(diff_lines(row.diff or "", style)))
    yield from indented(list(second_look(row, style)))


def reviewed(result: Reviewed, style: Style) -> Iterator[str]:
    yield from verdicts(result, style)
    if not result.entries:
        yield "No unreviewed entry matches the filters."
    yield from hint_lines(result.hints, style)


def consolidated(result: Consolidated, style: Style) -> Iterator[str]:
    if result.steps:
        yield style("Done:" if result.applied else "Plan:", "title")
        yield from indented([_proposed(step, style) for step in result.steps])
    if result.suggestions:
        yield style("For you to decide:", "title")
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


def _review(session: Session, call: Call, arguments: dict[str, Any], as_list: bool) -> Any:
    is_attended = session.terminal.is_tty and os.isatty(0) and not (session.as_json or session.memory.agent)
    if as_list or "as_of" in arguments or not is_attended:
        return call(session.memory, **arguments)
    from git_kyb.cli.render.review_loop import ReviewLoop

    loop = ReviewLoop(session, call, arguments)
    if not (queue := loop.find_next()).entries:
        return queue
    session.leave(queue, loop.go_through())
    return None


PRESENTERS = {
    "review": Presenter(
        queue,
        paged=True,
        drive=_review,
        options=[flag("--list", "as_list", help="Only list the entries; do not ask about each one.")],
    ),
    "ack": Presenter(reviewed),
    "dismiss": Presenter(reviewed),
    "dispute": WRITE,
    "consolidate": Presenter(consolidated, paged=True),
}
