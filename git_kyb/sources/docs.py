"""Cutting a tracked file into documents: at its headings, or for a changelog by item."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from git_kyb.code.file_roles import says_it_is_generated
from git_kyb.errors import KybError
from git_kyb.sources import changelog
from git_kyb.sources.document import Document, masked
from git_kyb.sources.table import CHANGELOG_ITEM, SECTION
from git_kyb.text.decoding import as_text
from git_kyb.text.headings import headings_of
from git_kyb.text.prose import Heading

# A longer section is cut between paragraphs, so that a hit's line is near its words.
_LONGEST_PART = 2400
_LONGEST_TITLE = 120
_HEAD = 8192
_FRONTMATTER = re.compile(r"\A---\n(?:.*\n){0,100}?---$", re.M)
_TITLE_FIELD = re.compile(r"^title: *[\"']?(.+?)[\"']?$", re.I | re.M)
_COMMENT = re.compile(r"<!--.{0,5000}?-->", re.S)
_STATES_A_STATUS = re.compile(
    r"(?:^|\|)[^a-z\n]*status\b|status\W{0,3}[:<-]|\bsuper[sc]eded\b|^#.*\bdecision\b", re.I | re.M
)
_LINK = re.compile(r"!?\[([^\]\n]*)\]\([^)\n]*\)")
_SENTENCE_END = re.compile(r"(?<=\w\w[.!?]) (?=[A-Z:`#(\[{])")


def documents_of(path: str, content: bytes) -> Iterator[tuple[int, Document]]:
    """Each document of a file, after the line where it starts. A binary or generated file has none."""
    text = masked(_text_of(content))
    is_changelog = changelog.is_changelog(path)
    # A changelog that a tool compiles still holds what people wrote.
    if not is_changelog and says_it_is_generated(text):
        return
    front = _FRONTMATTER.match(text)
    named = front and _TITLE_FIELD.search(front[0])
    visible = _COMMENT.sub(_blank, _FRONTMATTER.sub(_blank, text))
    lines = [line.rstrip() for line in visible.split("\n")]
    headings = [one._replace(text=_plain(one.text)) for one in headings_of(path, lines)]
    items = list(changelog.items_of(lines, headings)) if is_changelog else []
    if any(item.release for item in items):
        yield from ((item.start + 1, _item_document(path, item)) for item in items)
        return
    standing = _standing(path, text)
    for line, above, part in _sections(lines, headings):
        *outer, title = [*([_plain(named[1])] if named else []), *above] or [posixpath.basename(path)]
        yield line, standing._replace(title=title, text=part, headings=outer)


def _text_of(content: bytes) -> str:
    """Empty for a binary file."""
    text = as_text(content)
    return "" if "\0" in text[:_HEAD] else text.replace("\r\n", "\n").replace("\0", "")


def _blank(found: re.Match[str]) -> str:
    """Take a passage out without moving the lines after it."""
    return "\n" * found[0].count("\n")


def _plain(title: str) -> str:
    words = " ".join(_LINK.sub(r"\1", title[:2000]).split())
    return (
        words
        if len(words) <= _LONGEST_TITLE
        else f"{words[:_LONGEST_TITLE].rpartition(' ')[0] or words[:40]}…"
    )


def _item_document(path: str, item: changelog.Item) -> Document:
    title = _plain(_SENTENCE_END.split(item.text[:2000], 1)[0])
    return Document(
        CHANGELOG_ITEM, path, title, item.text[: 2 * _LONGEST_PART], item.time, release=item.release
    )


def _sections(lines: Sequence[str], headings: Sequence[Heading]) -> Iterator[tuple[int, list[str], str]]:
    """Each part's first line, the headings down to its own, and its text."""
    trail: list[Heading] = []
    for heading, following in pairwise([None, *headings, None]):
        if heading:
            trail = [*(one for one in trail if one.level < heading.level), heading]
        first, end = heading.end if heading else 0, following.start if following else len(lines)
        for number, (start, text) in enumerate(_parts(lines, first, end)):
            line = heading.start if heading and not number else start
            yield line + 1, [one.text for one in trail if one.text], text


def _parts(lines: Sequence[str], first: int, end: int) -> Iterator[tuple[int, str]]:
    start, size = first, 0
    for number in range(first, end):
        start += not size and not lines[number]
        size += len(lines[number])
        is_full = size > _LONGEST_PART or (size > _LONGEST_PART * 2 // 3 and not lines[number])
        if size and (is_full or number == end - 1):
            text = "\n".join(lines[start : number + 1])[: 2 * _LONGEST_PART].strip()
            if any(map(str.isalpha, text)):
                yield start, text
            start, size = number + 1, 0


def _standing(path: str, text: str) -> Document:
    """An empty section of this file, with what a decision record states of its own status."""
    section = Document(SECTION, path, "", "")
    if not _STATES_A_STATUS.search(text[:4000]):
        return section
    from git_kyb.exchange.formats.adr_records import stated_status

    with suppress(KybError):
        status, is_outdated, successor = stated_status(path, text)
        return section._replace(status=status, is_outdated=is_outdated, replaced_by=successor)
    return section
