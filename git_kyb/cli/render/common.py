"""The pieces of output that several families of commands share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from git_kyb.entry.fields import NOT_CURRENT
from git_kyb.entry.kinds import DEFAULT_KIND
from git_kyb.text.plain import counted

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.ops.review.review import Awaiting
    from git_kyb.read.rows import Row
    from git_kyb.relevance.policies.precedents import Precedent

SHORT = 8
_KEY_COLUMN = 36
_DIFF_ROLES = {"+": "good", "-": "bad", "@": "hunk"}


def and_more(total: int, shown: int, style: Style, indent: str = "") -> Iterator[str]:
    if total > shown:
        yield indent + style(f"… and {total - shown:,} more", "faint")


def hint_lines(hints: Sequence[str], style: Style) -> Iterator[str]:
    return (style(f"hint: {hint}", "faint") for hint in hints)


def with_snippet(row: Row, style: Style) -> Iterator[str]:
    yield f"{style(row.key, 'key')}  {facts(row, style)}"
    yield f"    {marked(row.title, row.title_marks, style, 'title')}"
    if row.snippet:
        yield f"    {marked(row.snippet, row.marks, style)}"


def one_line_each(rows: Sequence[Row], style: Style) -> Iterator[str]:
    width = max((len(row.key) for row in rows if len(row.key) <= _KEY_COLUMN), default=0)
    for row in rows:
        yield f"{style(row.key, 'key')}{' ' * (width - len(row.key))}  {row.title}  {facts(row, style)}"


def facts(row: Row, style: Style) -> str:
    """Return the labels in brackets after an entry: what is unusual about it, and its age."""
    labels = [standing_label(row.standing, style)] if row.standing != "active" else []
    labels += (style(label.text, "warning") for label in row.warning_labels)
    plain = [
        row.kind if row.kind != DEFAULT_KIND else None,
        row.status,
        row.scope if row.scope != "repo" else None,
    ]
    labels.append(style(", ".join(filter(None, [*plain, style.ago(row.time)])), "faint"))
    return style("(", "faint") + style(", ", "faint").join(labels) + style(")", "faint")


def precedent_lines(similar: Sequence[Precedent], style: Style) -> Iterator[str]:
    if similar:
        yield "Earlier incidents like it:"
    for other in similar:
        yield f"    {style(other.key, 'key')}  {other.title}  {style(f'({other.status})', 'faint')}"
        yield from indented((other.resolution or "").splitlines(), 2)


def indented(lines: Sequence[str], depth: int = 1) -> Iterator[str]:
    return (f"{'    ' * depth}{line}".rstrip() for line in lines)


def diff_lines(diff: str, style: Style) -> Iterator[str]:
    for number, line in enumerate(diff.split("\n")[:-1]):
        role = "title" if number < 2 else _DIFF_ROLES.get(line[:1])
        yield style(line, role) if role else line


def second_look(row: Awaiting, style: Style) -> Iterator[str]:
    """Why an entry needs a second look, and the diff of its code."""
    if row.second_look:
        yield style(f"check again: {row.second_look}", "warning")
    for diff in row.code_diffs.values():
        yield from diff_lines(diff, style)


def standing_label(standing: str, style: Style) -> str:
    return style(
        standing,
        "bad" if standing in NOT_CURRENT else "good" if standing in ("active", "verified") else "warning",
    )


def entry_count(count: int) -> str:
    return counted(count, "entry", "entries")


def marked(text: str, marks: Sequence[tuple[int, int]], style: Style, role: str | None = None) -> str:
    """Highlight the matched words: in colour, or between guillemets if colour is off."""
    pieces, position = [], 0
    for start, end in [*marks, (len(text), len(text))]:
        plain, word = text[position:start], text[start:end]
        pieces.append(style(plain, role) if role else plain)
        pieces.append(style(word, "match") if style.colour or not word else f"«{word}»")
        position = end
    return "".join(pieces)
