"""Cutting a changelog into its items, each with the release that holds it."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC
from typing import NamedTuple

from git_kyb.sources.document import Document
from git_kyb.sources.table import CHANGELOG_ITEM
from git_kyb.text.outline import Outline
from git_kyb.text.page_markup import page_text, plain_line
from git_kyb.text.prose import Block, Heading

_NAME = re.compile(
    r"(?:^|/)(?:change[-_]?(?:s|logs?)|news|history|releases?(?:[-_]?notes)?|relnotes|whats[-_]?new)"
    r"(?:[-_.][^/]*|/[^/]*)?$",
    re.I,
)
_RELEASE = re.compile(r"(?<![\w.])v?\d+(?:\.(?:\d+|x))+(?:[-+.]?[a-z]+\.?\d*)?|\bunreleased\b", re.I)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"\b(?:(?:19|20)\d\d([-/.])\d\d\1\d\d"
    rf"|(?:{_MONTH} +\d\d?\w{{0,2}}|\d\d?\w{{0,2}} {_MONTH}),? (?:19|20)\d\d)\b",
    re.I,
)
_SAYS_VERSION = frozenset(["version", "release", "released", "v", "changes", "in", "for"])
_BULLET = re.compile(r"\s*(?:[-*+o•]|\d{1,3}[.)])\s+")
_NUMBER = re.compile(r"(?:/pull/|/issues/|/merge_requests/)(\d{1,9})\b")
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b\w\.\w\.)(?<!\bvs\.)(?<!\betc\.)(?<!\.\.)\s+(?![a-z]+\b(?![(_.]))|\n\n|(?<=:)\n"
)
# In a file without headings, a release starts at a short line with a version in it.
_LONGEST_RELEASE_LINE, _WORDS_BEFORE_A_VERSION, _WORDS_WITH_A_DATE = 90, 3, 6
_LONGEST_TITLE, _LONGEST_ITEM = 300, 4800


class _Release(NamedTuple):
    name: str = ""
    # Its date, at noon UTC; 0 where the changelog gives none.
    time: int = 0
    # Of its heading; 0 for a plain line.
    level: int = 0
    # The words before its version, which name the product.
    product: frozenset[str] = frozenset()


def is_changelog(path: str) -> bool:
    return bool(_NAME.search(path))


def items_of(path: str, outline: Outline) -> Iterator[tuple[int, Document]]:
    """Each outermost bullet with all that stands under it, and each paragraph between bullets."""
    release, group = _Release(), list[str]()
    blocks: list[Heading | Block] = [*outline.headings, *outline.items]
    for block in sorted(blocks, key=lambda one: one.start):
        if isinstance(block, Heading):
            title = plain_line(block.text[:_LONGEST_TITLE])
            release = _Release() if block.level <= release.level else release
            named = _release_in(title, block.level, release)
            release, group = (named, []) if named else (release, [title])
            continue
        written = "\n".join(outline.body[block.start : block.end]).strip("\n")[:_LONGEST_ITEM]
        bullet = _BULLET.match(written) if block.kind == "list_item" else None
        text = page_text(textwrap.dedent(" " * bullet.end() + written[bullet.end() :] if bullet else written))
        words = " ".join(text.split())
        is_short = not bullet and "\n" not in written and len(words) <= _LONGEST_RELEASE_LINE
        if (
            is_short
            and not (release.level or words.endswith("."))
            and (named := _release_in(words, 0, release))
        ):
            release = named
        elif (
            is_short
            and words.count(" ") <= _WORDS_WITH_A_DATE
            and not release.time
            and (dated := _date_in(words))
        ):
            release = release._replace(time=dated)
        elif " " in words:
            item = Document(CHANGELOG_ITEM, path, _first_sentence(text.strip()), words, release.time)
            numbers = sorted({int(one) for one in _NUMBER.findall(written)})
            yield block.start + 1, item._replace(release=release.name, headings=group, numbers=numbers)


def _release_in(title: str, level: int, current: _Release) -> _Release | None:
    """The release that a heading or a line begins. Within one, another product's version begins none."""
    # A version may itself be a date.
    undated = _DATE.sub("", title)
    if not (found := _RELEASE.search(undated) or _RELEASE.search(title) or (level and _DATE.match(title))):
        return None
    before = re.findall(r"[^\W\d]+", found.string[: found.start()].lower())
    release = _Release(found[0], _date_in(title), level, frozenset(before) - _SAYS_VERSION)
    if not level and (len(before) > _WORDS_BEFORE_A_VERSION or "since" in before):
        return None
    is_of_series = current.name and release.name.startswith(current.name.rstrip("x"))
    is_own = not current.name or release.time or is_of_series or release.product <= current.product
    return release if is_own else None


def _first_sentence(text: str) -> str:
    """One that is too long for a title is cut after a clause."""
    sentence = " ".join(_SENTENCE_END.split(text, 1)[0].split())
    if len(sentence) <= _LONGEST_TITLE:
        return sentence
    start = sentence[: _LONGEST_TITLE - 1]
    clause = re.match(r".{40,}?[:;](?= )|.{40,}(?:,(?= )|(?= \())|.+(?= )", start)
    return f"{clause[0] if clause else start}…"


def _date_in(text: str) -> int:
    if found := _DATE.search(text):
        from dateutil.parser import parse

        with suppress(ValueError):
            return max(0, int(parse(found[0]).replace(hour=12, tzinfo=UTC).timestamp()))
    return 0
