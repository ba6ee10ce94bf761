"""Cutting a changelog into its items, each with the release that holds it."""

import calendar
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from git_kyb.text.prose import Heading

_NAME = re.compile(
    r"(?:^|/)(?:change[-_]?(?:s|logs?)|news|history|releases?(?:[-_]?notes)?|relnotes|whats[-_]?new)"
    r"(?:[-_.][^/]*|/[^/]*)?$",
    re.I,
)
_RELEASE = re.compile(r"(?<![\w.])v?\d+(?:\.(?:\d+|x))+(?:[-+.]?[a-z]+\.?\d*)?|\bunreleased\b", re.I)
_ISO_DATE = re.compile(r"\b(?:19|20)\d\d-\d\d-\d\d\b")
_BULLET = re.compile(r"( {0,3})[-*+o] +(?=\S)")
# In a file without headings, a release starts at a short line with a version in it.
_LONGEST_RELEASE_LINE = 70


class Item(NamedTuple):
    start: int
    text: str
    release: str
    # The release's date, at noon UTC; 0 where the changelog gives none.
    time: int


def is_changelog(path: str) -> bool:
    return bool(_NAME.search(path))


def items_of(lines: Sequence[str], headings: Sequence[Heading]) -> Iterator[Item]:
    """Each top-level bullet with all that is indented under it, and each paragraph between bullets."""
    release, time, level = "", 0, 0
    for start, block, heading in _blocks(lines, headings):
        text = " ".join(" ".join(block).split())
        is_short = len(block) == 1 and len(text) <= _LONGEST_RELEASE_LINE and not _BULLET.match(block[0])
        if (heading or (is_short and not level)) and (named := _RELEASE.search(text)):
            release, time, level = named[0], _date_in(text), heading.level if heading else 0
        elif heading and heading.level <= level:
            release, time = "", 0
        elif is_short and not time and (dated := _date_in(text)):
            time = dated
        elif not heading and len(text.split()) > 1:
            yield Item(start, _BULLET.sub("", text, 1) if _BULLET.match(text) else text, release, time)


def _blocks(
    lines: Sequence[str], headings: Sequence[Heading]
) -> Iterator[tuple[int, list[str], Heading | None]]:
    starts = {heading.start: heading for heading in headings}
    number = 0
    while number < len(lines):
        if heading := starts.get(number):
            yield number, [heading.text], heading
            number = heading.end
            continue
        start, number = number, number + 1
        if not lines[start]:
            continue
        bullet = _BULLET.match(lines[start])
        while number < len(lines) and number not in starts:
            line, following = lines[number], _BULLET.match(lines[number])
            is_inside = bullet and (not line or len(line) - len(line.lstrip()) > len(bullet[1]))
            if not is_inside and (following or not line or not lines[number - 1]):
                break
            number += 1
        yield start, list(filter(None, lines[start:number])), None


def _date_in(text: str) -> int:
    with suppress(ValueError):
        if found := _ISO_DATE.search(text):
            return max(0, calendar.timegm(date.fromisoformat(found[0]).timetuple()) + 12 * 3600)
    return 0
