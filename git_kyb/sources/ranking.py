"""Ranking commits and documents against a query, by words, by meaning and a little by age."""

from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from git_kyb.entry.work import DAY
from git_kyb.index.docset import DocSet
from git_kyb.index.search import bm25
from git_kyb.index.search.ranking import Mode
from git_kyb.sources.document import COMMIT, KINDS_OF, SECTION
from git_kyb.sources.source_index import SourceIndex, View

if TYPE_CHECKING:
    from git_kyb.index.meaning.model import Model

# How many documents words propose, and meaning too.
_DEPTH = 300
# In a large history a search leaves all but this few missing vectors to the background, since one text
# more is seldom the answer.
_NEXT_TO_NONE, _SMALL = 3, 1000
# The share of a search's effort that the sources get even where the entries have taken all of it.
_LEAST_SHARE = 0.4
# A very old commit loses this share of its score, half of it within _HALF_AGE. The code has moved on.
_AGE_WEIGHT = 0.2
_HALF_AGE = 2 * 365 * DAY
# Messages name identifiers and files far more often than entries do, so words count for more.
_LEAST_WORDS_WEIGHT = 0.3


class SourcePart(NamedTuple):
    searchable: SourceIndex
    corpus: DocSet
    candidates: DocSet


class Scored(NamedTuple):
    doc: int
    score: float
    # How much of the query its words cover, and how near its meaning is, whatever else was found.
    words: float
    cosine: float | None = None


def part_of(index: SourceIndex, view: View, wanted: Sequence[str]) -> SourcePart:
    """The documents of a view that are of the wanted sources. All sources count in the statistics."""
    present = DocSet(view.mask.ljust(index.size, b"\0"))

    def of_sources(names: Sequence[str]) -> DocSet:
        return present & DocSet.where(index.kinds, [kind for name in names for kind in KINDS_OF[name]])

    return SourcePart(index, of_sources(list(KINDS_OF)), of_sources(wanted))


def rank_sources(
    part: SourcePart,
    query: str,
    limit: int,
    model: "Model | None",
    spent: int = 0,
    more_terms: Sequence[str] = (),
) -> tuple[list[Scored], Mode]:
    """At least the best `limit`, in no order. `spent` is the effort that has gone into vectors already."""
    [weighed] = bm25.weigh([part], query, more_terms)
    full, depth = weighed.full_score or 1.0, max(_DEPTH, limit)
    words = {doc: score / full for doc, score in bm25.best_scores(weighed, depth).items()}
    favour = _Favour(part)
    if model is None:
        return [Scored(doc, score * favour(doc), score) for doc, score in words.items()], "lexical"
    from git_kyb.index.meaning.on_demand import guessed_cosine
    from git_kyb.index.search.fusion import words_weight

    times = part.searchable.times
    best_first = sorted(words, key=lambda doc: (-words[doc] * favour(doc), -times[doc]))
    by_words = {doc: words[doc] for doc in best_first}
    weight = max(words_weight(query, model), _LEAST_WORDS_WEIGHT)
    cosines, is_whole = _cosines(part, model, query, by_words, depth, weight, spent)
    if unmatched := list(cosines.keys() - words.keys()):
        words.update(zip(unmatched, (bm25.all_scores(weighed)[unmatched] / full).tolist(), strict=True))
    best_words = max(words.values(), default=0.0) or 1.0
    guess = guessed_cosine(map(cosines.get, by_words))
    scored = [
        Scored(
            doc,
            (weight * score / best_words + (1 - weight) * cosines.get(doc, guess)) * favour(doc),
            score,
            cosines.get(doc),
        )
        for doc, score in words.items()
    ]
    return scored, "hybrid" if is_whole else "partial"


class _Favour:
    """A factor for each score. Age counts from the tip's time, so that a past answer stays as it was."""

    def __init__(self, part: SourcePart) -> None:
        self._kinds, self._times = part.searchable.kinds, part.searchable.times
        tip = part.searchable.numbers_of([part.searchable.tip or ""]).values()
        self._now = max((self._times[doc] for doc in tip), default=0)

    def __call__(self, doc: int) -> float:
        # A section is kept up to date, and a changelog without dates gives no age.
        is_dated = self._kinds[doc] == COMMIT or (self._kinds[doc] != SECTION and self._times[doc])
        age = max(0, self._now - self._times[doc]) if is_dated else _HALF_AGE
        return 1 - _AGE_WEIGHT * age / (age + _HALF_AGE)


def _cosines(
    part: SourcePart,
    model: "Model",
    query: str,
    shares: dict[int, float],
    depth: int,
    weight: float,
    spent: int,
) -> tuple[dict[int, float], bool]:
    """The cosines of the best by words and of the nearest by meaning, and whether all have vectors."""
    import numpy as np

    from git_kyb.index.meaning.matrix import matrix_of, members
    from git_kyb.index.meaning.on_demand import EFFORT, FEW, Demand, Prospect
    from git_kyb.index.meaning.vectors import Vectors
    from git_kyb.index.search.fusion import worth_scoring

    by_words = list(shares)
    with closing(Vectors(part.searchable, model.identity)) as vectors:
        if missing := vectors.missing(part.candidates):
            Demand(model, query, weight, [vectors], [missing]).meet(
                lambda: (Prospect(0, doc, share) for doc, share in shares.items()),
                max(EFFORT - spent, int(EFFORT * _LEAST_SHARE)),
                FEW if len(part.corpus) <= _SMALL else _NEXT_TO_NONE,
            )
            missing = vectors.missing(part.candidates)
        direction = model.embed_query(query)
        docs = members(part.candidates - missing)
        proposed = (
            worth_scoring(vectors, docs, len(part.corpus), direction, by_words) if depth == _DEPTH else None
        )
        docs = docs if proposed is None else proposed
        cosines = matrix_of(vectors, len(direction)).cosines(vectors, docs, direction)
    matching = np.isin(docs, by_words)
    found = bm25.top_of(docs, cosines, depth) | dict(
        zip(docs[matching].tolist(), cosines[matching].tolist(), strict=True)
    )
    return found, not missing
