"""One score from words and meaning."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from git_kyb.index.meaning.hnsw import MIN_ENTRIES, open_graph
from git_kyb.index.meaning.matrix import matrix_of, members
from git_kyb.index.meaning.model import Model
from git_kyb.index.meaning.vectors import Vectors
from git_kyb.index.search import bm25
from git_kyb.index.search.bm25 import Part
from git_kyb.index.words.tokenizer import query_terms, query_words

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


def fuse(
    parts: Sequence[Part],
    vectors: Sequence[Vectors],
    model: Model,
    query: str,
    limit: int,
    more_terms: Sequence[str] = (),
) -> Fused:
    direction = model.embed_query(query)
    # Not scaled to the best match, which would make much of one stray word in common.
    words = [
        bm25.all_scores(weighed) / (weighed.full_score or 1.0)
        for weighed in bm25.weigh(parts, query, more_terms)
    ]
    weight = words_weight(query, model)
    exact = True
    found = []
    for part, own_vectors, scores in zip(parts, vectors, words, strict=True):
        embedded = own_vectors.embedded()
        docs = members(part.candidates & embedded)
        if limit <= _DEPTH // 2 and part.snapshot.is_present and len(docs) >= MIN_ENTRIES:
            matching = docs[scores[docs] > 0]
            by_words = list(bm25.top_of(matching, scores[matching], _DEPTH))
            proposed = worth_scoring(own_vectors, docs, len(part.corpus), direction, by_words)
            if proposed is not None:
                docs, exact = proposed, False
        cosines = matrix_of(own_vectors, len(direction)).cosines(own_vectors, docs, direction)
        waiting = members(part.candidates - embedded)
        found.append((docs, cosines, waiting[scores[waiting] > 0], scores))
    # An entry that still waits for its vector is taken to mean as much as its words suggest.
    best_cosine = max(cosines.max(initial=0.0) for _, cosines, _, _ in found) or 1.0
    best_words = max(scores.max(initial=0.0) for scores in words) or 1.0
    results, evidence = [], []
    for docs, cosines, waiting, scores in found:
        measured = len(docs)
        docs, cosines = (
            np.concatenate([docs, waiting]),
            np.concatenate([cosines, scores[waiting] / best_words * best_cosine]),
        )
        results.append(bm25.top_of(docs, weight * scores[docs] + (1 - weight) * cosines, limit))
        kept = np.flatnonzero(np.isin(docs, list(results[-1]))).tolist()
        evidence.append(
            {
                int(docs[at]): (float(scores[docs[at]]), float(cosines[at]) if at < measured else None)
                for at in kept
            }
        )
    return Fused(results, exact, evidence)


def words_weight(query: str, model: Model) -> float:
    """The share of words in the score: higher for a short query, or one with words the model does not
    know.
    """
    words = query_words(query)[:_WORDS_JUDGED]
    unknown = sum(not model.knows(word) for word in words) / (len(words) or 1)
    brevity = 1 / (len(query_terms(query)) or 1)
    return SENTENCE_WEIGHT + max(unknown, brevity) * (LOOK_UP_WEIGHT - SENTENCE_WEIGHT)


def worth_scoring(vectors: Vectors, docs: Any, total: int, direction: Any, by_words: Sequence[int]) -> Any:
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
    chosen[list(by_words)] = True
    return docs[chosen[docs]]
