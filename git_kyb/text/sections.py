"""Named blocks that git kyb keeps inside files that belong to the user. Pure functions on text.

    <!-- kyb:begin NAME -->
    ...
    <!-- kyb:end NAME -->

Markers that the file only quotes, as in a code fence or a string of several lines, are no markers.

Nothing outside the block is changed, so `remove(put(text, ...), ...)` is `text` again. Read the file without
translating line ends and as plain UTF-8: a BOM is then the first character, and stays there.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from git_kyb.errors import InvalidInput
from git_kyb.text.prose import Prose

_BOM = "\ufeff"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\r|\n")
_MARK = re.compile(r"kyb:(?=begin|end)", re.IGNORECASE)
# Comments and short strings are matched too, so that quotes inside them open no string.
_TOML_TEXT = re.compile(
    r"""#[^\n]*|"{3}(?:\\.|[^\\])*?"{3}|'{3}.*?'{3}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'""", re.S
)


@dataclass(frozen=True, slots=True)
class Comment:
    """How a format spells a comment that fills one line."""

    opening: str
    closing: str = ""

    def sentinel(self, edge: str, name: str) -> str:
        return f"{self.opening} kyb:{edge} {name} {self.closing}".rstrip()

    def read(self, line: str) -> tuple[str, str] | None:
        """(edge, name) if `line` is a sentinel. Formatters may change its spacing and letter case."""
        opening, closing = re.escape(self.opening), re.escape(self.closing)
        found = re.fullmatch(rf"{opening}\s*kyb:(begin|end)\s+(\S+?)\s*{closing}", line.strip().lower())
        return (found[1], found[2]) if found else None


MARKDOWN = Comment("<!--", "-->")
HASH = Comment("#")
"""For TOML, YAML and shell."""
SLASHES = Comment("//")


@dataclass(frozen=True, slots=True)
class _Sentinel:
    edge: str
    name: str
    line: int
    start: int
    end: int
    """Where the sentinel's text stops, before the line end."""


def put(text: str, name: str, content: str, *, file: str = "the file", comment: Comment = MARKDOWN) -> str:
    """`text` with `content` as the block `name`: where that block is now, or else at the end.

    `name` is one word in lower case. `file` is what an error calls the text.
    """
    line_end = found[0] if (found := _LINE_END.search(text)) else "\n"
    content = _LINE_END.sub("\n", defused(content).strip("\r\n"))
    lines = (Prose(content).with_code_closed() if comment is MARKDOWN else content).split("\n")
    block = line_end.join([comment.sentinel("begin", name), *lines, comment.sentinel("end", name)])
    edges = _edges(text, name, file, comment)
    new = text[: edges[0].start] + block + text[edges[1].end :] if edges else _appended(text, block, line_end)
    if not _edges(new, name, file, comment):
        raise InvalidInput(
            f"{file} ends inside a <pre> or a string, so a new section would be part of that",
            "close it, then run this again",
        )
    return new


def _appended(text: str, block: str, line_end: str) -> str:
    if text in ("", _BOM):
        return text + block + line_end
    # A file without a last line end stays without one: that is how `remove` knows to leave none.
    if text.endswith(("\r", "\n")):
        return text + _last_line_end(text) + block + line_end
    return text + line_end * 2 + block


def defused(content: str) -> str:
    """The content with any sentinel in it broken, since one could end the block early or begin another."""
    return _MARK.sub("kyb: ", content)


def read(text: str, name: str, *, file: str = "the file", comment: Comment = MARKDOWN) -> str | None:
    """The content of the block, with LF between its lines; None if there is no such block."""
    if not (edges := _edges(text, name, file, comment)):
        return None
    return _LINE_END.sub("\n", text[edges[0].end : edges[1].start]).strip("\n")


def remove(text: str, name: str, *, file: str = "the file", comment: Comment = MARKDOWN) -> str:
    """`text` without the block and the blank line that set it apart."""
    if not (edges := _edges(text, name, file, comment)):
        return text
    before, rest = text[: edges[0].start], text[edges[1].end :]
    after = _without_first_line_end(rest)
    if before in ("", _BOM):
        return before + _without_first_line_end(after)
    shorter = before.removesuffix(_last_line_end(before))
    follows_blank_line = shorter.endswith(("\r", "\n"))
    if not rest:
        return shorter.removesuffix(_last_line_end(shorter))
    # Text that was added right below the block must not run into the paragraph above it.
    return (shorter if follows_blank_line and (not after or _LINE_END.match(after)) else before) + after


