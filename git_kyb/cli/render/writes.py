"""How the result of a write reads, in a command and in the review loop."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import click

from git_kyb.cli import editing
from git_kyb.cli.presenter import Presenter, flag
from git_kyb.cli.render.common import SHORT, hint_lines, precedent_lines
from git_kyb.cli.style import Style
from git_kyb.text.plain import counted

if TYPE_CHECKING:
    from git_kyb.ops.remember.single_write import Written
    from git_kyb.ops.remember.undo import Undone
    from git_kyb.ops.review.verdicts import Reviewed
    from git_kyb.write.importing.bulk import Imported


_DONE = {
    "add": "Added",
    "edit": "Edited",
    "retract": "Retracted",
    "resolve": "Resolved",
    "comment": "Commented on",
    "mark": "Marked",
    "move": "Moved",
    "dispute": "Disputed",
    "supersede": "Superseded",
}
_JUDGED = {"ack": "Approved", "dismiss": "Dismissed"}
FROM_FILE = click.Option(
    ["--from", "source"], type=click.Path(), metavar="FILE", help="Take the whole entry from a file."
)


def written(result: Written, style: Style) -> Iterator[str]:
    done = _DONE[result.op] if result.changed else "Unchanged:"
    facts = [
        result.scope,
        result.version[:SHORT],
        *([result.status] if result.status and result.op == "mark" else []),
        *([result.standing] if result.standing == "unreviewed" else []),
    ]
    yield f"{done} {style(result.key, 'key')} ({', '.join(facts)})"
    yield from precedent_lines(result.similar, style)
    yield from hint_lines(result.hints, style)


def verdicts(result: Reviewed, style: Style) -> Iterator[str]:
    for one in result.entries:
        done = _JUDGED[result.op] if one.changed else "Unchanged:"
        yield f"{done} {style(one.key, 'key')} ({one.scope}, {one.version[:SHORT]}, {one.standing})"


def undone(result: Undone, style: Style) -> Iterator[str]:
    if not result.changed:
        yield f"Unchanged: there is nothing left of that {result.op} to reverse."
        return
    keys = ", ".join(result.keys) if len(result.keys) <= 3 else counted(len(result.keys), "entry", "entries")
    yield f"Undid the {result.op} of {style(keys, 'key')} ({result.scope}, {result.version[:SHORT]})"
    yield from hint_lines(result.hints, style)


def imported(result: Imported, style: Style) -> Iterator[str]:
    for skipped in result.skipped:
        place = f"{skipped.place} ({skipped.key})" if skipped.key else skipped.place
        yield f"{style('skipped', 'bad')} {place}: {skipped.cause}"
    yield from hint_lines(list(dict.fromkeys(one.hint for one in result.skipped))[:5], style)
    counts = {"created": result.created, "updated": result.updated, "unchanged": result.unchanged}
    counts.update({"skipped": len(result.skipped)} if result.skipped else {})
    where = [result.scope, "dry run" if result.dry_run else (result.version or "")[:SHORT]]
    summary = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    lead = "" if result.format == "jsonl" else f"{result.format}: "
    yield f"{lead}{summary} ({', '.join(filter(None, where))})"


WRITE = Presenter(written)


def adding(kind: str = "") -> Presenter:
    """Return the presenter of a command that adds an entry of this kind, with `-e` and `--from`."""
    option = flag("-e", "--edit", "in_editor", help="Write it in git's editor, from the kind's template.")
    return WRITE._replace(drive=partial(editing.add, kind=kind), options=[option, FROM_FILE])
