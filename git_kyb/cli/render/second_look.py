"""Why an entry needs a second look, and its code's diff, for `review`'s listing and its loop."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from git_kyb.cli.render.common import diff_lines

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.ops.review.review import Awaiting


def second_look(row: Awaiting, style: Style) -> Iterator[str]:
    if row.second_look:
        yield style(f"check again: {row.second_look}", "warning")
    for diff in row.code_diffs.values():
        yield from diff_lines(diff, style)