def unwrap(text: str, name: str, content: str, *, comment: Comment = MARKDOWN) -> str:
    """`text` with the block replaced by `content`, which then belongs to the user."""
    if not (edges := _edges(text, name, "the file", comment)):
        return text
    line_end = _last_line_end(text[: edges[1].start])
    return text[: edges[0].start] + content.strip("\n").replace("\n", line_end) + text[edges[1].end :]


def end_of(text: str, name: str, *, file: str = "the file") -> int:
    """Where in a Markdown text the block's last marker starts; 0 if there is no such block."""
    return edges[1].start if (edges := _edges(text, name, file, MARKDOWN)) else 0


def names(text: str, *, comment: Comment = MARKDOWN) -> list[str]:
    """The blocks that begin in `text`, in order."""
    return [sentinel.name for sentinel in _sentinels(text, comment) if sentinel.edge == "begin"]


def without_installed(text: str, *, comment: Comment = MARKDOWN) -> str:
    """`text` with empty lines where `agent install` wrote. The copy of an entry, `entry/KEY`, stays."""
    if not _MARK.search(text):
        return text
    pieces, position = [], 0
    for first, last in pairwise(_sentinels(text, comment)):
        if (first.edge, last.edge, first.name) == ("begin", "end", last.name) and "/" not in first.name:
            pieces += [text[position : first.start], "\n" * (last.line - first.line)]
            position = last.end
    return "".join([*pieces, text[position:]])


def _last_line_end(text: str) -> str:
    return next((end for end in ("\r\n", "\n", "\r") if text.endswith(end)), "")


def _without_first_line_end(text: str) -> str:
    return text[found.end() :] if (found := _LINE_END.match(text)) else text


def _sentinels(text: str, comment: Comment) -> Iterator[_Sentinel]:
    for number, line in enumerate(_LINE.finditer(text, int(text.startswith(_BOM))), 1):
        found = _MARK.search(line[0]) and comment.read(line[0])
        if found and not _is_quoted(text, number, line.start(), comment):
            yield _Sentinel(*found, number, line.start(), line.start() + len(line[0].rstrip("\r\n")))


def _is_quoted(text: str, line: int, start: int, comment: Comment) -> bool:
    if comment is MARKDOWN:
        return line - 1 not in _prose(text).raw_html and not _open_fence_above(text, line)
    strings = _TOML_TEXT.finditer(text) if comment is HASH else ()
    return any(string.start() < start < string.end() for string in strings)


@lru_cache(4)
def _prose(text: str) -> Prose:
    return Prose(_LINE_END.sub("\n", text.removeprefix(_BOM)))


def _open_fence_above(text: str, line: int) -> int | None:
    start = _prose(text).open_fence
    return start + 1 if start is not None and start < line else None


def _edges(text: str, name: str, file: str, comment: Comment) -> tuple[_Sentinel, _Sentinel] | None:
    """The two sentinels of the block.

    Anything but one pair in order is an error, as a guess could lose text.
    """
    every = list(_sentinels(text, comment))
    ours = [sentinel for sentinel in every if sentinel.name == name]
    if not ours:
        return None
    first, last = ours[0], ours[-1]
    # Below such a fence, nothing tells a block from an example of one.
    if comment is MARKDOWN and (fence := _open_fence_above(text, last.line)):
        raise InvalidInput(
            f"{file}, line {fence}: this code fence is never closed, so all below it reads as code",
            "close it, then run this again",
        )
    if len(ours) == 1:
        missing = comment.sentinel("end" if first.edge == "begin" else "begin", name)
        raise InvalidInput(
            f"{file}, line {first.line}: '{comment.sentinel(first.edge, name)}' has no '{missing}'",
            f"put the line '{missing}' back, or delete what is left of that section",
        )
    if [sentinel.edge for sentinel in ours] != ["begin", "end"]:
        raise InvalidInput(
            f"{file}, lines {', '.join(str(sentinel.line) for sentinel in ours)}: "
            f"the markers of the section '{name}' are repeated or out of order",
            "leave one kyb:begin line and, below it, one kyb:end line",
        )
    if inner := next((s for s in every if first.line < s.line < last.line), None):
        raise InvalidInput(
            f"{file}, line {inner.line}: a marker of '{inner.name}' is inside the section '{name}'",
            f"move '{comment.sentinel('end', name)}' above it",
        )
    return first, last
