"""The commits and documents that best answer a query."""

import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from git_kyb.entry.model import Entry
from git_kyb.index.meaning.model_files import ModelChoice, ModelUnavailable
from git_kyb.index.search.closeness import is_close
from git_kyb.index.search.prefix_terms import completions
from git_kyb.index.search.ranking import Mode
from git_kyb.memory.memory import Memory
from git_kyb.read.as_of import Moment
from git_kyb.read.source_choice import COMMITS, DOCS, code_at, is_made_from
from git_kyb.read.source_rows import Source, SourceRows
from git_kyb.sources.background import finish_in_background
from git_kyb.sources.document import SECTION, Document
from git_kyb.sources.ranking import Scored, part_of, rank_sources
from git_kyb.sources.source_index import SourceIndex, View
from git_kyb.sources.views import view_of
from git_kyb.text.plain import counted
from git_kyb.text.tokenizer import query_terms

# A search indexes words for this long. If that took most of it, there is no time left to load the model.
_SECONDS_FOR_WORDS = 1.2
_SECTIONS_A_FILE = 2


@dataclass
class SourceHit(Source):
    score: float


class FoundSources(NamedTuple):
    hits: list[SourceHit]
    # None where there was nothing to search.
    mode: Mode | None = None
    has_close: bool = False


def search_sources(
    memory: Memory,
    moment: Moment,
    places: Sequence[str],
    query: str,
    limit: int,
    choice: ModelChoice | None,
    entries: Sequence[Entry],
    *,
    prefix: bool = False,
    spent: int = 0,
) -> FoundSources:
    """Search the sources among `places`. What one of `entries` was made from is left out.

    `spent` is the effort that this search has put into the vectors of entries.
    """
    began = time.monotonic()
    tip = code_at(memory, moment)
    if tip is None:
        return FoundSources([])
    index, is_past = memory.sources, moment != Moment()
    view = hurried_view(memory, tip, places, is_past=is_past)
    part = part_of(index, view, places)
    if not part.candidates:
        return FoundSources([])
    more_terms = completions([part], query) if prefix else []
    model = None
    has_time = "fastembed" in sys.modules or (
        view.is_complete and time.monotonic() - began < _SECONDS_FOR_WORDS
    )
    try:
        if choice and choice.files() and has_time:
            from git_kyb.index.meaning.model import load_model

            model = load_model(choice)
    except ModelUnavailable as error:
        memory.notice(f"searched by words alone: {error}")
        choice = None
    scored, mode = rank_sources(part, query, 3 * limit, model, spent, more_terms)
    if mode == "partial" and memory.has_helper and not is_past:
        finish_in_background(index, tip, with_vectors=True)
    rows, terms = SourceRows(index, view, is_head=not is_past), [*query_terms(query), *more_terms]
    best = list(_best(index, rows, scored, limit, entries))
    hits = [
        SourceHit(**vars(rows.row(one.doc, document, terms)), score=round(one.score, 6))
        for one, document in best
    ]
    among = len(part.candidates)
    has_close = any(is_close(one.words, one.cosine, among) for one, _ in best)
    return FoundSources(hits, "partial" if choice and not model else mode, has_close)


def hurried_view(memory: Memory, tip: str, places: Sequence[str], *, is_past: bool = False) -> View:
    """The view of a commit as far as it can be had at once, with a notice of what it lacks."""
    index = memory.sources
    view = view_of(index, tip, seconds=_SECONDS_FOR_WORDS, is_past=is_past)
    if not view.is_complete:
        done = len(part_of(index, view, [COMMITS]).candidates)
        rest = (
            "the rest is being indexed, and `git kyb status` shows how far"
            if finish_in_background(index, tip)
            else "run `git kyb index` where the repository can be written to"
        )
        memory.notice(f"only the newest {counted(done, 'commit')} and some documents were searched; {rest}")
    if COMMITS in places and memory.repository.shallow_commits():
        memory.notice(
            "this clone is shallow, so older commits are not searched; `git fetch --unshallow` gets them"
        )
    if DOCS in places and view.absent:
        memory.notice("this partial clone has not fetched some documents, so they were not searched")
    return view


def _best(
    index: SourceIndex, rows: SourceRows, scored: list[Scored], limit: int, entries: Sequence[Entry]
) -> Iterator[tuple[Scored, Document]]:
    """In order and without repeats. What was reverted or superseded comes right after what replaced it."""
    given: set[object] = set()
    sections: Counter[str] = Counter()
    count = 0
    for one, document in _in_order(index, scored, limit):
        chain = [(one, document)]
        while (newer := rows.successor(chain[0][1])) is not None and all(
            newer != own.doc for own, _ in chain
        ):
            chain.insert(0, (one._replace(doc=newer), index.documents([newer])[newer]))
        for number, (own, text) in enumerate(chain, 1):
            # A cherry-pick has the title and author of its original, and a long section has several parts.
            name = (
                (text.id, text.title, *text.headings)
                if text.kind == SECTION
                else (text.title, text.author or text.text)
            )
            most = _SECTIONS_A_FILE if number == len(chain) else 1
            is_repeat = name in given or (text.kind == SECTION and sections[text.id] >= most)
            if not (is_repeat or any(is_made_from(entry, text.id) for entry in entries)):
                given.add(name)
                sections[text.id] += 1
                yield own, text
                if (count := count + 1) == limit:
                    return


def _in_order(index: SourceIndex, scored: list[Scored], step: int) -> Iterator[tuple[Scored, Document]]:
    """Ties break by time and id, never by number, which depends on the order of indexing."""
    scored = sorted(scored, key=lambda one: -one.score)
    start = 0
    while start < len(scored):
        end = start + step
        while end < len(scored) and scored[end].score == scored[end - 1].score:
            end += 1
        documents = index.documents([one.doc for one in scored[start:end]])
        pairs = ((one, documents[one.doc]) for one in scored[start:end])
        yield from sorted(pairs, key=lambda pair: (-pair[0].score, -pair[1].time, pair[1].id, pair[1].text))
        start = end
