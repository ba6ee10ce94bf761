"""How entries and their history read in a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from git_kyb.entry.fields import NOT_CURRENT
from git_kyb.entry.kinds import DEFAULT_KIND
from git_kyb.entry.text import counted

if TYPE_CHECKING:
    from git_kyb.cli.style import Style
    from git_kyb.entry.fields import Value
    from git_kyb.ops.find.log import Difference, Log
    from git_kyb.ops.find.search import SearchResult
    from git_kyb.ops.find.show import Shown
    from git_kyb.ops.remember.add import Written
    from git_kyb.read.rows import Listing, Row

SHORT = 8
_KEY_COLUMN = 36
_KEYS_LOGGED = 20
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
_IN_THE_HEADING = ("title", "kind", "standing", "status", "statement_hash", "conflicts")
_DIFF_ROLES = {"+": "good", "-": "bad", "@": "hunk"}


def written(result: Written, style: Style) -> Iterator[str]:
    done = _DONE[result.op] if result.changed else "Unchanged:"
    facts = [
        result.scope,
        result.version[:SHORT],
        *([result.status] if result.status and result.op == "mark" else []),
        *([result.standing] if result.standing == "unreviewed" else []),
    ]
    yield f"{done} {style(result.key, 'key')} ({', '.join(facts)})"
    if result.similar:
        yield "Earlier incidents like it:"
    for other in result.similar:
        yield f"    {style(other.key, 'key')}  {other.title}  {style(f'({other.status})', 'faint')}"
        yield from indented((other.resolution or "").splitlines(), 2)
    yield from hint_lines(result.hints, style)


def and_more(total: int, shown: int, style: Style, indent: str = "") -> Iterator[str]:
    if total > shown:
        yield indent + style(f"… and {total - shown:,} more", "faint")


def hint_lines(hints: Sequence[str], style: Style) -> Iterator[str]:
    return (style(f"hint: {hint}", "faint") for hint in hints)


def hits(result: SearchResult, style: Style) -> Iterator[str]:
    for number, hit in enumerate(result.hits):
        if number:
            yield ""
        yield from with_snippet(hit, style)


def with_snippet(row: Row, style: Style) -> Iterator[str]:
    yield f"{style(row.key, 'key')}  {facts(row, style)}"
    yield f"    {_marked(row.title, row.title_marks, style, 'title')}"
    if row.snippet:
        yield f"    {_marked(row.snippet, row.marks, style)}"


def listing(result: Listing, style: Style) -> Iterator[str]:
    yield from one_line_each(result.entries, style)
    yield from and_more(result.total, len(result.entries), style)


def one_line_each(rows: Sequence[Row], style: Style) -> Iterator[str]:
    width = max((len(row.key) for row in rows if len(row.key) <= _KEY_COLUMN), default=0)
    for row in rows:
        yield f"{style(row.key, 'key')}{' ' * (width - len(row.key))}  {row.title}  {facts(row, style)}"


def facts(row: Row, style: Style) -> str:
    """What is not ordinary about an entry, and its age."""
    labels = [_standing(row.standing, style)] if row.standing != "active" else []
    if not row.current:
        labels.append(style(f"past version {row.version[:SHORT]}", "warning"))
    if row.lapse:
        labels.append(style(row.lapse, "warning"))
    labels += _warnings(row.gone, row.shadows, style)
    plain = [
        row.kind if row.kind != DEFAULT_KIND else None,
        row.status,
        row.scope if row.scope != "repo" else None,
    ]
    labels.append(style(", ".join(filter(None, [*plain, style.ago(row.time)])), "faint"))
    return style("(", "faint") + style(", ", "faint").join(labels) + style(")", "faint")


def _warnings(gone: Sequence[str], shadows: Mapping[str, str], style: Style) -> list[str]:
    told = [f"{standing} in {scope}" for scope, standing in shadows.items()]
    if gone:
        told.append(f"{gone[0]} is gone" if len(gone) == 1 else f"{len(gone)} anchors are gone")
    return [style(text, "warning") for text in told]


def shown(result: Shown, style: Style) -> Iterator[str]:
    entry = result.entry
    labels = [entry.kind, entry.text("status"), _standing(entry.standing, style), result.scope]
    labels += _warnings((), result.shadows, style)
    yield f"{style(entry.key, 'key')}  ({', '.join(filter(None, labels))})"
    rows: list[tuple[str, list[str]]] = [
        ("version", [f"{result.version[:SHORT]}, {style.ago(result.time)}"]),
        ("author", [_by(result.author, result.agent)]),
    ]
    if result.replaced_by:
        rows.append(("current", [style(result.replaced_by, "key")]))
    remarks = {("anchors", anchor): "gone" for anchor in result.gone}
    remarks |= {("commits", commit): "unresolved" for commit in result.unresolved_commits}

    def remarked(name: str, line: str) -> str:
        return f"{line} {style(f'({remarks[name, line]})', 'warning')}" if (name, line) in remarks else line

    rows += [
        (name, [remarked(name, line) for line in field_lines(name, value)])
        for name, value in entry.fields.items()
        if name not in _IN_THE_HEADING
    ]
    width = min(max(len(name) for name, _ in rows), 16) + 2
    for name, lines in rows:
        for number, line in enumerate(lines):
            label = "" if number else " ".join(name.split()) + ": "
            yield style(label.ljust(width), "faint") + line
    yield ""
    # Indented, so that no text can pose as one of the lines above.
    yield f"    {style(entry.title, 'title')}"
    if entry.body and "body" not in entry.conflicts:
        yield ""
        yield from indented(entry.body.split("\n"))
    for side in result.sides:
        whose = f"{side.author}, {style.ago(side.time)}{', written here' if side.ours else ''}"
        yield from ("", style(f"Side {side.number}", "warning") + style(f" ({whose})", "faint"))
        for name, value in side.values.items():
            yield from indented(field_lines(name, value if name == "body" else {name: value}))
    if result.sides:
        yield from ("", style(f"hint: `git kyb resolve {entry.key} --side N` keeps one side", "faint"))


def indented(lines: Sequence[str], depth: int = 1) -> Iterator[str]:
    return (f"{'    ' * depth}{line}".rstrip() for line in lines)


def field_lines(name: str, value: Value) -> list[str]:
    if isinstance(value, str):
        return value.split("\n")
    if isinstance(value, dict):
        return [f"{inner}: {line}" for inner, item in value.items() for line in field_lines("", item)]
    lines = [line for item in value for line in field_lines("", item)]
    return [", ".join(lines)] if name == "tags" else lines


def log(result: Log, style: Style) -> Iterator[str]:
    for record in result.versions:
        keys = (
            ", ".join(record.keys) if len(record.keys) <= 3 else counted(len(record.keys), "entry", "entries")
        )
        about = [_by(record.author.partition(" <")[0], record.agent), style.ago(record.time)]
        about += [record.scope] if record.scope != "repo" else []
        what = f"{record.op} {keys}".rstrip()
        yield f"{style(record.version[:SHORT], 'key')} {what}  {style('(' + ', '.join(about) + ')', 'faint')}"
        if len(record.keys) > 3:
            more = len(record.keys) - _KEYS_LOGGED
            named = ", ".join(record.keys[:_KEYS_LOGGED]) + (f" and {more:,} more" if more > 0 else "")
            yield f"{' ' * SHORT} {style(named, 'faint')}"
        if record.reason:
            yield f"{' ' * SHORT} {record.reason}"


def difference(result: Difference, style: Style) -> Iterator[str]:
    return diff_lines(result.diff, style)


def diff_lines(diff: str, style: Style) -> Iterator[str]:
    for number, line in enumerate(diff.split("\n")[:-1]):
        role = "title" if number < 2 else _DIFF_ROLES.get(line[:1])
        yield style(line, role) if role else line


def _by(author: str, agent: str | None) -> str:
    return f"{author} through {agent}" if agent else author


def _standing(standing: str, style: Style) -> str:
    return style(
        standing,
        "bad" if standing in NOT_CURRENT else "good" if standing in ("active", "verified") else "warning",
    )


def _marked(text: str, marks: Sequence[tuple[int, int]], style: Style, role: str | None = None) -> str:
    """Matched words in colour, or between guillemets where there is none."""
    pieces, position = [], 0
    for start, end in [*marks, (len(text), len(text))]:
        plain, word = text[position:start], text[start:end]
        pieces.append(style(plain, role) if role else plain)
        pieces.append(style(word, "match") if style.colour or not word else f"«{word}»")
        position = end
    return "".join(pieces)
