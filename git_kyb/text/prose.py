"""The structure of a Markdown text: what is code, and where the headings are."""

import re
from collections.abc import Callable
from functools import cache, cached_property
from itertools import groupby, islice
from typing import TYPE_CHECKING, NamedTuple

from git_kyb.text.plain import folded, paragraphs

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

# Put this first among a pattern's alternatives, so that the others never match inside a code span.
CODE_SPAN = r"(?<![`\\])(?P<ticks>`{1,5})(?!`)(?:[^\n]|\n(?!\n)){1,1000}?(?<!`)(?P=ticks)(?!`)"
# On a Mac, the key that types `#` often makes the space after it a no-break one.
_NO_BREAK_HEADING = re.compile(r"^(#{1,6})\xa0", re.MULTILINE)
# Parsing is most of the cost of an import. A text without these signs has no heading, or no block of code.
_SIGN_OF_HEADING = re.compile(r"[\n\r] {0,3}(?:#|(?:=+|-+)[ \t]*(?![^\n\r]))")
_SIGN_OF_CODE = re.compile(r"[\n\r][ >*+\-\d.)]*?(?:\t|    |```|~~~)")
_FENCE = re.compile(r"`{3,}|~{3,}")
_CODE_IN_HTML = re.compile(rf"{_FENCE.pattern}|<(?:pre|code)\b", re.IGNORECASE)
_PLAIN_TITLE = re.compile(r"# ([^\s\0][^\n\r\0]*+)(?<![#\s])")
_MOST_LAZY_LINES = 10


class Block(NamedTuple):
    # As markdown-it names it, such as `paragraph`, `list_item` or `html_block`.
    kind: str
    start: int
    end: int


class Heading(NamedTuple):
    level: int
    text: str
    # The heading's first line, and the line after its last.
    start: int
    end: int


class Prose:
    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self._text = text

    @cached_property
    def headings(self) -> list[Heading]:
        first = self.plain_title
        rest = self._text[len(self.lines[0]) :] if first else f"\n{self._text}"
        if not _SIGN_OF_HEADING.search(rest):
            return [first] if first else []
        return [
            Heading(int(token.tag[1]), self._tokens[position + 1].content, *token.map)
            for position, token in enumerate(self._tokens)
            if token.map and token.type == "heading_open" and token.level == 0
        ]

    @cached_property
    def code(self) -> set[int]:
        """The numbers of the lines in blocks of code."""
        tokens = self._tokens if _SIGN_OF_CODE.search(f"\n{self._text}") else []
        spans = (token.map for token in tokens if token.map and token.type in ("fence", "code_block"))
        return {number for span in spans for number in range(*span)}

    @cached_property
    def blocks(self) -> list[Block]:
        return _outer_blocks(self._tokens)

    @property
    def text_spans(self) -> list[range]:
        """The lines of each paragraph, heading and block of HTML, however deep it stands."""
        return [range(*one.map) for one in self._tokens if one.map and one.type in ("inline", "html_block")]

    @cached_property
    def open_fence(self) -> int | None:
        """The line of a code fence that is never closed, so that any text added below would be code."""
        if "```" not in self._text and "~~~" not in self._text:
            return None
        last = Prose(f"{self._text}\n\nnext")._tokens[-1]
        return last.map[0] if last.type == "fence" and last.map else None

    def with_code_closed(self) -> str:
        start = self.open_fence
        fence = None if start is None else _FENCE.search(self.lines[start])
        return f"{self._text}\n{fence[0]}" if fence else self._text

    @cached_property
    def raw_html(self) -> set[int]:
        """The numbers of the lines of HTML, less those below a sign of code, which a person reads as code."""
        found = set()
        for token in self._tokens:
            for number in range(*token.map) if token.map and token.type == "html_block" else ():
                if _CODE_IN_HTML.search(self.lines[number]):
                    break
                found.add(number)
        return found

    @property
    def plain_title(self) -> Heading | None:
        """The first line, if it is a top heading in its usual form. That takes no parsing."""
        found = _PLAIN_TITLE.fullmatch(self.lines[0])
        return Heading(1, found[1], 0, 1) if found else None

    @cached_property
    def _tokens(self) -> list["Token"]:
        return _parser().parse(_NO_BREAK_HEADING.sub(r"\1 ", self._text))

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


def lists_and_paragraphs(text: str) -> list[Block]:
    """The blocks of a text that is not Markdown, in which no other mark means anything."""
    return _outer_blocks(_list_parser().parse(text))


def _outer_blocks(tokens: "list[Token]") -> list[Block]:
    """Those that stand within no other. A list counts as its items."""
    return [
        Block(token.type.removesuffix("_open"), *token.map)
        for token in tokens
        if token.map and token.level == (token.type == "list_item_open") and "_list" not in token.type
    ]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").disable(["inline", "text_join"])
    parser.block.ruler.at("blockquote", _quote, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    return parser


@cache
def _list_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable("list").disable(["inline", "text_join"])


def _quote(state: "StateBlock", start: int, end: int, silent: bool) -> bool:
    """The parser's own rule looks ahead to the next blank line for each quote, which takes quadratic time."""
    if not state.src.startswith(">", state.bMarks[start] + state.tShift[start]):
        return False
    from markdown_it.rules_block import blockquote

    lines = range(start, start if silent else end)
    lazy = (one for one in lines if not state.src.startswith(">", state.bMarks[one] + state.tShift[one]))
    return blockquote(state, start, next(islice(lazy, _MOST_LAZY_LINES, None), end), silent)
