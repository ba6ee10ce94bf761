"""The structure of a Markdown text: what is code, and where the headings are."""

import re
from collections.abc import Callable
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from git_kyb.entry.text import folded, paragraphs

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Put this first among a pattern's alternatives, so that the others never match inside a code span.
CODE_SPAN = r"(?<![`\\])(?P<ticks>`{1,5})(?!`)(?:[^\n]|\n(?!\n)){1,1000}?(?<!`)(?P=ticks)(?!`)"
# On a Mac, the key that types `#` often makes the space after it a no-break one.
_NO_BREAK_HEADING = re.compile(r"^(#{1,6})\xa0", re.MULTILINE)


class Heading(NamedTuple):
    level: int
    text: str
    # The heading's first line, and the line after its last.
    start: int
    end: int


class Prose:
    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.headings: list[Heading] = []
        self.code: set[int] = set()
        tokens = _parser().parse(_NO_BREAK_HEADING.sub(r"\1 ", text))
        for position, token in enumerate(tokens):
            if token.map and token.type in ("fence", "code_block"):
                self.code.update(range(*token.map))
            elif token.map and token.type == "heading_open" and token.level == 0:
                self.headings.append(Heading(int(token.tag[1]), tokens[position + 1].content, *token.map))

    def span_of(self, name: str) -> range:
        """The lines under the first heading of that name, up to the next one that is as high."""
        for position, heading in enumerate(self.headings):
            if folded(heading.text).strip("*: ") == name:
                ends = (
                    later.start for later in self.headings[position + 1 :] if later.level <= heading.level
                )
                return range(heading.end, next(ends, len(self.lines)))
        return range(0)

    def section(self, name: str) -> str:
        return paragraphs("\n".join(self.lines[number] for number in self.span_of(name)))

    def plain_lines(self, span: range | None = None) -> dict[int, str]:
        """The lines that are not code, by number."""
        numbers = range(len(self.lines)) if span is None else span
        return {number: self.lines[number] for number in numbers if number not in self.code}

    def without(self, numbers: set[int]) -> str:
        """The text without these lines, and without the second blank line that each gap would leave."""
        kept: list[str] = []
        for number, line in enumerate(self.lines):
            doubles = number - 1 in numbers and not line.strip() and not (kept and kept[-1].strip())
            if number not in numbers and not doubles:
                kept.append(line)
        return paragraphs("\n".join(kept))

    def rewritten(self, change: Callable[[str], str]) -> str:
        """The text with `change` applied to all but its blocks of code."""
        runs = groupby(enumerate(self.lines), lambda numbered: numbered[0] in self.code)
        texts = ((is_code, "\n".join(line for _, line in run)) for is_code, run in runs)
        return "\n".join(text if is_code else change(text) for is_code, text in texts)


def without_code_spans(text: str) -> str:
    return re.sub(CODE_SPAN, "", text)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable("inline")
