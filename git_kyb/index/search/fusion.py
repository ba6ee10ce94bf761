"""One score from words and meaning."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from itertools import chain
from typing import Any

import numpy as np

from git_kyb.index.docset import DocSet
from git_kyb.index.meaning.hnsw import MIN_ENTRIES, open_graph
from git_kyb.index.meaning.matrix import mask_of, matrix_of, members
from git_kyb.index.meaning.model import Model
from git_kyb.index.meaning.on_demand import (
    EFFORT,
    SHORTLIST,
    Demand,
    Prospect,
    cosines_in_passing,
    guessed_cosine,
)
from git_kyb.index.meaning.vectors import Vectors
from git_kyb.index.search import bm25
from git_kyb.index.search.scoring import Ranked, Ranking, Scoring
from git_kyb.index.searchable import Searched
from git_kyb.text.tokenizer import query_terms, query_words

# The share of words in the score, for a sentence that the model can read and for a name to look up.
# tests/bench/quality.py scores a change to them.
SENTENCE_WEIGHT = 0.15
LOOK_UP_WEIGHT = 0.65
_WORDS_JUDGED = 32
# How many candidates words and meaning each propose when not every entry is scored.
_DEPTH = 400


def fuse(
    parts: Sequence[Searched],
    weighed: Sequence[bm25.Weighed],
    model: Model,
    query: str,
    limit: int,
    scoring: Scoring,
) -> Ranking:
    """The best of each part, in no order. The vectors that matter most are made first, if any is missing."""
    direction = model.embed_query(query)
    words = [bm25.all_scores(own) / (own.full_score or 1.0) for own in weighed]
    weight = max(words_weight(query, model), scoring.least_words_weight)
    scale = (scoring.is_scaled_to_best and max(own.max(initial=0) for own in words)) or 1.0
    with ExitStack() as stack:
        vectors = [stack.enter_context(closing(Vectors(part.searchable, model.identity))) for part in parts]

        def lacking() -> list[DocSet]:
            return [own.missing(part.candidates) for part, own in zip(parts, vectors, strict=True)]

        def waiting(missing: Sequence[DocSet]) -> list[DocSet]:
            return [docs and docs - own.left_out() for docs, own in zip(missing, vectors, strict=True)]

        work, guess, late = 0, 0.0, list[DocSet]()
        passing: list[dict[int, float]] = [{} for _ in parts]
        if any(missing := lacking()):
            by_words = _by_words(parts, words, scoring)
            if any(late := waiting(missing)):
                others = (
                    Prospect(number, doc, 0.0)
                    for number, (part, scores, docs) in enumerate(zip(parts, words, late, strict=True))
                    for doc in part.newest_first(docs - DocSet((scores > 0).tobytes()))
                )
                demand = Demand(model, query, weight, vectors, late)
                work = demand.meet(
                    lambda: chain(by_words, others), int(EFFORT * scoring.share_of_work), scoring.few
                )
                late = waiting(missing := lacking())
            for number, (own, absent, coming) in enumerate(zip(vectors, missing, late, strict=True)):
                left = [
                    one.doc
                    for one in by_words
                    if one.part == number and one.doc in absent and one.doc not in coming
                ]
                passing[number] = cosines_in_passing(model, direction, own, left)
            guess = _guess(by_words, vectors, missing, direction, passing) if any(missing) else 0.0
        best, exact = [], True
        for number, (part, scores, absent) in enumerate(zip(parts, words, missing, strict=True)):
            embedded = part.candidates - absent
            by_graph = limit <= _DEPTH // 2 and part.is_present
            docs, cosines = cosines_of(part, vectors[number], embedded, direction, scores, by_graph=by_graph)
            exact &= len(docs) == len(embedded)
            measured, own_passing = len(docs) + len(passing[number]), passing[number]
            if absent:
                guessed = mask_of(absent) & (scores > 0)
                guessed[list(own_passing)] = False
                docs = np.concatenate([docs, np.array(list(own_passing), np.intp), np.flatnonzero(guessed)])
                cosines = np.concatenate([cosines, list(own_passing.values()), np.full(guessed.sum(), guess)])
            fused = weight * scores[docs] / scale + (1 - weight) * cosines
            for at, score in bm25.top_of(np.arange(len(docs)), fused, limit + scoring.spare).items():
                cosine = float(cosines[at]) if at < measured else None
                best.append(Ranked(score, number, int(docs[at]), float(scores[docs[at]]), cosine))
    still_waiting = sum(map(len, late))
    return Ranking(
        best, "partial" if still_waiting else "hybrid", exact, still_waiting, work / max(EFFORT, 1)
    )


def cosines_of(
    part: Searched,
    vectors: Vectors,
    embedded: DocSet,
    direction: Any,
    words: Any = None,
    *,
    by_graph: bool = True,
) -> tuple[Any, Any]:
    """Documents and their cosines, as arrays. Of very many, only those that the graph or `words` propose."""
    docs = members(embedded)
    # The graph is asked only if these are most of the documents that it may hold.
    is_broad = by_graph and len(docs) >= MIN_ENTRIES and len(docs) * 2 >= len(part.corpus)
    graph = open_graph(vectors, len(direction)) if is_broad else None
    if graph and (nearest := graph.nearest(direction, _DEPTH)) is not None:
        chosen = ~graph.holds(vectors.index.size)
        chosen[nearest[nearest < len(chosen)]] = True
        if words is not None:
            chosen[bm25.best_of(words * mask_of(embedded), _DEPTH)] = True
        docs = docs[chosen[docs]]
    return docs, matrix_of(vectors, len(direction)).cosines(vectors, docs, direction)


def _by_words(parts: Sequence[Searched], words: Sequence[Any], scoring: Scoring) -> list[Prospect]:
    """The best by words. Ties break by name, since numbers depend on the order of indexing."""
    rows = [
        (-float(scores[doc]) * scoring.weight(doc), name, Prospect(number, doc, float(scores[doc])))
        for number, (part, scores) in enumerate(zip(parts, words, strict=True))
        for doc, name in part.names(bm25.best_of(scores, SHORTLIST).tolist()).items()
    ]
    return [prospect for _, _, prospect in sorted(rows)[:SHORTLIST]]


def _guess(
    best: Sequence[Prospect],
    vectors: Sequence[Vectors],
    missing: Sequence[DocSet],
    direction: Any,
    passing: Sequence[dict[int, float]],
) -> float:
    """The cosine that stands in for a missing one."""
    cosines = {(number, doc): one for number, own in enumerate(passing) for doc, one in own.items()}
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
