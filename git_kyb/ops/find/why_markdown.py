"""An answer of `why` as a comment for a pull request."""

import re
from collections.abc import Sequence

from git_kyb.entry.text import counted, one_line, printable
from git_kyb.index.words.snippets import snippet
from git_kyb.read.code_rows import Bearing

# On a forge these would mention a person, close an issue or load a picture.
_ACTIVE = re.compile(r"(\S*[@#]\w\S*|\w+://\S+)")
_SYNTAX = re.compile(r"[\\`*_{}\[\]<>&|~!#$+-]")
_LONGEST_REASON = 300


def how_it_bears(row: Bearing) -> str:
    commit = row.through[:8]
    how = {
        "commit": f"from commit {commit}",
        "line": f"from {commit}, which last changed the line",
        "history": f"from {commit}, which changed {row.path}",
    }.get(row.match, f"about {row.through}")
    return f"{how}; code changed {counted(row.changes_since, 'time')} since" if row.changes_since else how


def rationale_line(row: Bearing) -> str:
    return f"because: {snippet(row.rationale, (), _LONGEST_REASON).text}" if row.rationale else ""


def as_markdown(rows: Sequence[Bearing], total: int) -> str:
    lines = ["### What the team's memory says", ""]
    for row in rows:
        labels = [row.kind, *([row.standing] if row.standing != "active" else []), how_it_bears(row)]
        lines.append(f"- **{_as_text(row.title)}** (`{row.key}`, {_as_text(', '.join(labels))})")
        for text in filter(None, (row.snippet, rationale_line(row))):
            lines += ["", f"  {_as_text(text)}", ""]
    if total > len(rows):
        lines.append(f"- and {total - len(rows):,} more")
    return "\n".join(lines if rows else [*lines, "Nothing bears on this."]).rstrip() + "\n"


def _as_text(text: str) -> str:
    pieces = _ACTIVE.split(one_line(printable(text)))
    return "".join(
        f"`{piece.replace('`', '')}`" if number % 2 else _SYNTAX.sub(r"\\\g<0>", piece)
        for number, piece in enumerate(pieces)
    )
