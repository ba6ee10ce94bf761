"""Finding the headings of reStructuredText, AsciiDoc, Org and plain text."""

import re
from collections.abc import Iterator, Sequence

from git_kyb.text.prose import Heading

_RULE = re.compile(r"([=\-~^\"'`#*+_.:])\1{2,}")
_ASCIIDOC_HEADING = re.compile(r"(={1,6}|#{1,6}) +(\S.{0,500}?)(?: +=+)?")
_ORG_HEADING = re.compile(r"(\*{1,6}) +(\S.*)")
_ASCIIDOC_BLOCK = re.compile(r"-{4,}|\.{4,}|```.*")


def headings_of(path: str, lines: Sequence[str]) -> list[Heading]:
    ending = path.rpartition(".")[2].lower()
    if ending == "org":
        marked = ((at, _ORG_HEADING.fullmatch(line)) for at, line in enumerate(lines))
        return [Heading(len(one[1]), one[2], at, at + 1) for at, one in marked if one]
    return list(_marked_or_underlined(lines, has_marks=ending != "rst"))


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
