"""Finding the headings of Markdown, reStructuredText, AsciiDoc and plain text."""

import re
from collections.abc import Iterator, Sequence

from git_kyb.text.prose import Heading

_RULE = re.compile(r"([=\-~^\"'`#*+_.:])\1{2,}")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_MARKDOWN_HEADING = re.compile(r" {0,3}(#{1,6})\s+(\S.{0,500}?)(?: +#+)?")
_MARKDOWN_RULE = re.compile(r"={2,}|-{2,}")
_PLAIN_LINE = re.compile(r"(?![-*+] )[^\s#>|<`~]")
_HTML_HEADING = re.compile(r"<h([1-6])\b[^>]*>(.{1,500}?)</h\1>", re.S)
_ASCIIDOC_HEADING = re.compile(r"(={1,6}|#{1,6}) +(\S.*?)(?: +=+)?")
_ASCIIDOC_BLOCK = re.compile(r"-{4,}|\.{4,}|```.*")


def headings_of(path: str, lines: Sequence[str]) -> list[Heading]:
    ending = path.rpartition(".")[2].lower()
    if ending in ("md", "mdx", "markdown", "mdown"):
        return list(_in_markdown(lines))
    return list(_marked_or_underlined(lines, has_marks=ending != "rst"))


def _in_markdown(lines: Sequence[str]) -> Iterator[Heading]:
    """A scan of the lines. A whole parse takes ten times as long, and a search may be waiting for this."""
    fence = ""
    for number, line in enumerate(lines):
        opening = _FENCE.match(line)
        if fence or opening:
            closes = opening and opening[1].startswith(fence) and not line[opening.end() :]
            fence = opening[1] if opening and not fence else "" if closes else fence
        elif marked := _MARKDOWN_HEADING.fullmatch(line):
            yield Heading(len(marked[1]), marked[2], number, number + 1)
        elif _MARKDOWN_RULE.fullmatch(line) and number and _PLAIN_LINE.match(lines[number - 1]):
            if number == 1 or not lines[number - 2]:
                yield Heading(1 if "=" in line else 2, lines[number - 1], number - 1, number + 1)
        # Pages use HTML to give a heading an anchor of their own choice.
        elif line.startswith("<h") and (found := _HTML_HEADING.match("\n".join(lines[number : number + 5]))):
            title = " ".join(re.sub(r"<[^>]*>", "", found[2]).split())
            yield Heading(int(found[1]), title, number, number + found[0].count("\n") + 1)


def _marked_or_underlined(lines: Sequence[str], *, has_marks: bool) -> Iterator[Heading]:
    """As in reStructuredText, each new way of underlining is one level deeper than the last new one."""
    styles: list[tuple[str, bool]] = []
    closing, taken = "", 0
    for number, line in enumerate(lines):
        if number < taken:
            continue
        if closing:
            closing = "" if line == closing else closing
            continue
        above = lines[number - 1] if number else ""
        below = lines[number + 1] if number + 1 < len(lines) else ""
        has_overline = above == below != "" and number > taken
        starts_block = not above or has_overline or above.startswith(("[", ".. "))
        if has_marks and starts_block and (marked := _ASCIIDOC_HEADING.fullmatch(line)):
            yield Heading(len(marked[1]), marked[2], number, number + 1)
        elif starts_block and _is_underlined(line.strip() if has_overline else line, below):
            style = (below[0], has_overline)
            styles += [] if style in styles else [style]
            taken = number + 2
            yield Heading(styles.index(style) + 1, line.strip(), number - has_overline, taken)
        elif has_marks and _ASCIIDOC_BLOCK.fullmatch(line):
            end = "```" if line.startswith("`") else line
            # In plain text, a lone row of dashes is a rule and opens nothing.
            closing = end if len(end) <= 8 and end in lines[number + 1 : number + 300] else ""


def _is_underlined(line: str, below: str) -> bool:
    is_title = line[:1].strip() and line[0] != "[" and not _RULE.fullmatch(line)
    return bool(is_title and _RULE.fullmatch(below) and len(below) >= len(line) - 2)
