"""How the results of `import`, `export` and `promote` read in a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from git_kyb.cli.presenter import Presenter
from git_kyb.cli.render.common import entry_count, hint_lines
from git_kyb.cli.render.writes import imported

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.ops.exchange.export import Exported
    from git_kyb.ops.exchange.promote import Promoted


def exported(result: Exported) -> str:
    return (
        result.content
        if result.content is not None
        else f"Exported {entry_count(result.count)} to {result.path}\n"
    )


def promoted(result: Promoted, style: Style) -> Iterator[str]:
    key, path = style(result.key, "key"), style(result.path, "key")
    if not result.changed:
        yield f"Unchanged: {key} ({result.scope}) is in {path}."
    elif result.action == "removed":
        yield f"Removed {key} from {path}. Nothing was committed."
    else:
        done = "Promoted" if result.action == "added" else "Updated"
        yield f"{done} {key} ({result.scope}) in {path}. Nothing was committed."
    yield from hint_lines(result.hints, style)


PRESENTERS = {
    "import": Presenter(imported),
    "export": Presenter(raw=exported),
    "promote": Presenter(promoted),
}
