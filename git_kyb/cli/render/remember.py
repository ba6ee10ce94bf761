"""How the results of the commands that record entries read in a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from git_kyb.cli import editing
from git_kyb.cli.editing import Call
from git_kyb.cli.inputs import read_input
from git_kyb.cli.presenter import Presenter, flag
from git_kyb.cli.render.common import SHORT, hint_lines
from git_kyb.cli.render.writes import FROM_FILE, WRITE, adding, undone
from git_kyb.cli.session import Session
from git_kyb.text.decoding import decode
from git_kyb.text.plain import counted

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.ops.remember.capture import Captured


def captured(result: Captured, style: Style) -> Iterator[str]:
    for one in result.entries:
        labels = [
            one.captured,
            one.kind,
            *([one.standing] if one.standing != "unreviewed" else []),
            one.scope,
        ]
        facts = style(f"({', '.join(labels)})", "faint")
        yield f"{style(one.commits[0][:SHORT] if one.commits else one.key, 'key')} {one.title}  {facts}"
    yield from (f"{style('skipped', 'warning')} {one.place[:SHORT]}: {one.cause}" for one in result.skipped)
    source = f" from {counted(result.commits, 'commit')}" if result.commits else ""
    rest = [
        f", {count:,} {what}"
        for what, count in (("updated", result.updated), ("dropped", result.dropped))
        if count
    ]
    yield (
        f"{'Would capture' if result.dry_run else 'Captured'} {counted(result.created, 'entry', 'entries')}"
        f"{source}{''.join(rest)}."
    )
    if result.created and not result.dry_run:
        yield "Next: git kyb review"
    yield from hint_lines(result.hints, style)


def _capture(session: Session, call: Call, arguments: dict[str, Any], piped: bool) -> Any:
    if piped:
        arguments["proposals"] = decode(read_input("-"), "standard input")
    return call(session.memory, **arguments)


PRESENTERS = {
    "add": adding(),
    "edit": WRITE._replace(drive=editing.edit, options=[FROM_FILE]),
    "comment": WRITE,
    "retract": WRITE,
    "capture": Presenter(
        captured,
        paged=True,
        drive=_capture,
        options=[
            flag(
                "--proposals",
                "piped",
                help="Read the entries that an agent proposes from standard input, instead of commits.",
            )
        ],
    ),
    "supersede": WRITE,
    "undo": Presenter(undone),
}
