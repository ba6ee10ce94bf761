"""How an import and an export read in a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from git_kyb.cli.render.find import SHORT, hint_lines
from git_kyb.cli.render.setup import entries

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.ops.exchange.export import Exported
    from git_kyb.write.bulk import Imported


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


def exported(result: Exported) -> str:
    return (
        result.content
        if result.content is not None
        else f"Exported {entries(result.count)} to {result.path}\n"
    )
