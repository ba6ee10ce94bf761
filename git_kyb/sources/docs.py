"""Cutting a tracked file into documents: at its headings, or for a changelog by item."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from git_kyb.code.file_roles import says_it_is_generated
from git_kyb.errors import KybError
from git_kyb.sources import changelog
from git_kyb.sources.document import Document, masked
from git_kyb.sources.table import SECTION
from git_kyb.text.decoding import as_text
from git_kyb.text.outline import Outline
from git_kyb.text.page_markup import page_text, plain_line
from git_kyb.text.prose import Heading
from git_kyb.text.sections import without_installed

# A longer section is cut between paragraphs, so that a hit's line is near its words.
_LONGEST_PART = 2400
_LONGEST_TITLE = 120
_HEAD, _LONGEST_RECORD = 8192, 50_000
_STATES_A_STATUS = re.compile(
    r"(?:^|\|)[^a-z\n]*status\b|status\W{0,3}[:<-]|\bsuper[sc]eded\b|^#.*\bdecision\b", re.I | re.M
)


def documents_of(path: str, content: bytes) -> Iterator[tuple[int, Document]]:
    """Each document of a file, after the line where it starts. A binary or generated file has none."""
    text = text_of(content)
    is_changelog = changelog.is_changelog(path)
    # A changelog that a tool compiles still holds what people wrote.
    if not is_changelog and says_it_is_generated(text):
        return
    outline = Outline(path, text)
    items = list(changelog.items_of(path, outline)) if is_changelog else []
    yield from (
        items if any(item.release for _, item in items) else sections_of(outline, _standing(path, text))
    )


def text_of(content: bytes) -> str:
    """The text without secrets, and without what `agent install` wrote. Empty for a binary file."""
    text = as_text(content)
    if "\0" in text[:_HEAD]:
        return ""
    text = text.replace("\r\n", "\n").replace("\0", "")
    # Where LF ends the lines, a stray CR must not move their numbers.
    return masked(without_installed(text.replace("\r", "\n" if text.count("\r") > text.count("\n") else " ")))


def sections_of(outline: Outline, blank: Document) -> Iterator[tuple[int, Document]]:
    """Each is `blank` with its title, text and headings."""
    named = _title(outline.title)
    trail: list[Heading] = []
    for heading, following in pairwise([None, *outline.headings, None]):
        if heading:
            own = heading._replace(text=_title(heading.text))
            trail = [*(one for one in trail if one.level < heading.level), own]
        above = dict.fromkeys(filter(None, [named, *(one.text for one in trail)]))
        *outer, title = above or [posixpath.basename(blank.id)]
        first, end = heading.end if heading else 0, following.start if following else len(outline.lines)
        for number, (start, text) in enumerate(_parts(outline, first, end)):
            line = heading.start if heading and not number else start
            # Above the first heading there is often only a label or some badges.
            if heading or page_text(text).strip():
                yield line + 1, blank._replace(title=title, text=text, headings=outer)


def _title(text: str) -> str:
    words = plain_line(text[:2000])
    if len(words) <= _LONGEST_TITLE:
        return words
    return f"{words[:_LONGEST_TITLE].rpartition(' ')[0] or words[:40]}…"


def _parts(outline: Outline, first: int, end: int) -> Iterator[tuple[int, str]]:
    lines, start, size = outline.lines, first, 0
    for number in range(first, end):
        start += not size and not lines[number]
        size += len(lines[number]) and len(lines[number]) + 1
        # A cut is best at an empty line, and worst within code.
        room = _LONGEST_PART * (9 if number in outline.in_fences else 6 if lines[number] else 4) // 6
        if size and (size > room or number == end - 1):
            text = "\n".join(lines[start : number + 1])[: 2 * _LONGEST_PART].strip()
            if any(map(str.isalpha, text)):
                yield start, "```\n" * (start in outline.in_fences) + text
            start, size = number + 1, 0


def _standing(path: str, text: str) -> Document:
    """An empty section of this file, with what a decision record states of its own status."""
    section = Document(SECTION, path, "", "")
    if not _STATES_A_STATUS.search(text[:4000]):
        return section
    from git_kyb.exchange.formats.adr_records import stated_status

    with suppress(KybError):
        status, is_outdated, successor = stated_status(path, text[:_LONGEST_RECORD])
        return section._replace(status=status, is_outdated=is_outdated, replaced_by=successor)
    return section
