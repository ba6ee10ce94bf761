"""A document as its readers see it: the frontmatter, the lines that show, the headings and the code."""

import re
from collections.abc import Iterator
from functools import cached_property

from git_kyb.text.headings import headings_of
from git_kyb.text.prose import CODE_SPAN, Block, Heading, Prose, lists_and_paragraphs

_MARKDOWN = re.compile(r"\.(?:md[cx]?|markdown|mdown|mkd|[qr]md|cursorrules)$", re.I)
# The parser takes seconds over more lines, so such a file is read as plain text.
_MOST_LINES = 30_000
# A text may also begin with a horizontal rule, and then no field follows.
_FRONTMATTER = re.compile(
    r"\s{0,9}(---|\+\+\+)[ \t]*\n(?=\s*(?:#|---|[\"']?[\w.-]+[\"']? ?[:=]))"
    r"(?:.*\n){0,300}?(?:\1|\.\.\.)[ \t]*$",
    re.M,
)
_HIDDEN = re.compile(
    rf"{CODE_SPAN}|<!--.*?(?:(-->)|\Z)|\{{/\*.*?(?:(\*/\}})|\Z)|^<(?:script|style)\b.*?(?:(</s\w+>)|\Z)",
    re.S | re.M,
)
_HIDDEN_IN_PLAIN_TEXT = re.compile(r"^<!--.*?(?:(-->)|\Z)", re.S | re.M)
_MDX_CODE = re.compile(r"import (?:[^'\"]{1,500} from )?['\"]|export (?:const|function|default) \w")
_HTML_HEADING = re.compile(r"<h([1-6])\b[^>]{0,500}>(.{1,500}?)</h\1>", re.S)


class Outline:
    """Every line keeps its number. The text's lines end with LF."""

    def __init__(self, path: str, text: str) -> None:
        end = _frontmatter_end(text)
        # A rule for an agent often has neither a title nor a heading.
        named = field_of(text, "title") or (path.endswith(".mdc") and field_of(text, "description")) or ""
        self.title = re.sub(r"^[>|][-+]?\s|\n#.*", "", named).strip("\"' \n")
        # A no-break space after a bullet looks like any other.
        text = _blank(text[:end]) + text[end:].replace("\xa0", " ")
        self._is_parsed = text.count("\n") <= _MOST_LINES
        self._prose = Prose(text) if self._is_parsed and _MARKDOWN.search(path) else None
        shown = _shown(self._prose) if self._prose else _HIDDEN_IN_PLAIN_TEXT.sub(_closed, text).split("\n")
        self.lines = [line.rstrip() for line in shown]
        # The lines of fenced code, less those that open it.
        fences = [one for one in self._prose.blocks if one.kind == "fence"] if self._prose else []
        self.in_fences = {number for one in fences for number in range(one.start + 1, one.end)}
        self.headings = (
            [*self._markdown_headings(self._prose)] if self._prose else headings_of(path, self.lines)
        )

    @cached_property
    def items(self) -> list[Block]:
        """The paragraphs and the items of lists that stand within no other."""
        if self._prose:
            return [one for one in self._prose.blocks if one.kind in ("paragraph", "list_item")]
        text = "\n".join(self.body) if self._is_parsed else ""
        return lists_and_paragraphs(re.sub(r"(?m)^([ \t]*)[o•] ", r"\1- ", text))

    @cached_property
    def body(self) -> list[str]:
        """The lines, with empty ones for the headings."""
        taken = {number for one in self.headings for number in range(one.start, one.end)}
        return ["" if number in taken else line for number, line in enumerate(self.lines)]

    def _markdown_headings(self, prose: Prose) -> Iterator[Heading]:
        parsed = {one.start: one for one in prose.headings}
        for kind, start, end in prose.blocks:
            if kind == "heading" and start in parsed:
                yield parsed[start]._replace(text=_HIDDEN.sub(_closed, parsed[start].text))
            # Pages use HTML to give a heading an anchor of their own choice.
            for number in range(start, end) if kind == "html_block" else ():
                if found := _HTML_HEADING.match(
                    "\n".join(self.lines[number : min(number + 5, end)]).lstrip(" ")
                ):
                    yield Heading(int(found[1]), found[2], number, number + found[0].count("\n") + 1)


def field_of(text: str, name: str) -> str:
    """A value of the frontmatter as it was typed, with the lines of its list. It need not be valid YAML."""
    value = rf"(?im)^[\"']?{name}[\"']?[ \t]*[:=](.*(?:\n(?!---)(?:[ \t\]#-].*)?$)*)"
    return next(filter(None, map(str.strip, re.findall(value, text[: _frontmatter_end(text)]))), "")


def _frontmatter_end(text: str) -> int:
    """Cursor's editor puts an empty frontmatter above one that was pasted in."""
    first = _FRONTMATTER.match(text)
    second = first and text.startswith("\n---", first.end()) and _FRONTMATTER.match(text, first.end())
    return last.end() if (last := second or first) else 0


def _shown(prose: Prose) -> list[str]:
    """The lines without comments, scripts and the imports of MDX. None of these reaches beyond its block."""
    lines = [*prose.lines]
    for span in prose.text_spans:
        text = "\n".join(lines[span.start : span.stop])
        if _MDX_CODE.match(text):
            text = _blank(text)
        elif "<" in text or "{/*" in text:
            text = _HIDDEN.sub(_closed, text)
        lines[span.start : span.stop] = text.split("\n")
    return lines


def _closed(found: re.Match[str]) -> str:
    """A mark hides nothing if it is never closed, or stands in a span of code."""
    return _blank(found[0]) if found.lastindex and not found.lastgroup else found[0]


def _blank(text: str) -> str:
    return "\n" * text.count("\n")
