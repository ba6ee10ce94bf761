"""What `search` gives: always the nearest entries and sources, and whether any is about the query."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from git_kyb.entry.model import Entry
from git_kyb.read.source_choice import MEMORY, is_made_from
from git_kyb.relevance.evidence import Evidence, Passage
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.matchers.nearest import MOST_THAT_RISE, nearest
from git_kyb.relevance.one_change import one_for_each_change
from git_kyb.relevance.question import Question
from git_kyb.relevance.thread_choice import one_for_each_thread
from git_kyb.sources.table import COMMENT, SECTION, THREAD

_SECTIONS_A_FILE = 2
# So many more sources are read, since some are about the same change as one that is shown.
_LOOKED_AHEAD = 12
# The share of a pending hit's score that puts a settled one on its subject; less if it is close to the query.
_NEARLY_AS_GOOD, _SAME_SUBJECT = 0.6, 0.3
# Shares of the query's words: nearly all, over half, and what is enough where there is no model.
_NEARLY_ALL, _MOST, _ENOUGH_ALONE = 0.85, 0.55, 0.5
# The more texts there are, the nearer the nearest of them is by chance.
_LEAST_COSINE, _MORE_FOR_TEN_TIMES_THE_TEXTS = 0.27, 0.045
_LESS_WITH_MOST_WORDS = 0.08
# A commit or a comment was not written to be found, and is seldom worded like the question.
_ENOUGH_OF_A_SOURCE, _WORDS_OF_A_SOURCE = 0.3, 0.25


class Hits(NamedTuple):
    entries: list[Evidence]
    sources: list[Evidence]
    # Whether any seems to be about the query, and not merely the nearest there is.
    has_close: bool


def choose(question: Question, known: Knowledge) -> Hits:
    best = _in_order(nearest(question, known.only(MEMORY)), question.limit + MOST_THAT_RISE)
    entries = _settled_first(known, best, question.limit)
    has_close = any(_is_close(one, known.selection.total) for one in entries)
    if not known.view:
        return Hits(entries, [], has_close)
    shown = [one.entry for one in known.load(one.located for one in entries)]
    ranked = one_for_each_thread(question, known, nearest(question, known.only(*known.sources)))
    distinct = islice(_without_repeats(known, ranked, shown), question.limit + _LOOKED_AHEAD)
    sources = one_for_each_change(distinct)[: question.limit]
    among = len(known.source_part(known.sources).candidates)
    return Hits(entries, sources, has_close or any(_is_close(one, among) for one in sources))


def _is_close(hit: Evidence, among: int) -> bool:
    """`among` is the number of texts that were searched."""
    is_source = isinstance(hit.subject, Passage)
    if hit.cosine is None:
        return hit.words >= (_ENOUGH_OF_A_SOURCE if is_source else _ENOUGH_ALONE)
    least = _LEAST_COSINE + _MORE_FOR_TEN_TIMES_THE_TEXTS * math.log10(max(among, 1))
    least -= _WORDS_OF_A_SOURCE * hit.words * is_source
    return hit.words >= _NEARLY_ALL or hit.cosine >= least - _LESS_WITH_MOST_WORDS * (hit.words >= _MOST)


def _in_order(ranked: Iterator[Evidence], limit: int) -> list[Evidence]:
    """Ties break by key, and then the later version comes first."""

    def order(one: Evidence) -> tuple[float, str, int, int, str]:
        version = one.located.version
        return -one.strength, version.key, -version.time, -version.depth, version.id

    best: list[Evidence] = []
    for _, tied in groupby(ranked, lambda one: (one.strength, one.located.version.key)):
        best += sorted(tied, key=order)
        if len(best) >= limit:
            break
    return best[:limit]


def _settled_first(known: Knowledge, best: Sequence[Evidence], limit: int) -> list[Evidence]:
    """Lower the score of each pending hit to that of the settled ones on its subject, and put it last."""
    branches = {
        scope: known.corpus.pending.among(
            scope, [one.located.version.doc or 0 for one in best if one.located.scope == scope]
        )
        for scope in known.parts
    }
    pending = [one for one in best if one.located.version.doc in branches[one.located.scope]]
    if not any(one in pending for one in best[:limit]):
        return list(best[:limit])
    settled, among = [one for one in best if one not in pending], known.selection.total

    def lowered(hit: Evidence) -> Evidence:
        below = [one for one in settled if one.strength <= hit.strength][:MOST_THAT_RISE]
        rivals = [
            one.strength
            for one in below
            if one.strength >= hit.strength * _NEARLY_AS_GOOD
            or (one.strength >= hit.strength * _SAME_SUBJECT and _is_close(one, among))
        ]
        return hit._replace(strength=min(rivals, default=hit.strength))

    # The sort is stable, so a settled hit stays ahead of a pending one with the same score.
    return sorted([*settled, *map(lowered, pending)], key=lambda one: -one.strength)[:limit]


def _without_repeats(
    known: Knowledge, ranked: Iterator[Evidence], shown: Sequence[Entry]
) -> Iterator[Evidence]:
    """What was reverted or superseded comes right after what replaced it. An entry stands for its source."""
    given: set[object] = set()
    sections: Counter[str] = Counter()
    for hit in _newer_first(ranked):
        chain = [hit.passage]
        while (newer := known.source_rows.successor(chain[0].document)) not in (
            None,
            *(one.doc for one in chain),
        ):
            chain.insert(0, Passage(known.memory.sources.documents([newer or 0])[newer or 0], newer))
        for number, passage in enumerate(chain, 1):
            text, is_section = passage.document, passage.document.kind == SECTION
            # A cherry-pick has the title and author of its original, and a long section has several parts.
            name = (
                (text.id, text.title, *text.headings)
                if is_section or text.kind == THREAD
                else (text.title * (text.kind != COMMENT), text.author or text.text)
            )
            most = _SECTIONS_A_FILE if number == len(chain) else 1
            is_repeat = name in given or (is_section and sections[text.id] >= most)
            if not (is_repeat or any(is_made_from(entry, text.id) for entry in shown)):
                given.add(name)
                sections[text.id] += 1
                yield hit._replace(subject=passage, also=hit.also if passage is hit.passage else ())


def _newer_first(ranked: Iterator[Evidence]) -> Iterator[Evidence]:
    for _, tied in groupby(ranked, lambda one: one.strength):
        yield from sorted(tied, key=lambda one: (-one.passage.document.time, one.passage.document.id))
