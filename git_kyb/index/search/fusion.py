"""One score from words and meaning."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from git_kyb.index.docset import DocSet
from git_kyb.index.meaning.hnsw import MIN_ENTRIES, open_graph
from git_kyb.index.meaning.matrix import mask_of, matrix_of, members
from git_kyb.index.meaning.model import Model
from git_kyb.index.meaning.on_demand import EFFORT, SHORTLIST, Demand, Prospect, guessed_cosine
from git_kyb.index.meaning.vectors import Vectors
from git_kyb.index.search import bm25
from git_kyb.index.search.bm25 import Part
from git_kyb.text.tokenizer import query_terms, query_words

# The share of words in the score, for a sentence that the model can read and for a name to look up.
# tests/bench/quality.py scores a change to them.
SENTENCE_WEIGHT = 0.15
LOOK_UP_WEIGHT = 0.65
_WORDS_JUDGED = 32
# How many candidates words and meaning each propose when not every entry is scored.
_DEPTH = 400


class Fused(NamedTuple):
    scores: list[dict[int, float]]  # for each part
    exact: bool
    # For each part, the share of the query's words and the cosine of each document in `scores`.
    evidence: list[dict[int, tuple[float, float | None]]]
    # How many candidates still have no vector, and the effort that went into making some.
    waiting: int
    effort: int


def fuse(
    parts: Sequence[Part],
    vectors: Sequence[Vectors],
    model: Model,
    query: str,
    limit: int,
    more_terms: Sequence[str] = (),
    spare: int = 0,
) -> Fused:
    """The best `limit` of each part, and `spare` more."""
    direction = model.embed_query(query)
    # Not scaled to the best match, which would make much of one stray word in common.
    words = [
        bm25.all_scores(weighed) / (weighed.full_score or 1.0)
        for weighed in bm25.weigh(parts, query, more_terms)
    ]
    weight = words_weight(query, model)

    def lacking() -> list[DocSet]:
        return [own.missing(part.candidates) for part, own in zip(parts, vectors, strict=True)]

    effort = 0
    if any(missing := lacking()):
        demand = Demand(model, query, weight, vectors, missing)
        effort = demand.meet(lambda: _best_first(parts, words, demand.missing), EFFORT)
        missing = lacking()
    guess = _guess(parts, vectors, words, missing, direction) if any(missing) else 0.0
    exact = True
    results, evidence = [], []
    for part, own_vectors, scores, waiting in zip(parts, vectors, words, missing, strict=True):
        docs = members(part.candidates - waiting)
        if limit <= _DEPTH // 2 and part.snapshot.is_present and len(docs) >= MIN_ENTRIES:
            by_words = bm25.best_of(np.where(mask_of(waiting), 0, scores) if waiting else scores, _DEPTH)
            proposed = worth_scoring(own_vectors, docs, len(part.corpus), direction, by_words)
            if proposed is not None:
                docs, exact = proposed, False
        cosines = matrix_of(own_vectors, len(direction)).cosines(own_vectors, docs, direction)
        measured = len(docs)
        if waiting:
            matching = np.flatnonzero(mask_of(waiting) & (scores > 0))
            docs, cosines = np.append(docs, matching), np.append(cosines, np.full(len(matching), guess))
        fused = weight * scores[docs] + (1 - weight) * cosines
        kept = bm25.top_of(np.arange(len(docs)), fused, limit + spare)
        results.append({int(docs[at]): score for at, score in kept.items()})
        evidence.append(
            {
                int(docs[at]): (float(scores[docs[at]]), float(cosines[at]) if at < measured else None)
                for at in kept
            }
        )
    return Fused(results, exact, evidence, sum(map(len, missing)), effort)


def _by_words(parts: Sequence[Part], words: Sequence[Any]) -> list[Prospect]:
    """The best by words. Ties break by key and blob, since numbers depend on the order of indexing."""
    rows = [
        (-float(scores[doc]), name, number, doc)
        for number, (part, scores) in enumerate(zip(parts, words, strict=True))
        for doc, name in part.snapshot.names(bm25.best_of(scores, SHORTLIST).tolist()).items()
    ]
    return [Prospect(number, doc, -score) for score, _, number, doc in sorted(rows)[:SHORTLIST]]


def _best_first(parts: Sequence[Part], words: Sequence[Any], missing: Sequence[DocSet]) -> Iterator[Prospect]:
    """Where few entries hold a word of the query, the newest of the others follow."""
    yield from _by_words(parts, words)
    for number, (part, scores, docs) in enumerate(zip(parts, words, missing, strict=True)):
        others = docs - DocSet((scores > 0).tobytes())
        yield from (Prospect(number, doc, 0.0) for _, doc in part.snapshot.newest_first(others))


def _guess(
    parts: Sequence[Part],
    vectors: Sequence[Vectors],
    words: Sequence[Any],
    missing: Sequence[DocSet],
    direction: Any,
) -> float:
    """The cosine that stands in for a missing one."""
    best = _by_words(parts, words)
    cosines: dict[tuple[int, int], float] = {}
    for number, (own, waiting) in enumerate(zip(vectors, missing, strict=True)):
        docs = [one.doc for one in best if one.part == number and one.doc not in waiting]
        found = matrix_of(own, len(direction)).cosines(own, np.array(docs, np.intp), direction)
        cosines.update({(number, doc): cosine for doc, cosine in zip(docs, found.tolist(), strict=True)})
    return guessed_cosine(cosines.get((one.part, one.doc)) for one in best)


def words_weight(query: str, model: Model) -> float:
    """The share of words in the score: higher for a short query, or one with words the model does not
    know.
    """
    words = query_words(query)[:_WORDS_JUDGED]
    unknown = sum(not model.knows(word) for word in words) / (len(words) or 1)
    brevity = 1 / (len(query_terms(query)) or 1)
    return SENTENCE_WEIGHT + max(unknown, brevity) * (LOOK_UP_WEIGHT - SENTENCE_WEIGHT)


def worth_scoring(vectors: Vectors, docs: Any, total: int, direction: Any, by_words: Any) -> Any:
    """The few of `docs` that the graph or their words propose, or None where all should be scored.

    The graph is asked only if `docs` are most of the `total` documents that it may hold.
    """
    is_broad = len(docs) >= MIN_ENTRIES and len(docs) * 2 >= total
    graph = open_graph(vectors, len(direction)) if is_broad else None
    nearest = graph.nearest(direction, _DEPTH) if graph else None
    if graph is None or nearest is None:
        return None
    chosen = ~graph.holds(vectors.index.size)
    chosen[nearest[nearest < len(chosen)]] = True
    chosen[by_words] = True
    return docs[chosen[docs]]
