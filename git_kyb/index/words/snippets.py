"""The line of an entry that a result shows, and where the query's words are in it."""

import re
from collections.abc import Collection, Iterable
from itertools import accumulate, compress, count
from operator import not_
from typing import NamedTuple

from git_kyb.text.tokenizer import clings, find_terms, is_unspaced, word_terms

_ELLIPSIS = "…"
# A word longer than this (a URL, a hash) is cut through rather than left out.
_LONGEST_WORD_KEPT_WHOLE = 40

_Match = tuple[int, int, str]  # start, end, term


class Snippet(NamedTuple):
    """One line, and the [start, end) spans of its matched words: sorted, not overlapping."""

    text: str
    marks: list[tuple[int, int]]


def marks(text: str, wanted: Collection[str]) -> list[tuple[int, int]]:
    """Where the wanted terms (from `query_terms`) stand in the text."""
    return _merged((start, end) for start, end, _ in _matches(re.sub(r"\s", " ", text), wanted))


def snippet(text: str, wanted: Collection[str], width: int = 160) -> Snippet:
    """The stretch with the most distinct wanted terms, else the start. `width` includes the ellipses."""
    if width < 1:
        return Snippet("", [])
    line = " ".join(text.split()) if wanted else _opening(text, width)
    matches = _matches(line, wanted)
    start, end = _window(line, matches, width)
    before, after = _ELLIPSIS * (start > 0), _ELLIPSIS * (end < len(line))
    shift = len(before) - start
    shown = (
        (max(first, start) + shift, min(last, end) + shift)
        for first, last, _ in matches
        if max(first, start) < min(last, end)
    )
    return Snippet(before + line[start:end] + after, _merged(shown))


def _opening(text: str, width: int) -> str:
    """The text on one line, or enough of it to overflow the width. The rest is never looked at."""
    length = width + width // 4 + 1
    while len(line := " ".join(text[:length].split())) <= width and length < len(text):
        length *= 4
    return line


def _matches(line: str, wanted: Collection[str]) -> list[_Match]:
    """The matches in a text whose only white space is the space."""
    if not wanted:
        return []
    sought = frozenset(wanted)
    words = line.split(" ")
    distinct = list(set(words))
    # These loops run in C, since most words of a text do not match.
    matching = compress(distinct, map(not_, map(sought.isdisjoint, map(word_terms, distinct))))
    within = {word: find_terms(word, sought) for word in matching}
    if not within:
        return []
    places = zip(words, count(), accumulate(map(len, words), initial=0))
    return [
        (spaces + letters + start, spaces + letters + end, term)
        for word, spaces, letters in compress(places, map(within.__contains__, words))
        for start, end, term in within[word]
    ]


def _window(line: str, matches: list[_Match], width: int) -> tuple[int, int]:
    if len(line) <= width:
        return 0, len(line)
    room = width - 2 * len(_ELLIPSIS)
    first, last = _densest(matches, room) if matches and room > 0 else (0, 0)
    # A third of the spare room goes before the matches: what follows a word tells more.
    start = first - (room - (last - first)) // 3
    if start <= 1 or last <= width // 2 or room < 1:
        return 0, _edge(line, width - 1, last)
    start = _edge(line, min(start, len(line) - (width - 1)), first)
    reaches_the_end = len(line) - start <= width - 1
    return start, len(line) if reaches_the_end else _edge(line, start + room, last)


def _densest(matches: list[_Match], room: int) -> tuple[int, int]:
    """The earliest span that fits the room with the most distinct terms, then the most matches."""
    matches = [(start, min(end, start + room), term) for start, end, term in matches]
    counts: dict[str, int] = {}
    best_score, best_span = (0, 0), (0, 0)
    left = reach = 0
    for right, (_, end, term) in enumerate(matches):
        counts[term] = counts.get(term, 0) + 1
        reach = max(reach, end)
        while left < right and reach - matches[left][0] > room:
            dropped = matches[left][2]
            counts[dropped] -= 1
            if not counts[dropped]:
                del counts[dropped]
            left += 1
        if (score := (len(counts), right - left)) > best_score:
            best_score, best_span = score, (matches[left][0], reach)
    return best_span


def _edge(line: str, cut: int, limit: int) -> int:
    """Move a cut towards `limit`, where the text to keep begins, until it splits no word."""
    step = 1 if limit > cut else -1
    reach = min(abs(limit - cut), _LONGEST_WORD_KEPT_WHOLE)
    for at in range(cut, cut + step * (reach + 1), step):
        if at == 0:
            break
        inside, outside = (line[at], line[at - 1]) if step > 0 else (line[at - 1], line[at])
        if inside == " ":
            continue
        if outside == " " or (not inside.isascii() and is_unspaced(inside) and not clings(line[at])):
            return at
    return cut


def _merged(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in spans:
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
