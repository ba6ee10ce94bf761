"""How captures and the answers of `why` read in a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from git_kyb.cli.render.find import SHORT, and_more, hint_lines, with_snippet
from git_kyb.entry.text import counted

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.ops.find.why import Why
    from git_kyb.ops.remember.capture import Captured, Forecast


def why(result: Why, style: Style) -> Iterator[str]:
    from git_kyb.ops.find.why_markdown import how_it_bears

    if result.markdown is not None:
        yield from result.markdown.splitlines()
        return
    for number, row in enumerate(result.entries):
        yield from [""] if number else []
        yield from with_snippet(row, style)
        yield style(f"    {how_it_bears(row)}", "faint")
    yield from and_more(result.total, len(result.entries), style)
    if not result.entries:
        yield f"Nothing is recorded about {result.about}."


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


def forecast(found: Forecast) -> Iterator[str]:
    if found.entries:
        yield (
            f"The last {counted(found.commits, 'commit')} would yield"
            f" {counted(found.entries, 'entry', 'entries')};"
            " `git kyb capture --dry-run` lists them."
        )
    elif found.commits:
        yield f"Nothing new would be captured from the last {counted(found.commits, 'commit')}."
    yield 'To keep a lesson from a commit, end its message with a line "Kyb: what you learned".'
