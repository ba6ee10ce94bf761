"""Making, during a search, the vectors that it most needs. Entries and sources both get theirs this way.

The work is counted in the model's tokens and never by the clock, so a busy machine gives the same answer.
tests/bench/quality.py scores a change to the numbers here.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from git_kyb.index.cores import cores
from git_kyb.index.docset import DocSet
from git_kyb.index.meaning.model import Model, chunks
from git_kyb.index.meaning.vectors import Vectors
from git_kyb.index.progress import no_progress

# What one search may spend: a little over half a second of one core.
EFFORT = 5000
# Where no more documents than this lack a vector, a search makes them all, unless they are very long.
FEW = 100
_EFFORT_FOR_FEW = 45_000
# So many of the best by words are considered, and so many of those get a vector at most.
SHORTLIST, _MOST_MADE = 300, 60
# A title costs a tenth of its text, so this share of the effort goes to titles, to choose the texts by.
_SHARE_FOR_TITLES = 0.3
# A text's cosine is expected to be this much of its title's cosine, and this much of its share of words.
_BY_TITLE, _BY_WORDS = 0.5, 0.25
_MOST_THREADS = 4
_MOST_IN_PASSING, _CHARACTERS_IN_PASSING = 24, 2800


class Prospect(NamedTuple):
    part: int
    doc: int
    # The share of the query's words that it holds.
    words: float


@dataclass(frozen=True)
class Demand:
    """What one search asks of the vectors of some indexes, which are its parts."""

    model: Model
    query: str
    # The share of words in the search's score.
    words_weight: float
    vectors: Sequence[Vectors]
    missing: Sequence[DocSet]

    def meet(self, best_first: Callable[[], Iterable[Prospect]], effort: int, few: int = FEW) -> int:
        """Make the vectors of the likeliest answers, and return how much effort that took.

        `best_first` ranks the documents by words, in an order that does not depend on their numbers.
        """
        if sum(map(len, self.missing)) <= few:
            every = [Prospect(part, doc, 0.0) for part, docs in enumerate(self.missing) for doc in docs]
            if (spent := self._make_all(self._texts(every), _EFFORT_FOR_FEW)) is not None:
                return spent
        shortlist = list(islice(best_first(), SHORTLIST))
        lacking = [one for one in shortlist if one.doc in self.missing[one.part]]
        if len(lacking) <= _MOST_MADE and (spent := self._make_all(self._texts(lacking), effort)) is not None:
            return spent
        # Those that have vectors keep their places, so that asking again makes none and is quick.
        texts = self._texts(shortlist)
        likeliest, spent = self._by_titles(texts, int(effort * _SHARE_FOR_TITLES))
        chosen = []
        for one in likeliest[:_MOST_MADE]:
            if spent + (cost := self._cost([texts[one]], effort - spent)) <= effort:
                chosen.append(one)
                spent += cost
        self._make(chosen)
        return spent

    def _make_all(self, texts: dict[Prospect, str], effort: int) -> int | None:
        """The effort that it took; None, with nothing made, if it would take more than `effort`."""
        cost = self._cost(texts.values(), effort)
        if cost > effort:
            return None
        self._make(list(texts))
        return cost

    def _make(self, chosen: Sequence[Prospect]) -> None:
        for part, (vectors, missing) in enumerate(zip(self.vectors, self.missing, strict=True)):
            docs = [one.doc for one in chosen if one.part == part and one.doc in missing]
            vectors.embed_in_order(self.model, docs, no_progress, lambda: True, _threads())

    def _texts(self, prospects: Sequence[Prospect]) -> dict[Prospect, str]:
        read = [
            vectors.index.meaning_texts([one.doc for one in prospects if one.part == part])
            for part, vectors in enumerate(self.vectors)
        ]
        return {one: read[one.part][one.doc] for one in prospects if one.doc in read[one.part]}

    def _cost(self, texts: Iterable[str], most: int) -> int:
        """The effort of embedding these texts, counted no further than past `most`."""
        total = 0
        for chunk in (chunk for text in texts for chunk in chunks(text)):
            if (total := total + self.model.effort(chunk)) > most:
                break
        return total

    def _by_titles(self, texts: dict[Prospect, str], effort: int) -> tuple[list[Prospect], int]:
        """Candidates ranked by title, and the effort that embedding the titles took."""
        titles: dict[Prospect, str] = {}
        costs: dict[str, int] = {}
        for one, text in texts.items():
            title = text.partition("\n")[0]
            if title not in costs:
                if sum(costs.values()) + (cost := self.model.effort(title)) > effort:
                    break
                costs[title] = cost
            titles[one] = title
        with ThreadPoolExecutor(_threads()) as pool:
            directions = dict(zip(costs, pool.map(self.model.embed_title, costs), strict=True))
        query = self.model.embed_query(self.query).astype(float)

        def promise(one: Prospect) -> float:
            title = directions[titles[one]].astype(float)
            cosine = float(title @ query / (np.linalg.norm(title) * np.linalg.norm(query) or 1.0))
            expected = _BY_TITLE * cosine + _BY_WORDS * one.words
            return self.words_weight * one.words + (1 - self.words_weight) * expected

        unread = [one for one in texts if one not in titles]
        return [*sorted(titles, key=promise, reverse=True), *unread], sum(costs.values())


def cosines_in_passing(model: Model, query: Any, vectors: Vectors, docs: Sequence[int]) -> dict[int, float]:
    """For the first of some documents that were left without vectors, as many as take next to no time."""
    texts, room = vectors.index.meaning_texts(docs[:_MOST_IN_PASSING]), _CHARACTERS_IN_PASSING
    chosen = {doc: texts[doc] for doc in docs if doc in texts and (room := room - len(texts[doc][:600])) >= 0}
    direction = query / (np.linalg.norm(query) or 1.0)
    packed = vectors.in_passing(model, chosen, _threads()) if chosen else {}
    rows = {doc: np.frombuffer(data, np.int8).reshape(-1, len(query)) for doc, data in packed.items()}
    return {
        doc: float(max(own @ direction / np.maximum(np.linalg.norm(own, axis=1), 1)))
        for doc, own in rows.items()
    }


def guessed_cosine(cosines_by_words: Iterable[float | None]) -> float:
    """For a text with no vector yet, use the lowest cosine among the top word matches."""
    return min((one for one in islice(cosines_by_words, _MOST_MADE) if one is not None), default=0.0)


def _threads() -> int:
    return min(cores(), _MOST_THREADS)
