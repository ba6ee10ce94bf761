"""How the reasons for a line read in a hover. Only our own links are live."""

import re
from collections.abc import Callable, Iterator

from lsprotocol import types

from git_kyb.lsp.buffers import Asked
from git_kyb.lsp.pages import Page, page_of
from git_kyb.memory.scopes import REPO
from git_kyb.ops.find.inert_markdown import inert
from git_kyb.ops.find.line_reasons import line_reasons
from git_kyb.ops.find.why import Why
from git_kyb.ops.find.why_rows import EntryAtPlace, Reason
from git_kyb.text.plain import counted, one_line, printable
from git_kyb.text.secrets import redact

# So many results fit in about twelve lines.
_MOST_SHOWN = 3
_LONGEST_TITLE, _LONGEST_REASON = 100, 240


def reasons_at(asked: Asked, line: int) -> Why:
    with asked.buffer.turn:
        return line_reasons(asked.memory, asked.path, line)


def shown_of(answer: Why) -> list[EntryAtPlace | Reason]:
    return [*answer.entries[: _MOST_SHOWN - len(answer.sources)], *answer.sources]


def rest_of(answer: Why) -> Page | None:
    """The page for the whole answer, if the hover leaves some of it out."""
    left = answer.total + len(answer.sources) - len(shown_of(answer))
    return (
        Page("reasons", counted(left, "more entry", "more entries"), f"{answer.about} {left}")
        if left
        else None
    )


def hover_of(answer: Why, link: Callable[[Page], str], *, in_markdown: bool) -> types.Hover | None:
    def text(words: str, longest: int = _LONGEST_TITLE) -> str:
        words = one_line(printable(redact(words)))
        if len(words) > longest:
            words = re.sub(r"\s+\S{0,30}$", "", words[: longest - 1]) + "…"
        return inert(words, longest) if in_markdown else words

    def linked(page: Page) -> str:
        return f"[{text(page.label)}]({link(page)})" if in_markdown else text(page.label)

    parts = []
    for row in shown_of(answer):
        title = f"**{text(row.title)}**" if in_markdown else text(row.title)
        head = f"{title} ({linked(page_of(row))}, {', '.join(map(text, filter(None, _facts(row))))})"
        reason = (row.rationale if isinstance(row, EntryAtPlace) else None) or row.snippet
        # The dash keeps the reason from starting a list, a heading or a rule.
        parts.append(f"{head}  \n— {text(reason, _LONGEST_REASON)}" if reason else head)
    parts += [linked(rest)] if (rest := rest_of(answer)) else []
    kind = types.MarkupKind.Markdown if in_markdown else types.MarkupKind.PlainText
    return types.Hover(types.MarkupContent(kind, "\n\n".join(parts))) if parts else None


def _facts(row: EntryAtPlace | Reason) -> Iterator[str | None]:
    if isinstance(row, EntryAtPlace):
        yield from (row.kind, row.status, row.standing * (row.standing != "active"))
        yield from (row.scope * (row.scope != REPO), *(one.text for one in row.warning_labels))
    else:
        yield from (row.author, row.time[:10], row.status, "in review" * (row.match == "review"))
        yield row.reverts and f"reverts {row.reverts[:10]}"
