"""Search: from a query and some snapshots to the best documents, in order."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from typing import Literal, NamedTuple, TypeAlias

from git_kyb.index.meaning.model_files import ModelChoice, ModelUnavailable
from git_kyb.index.search import bm25
from git_kyb.index.search.bm25 import Part
from git_kyb.index.snapshot import Version

Mode: TypeAlias = Literal["hybrid", "lexical", "partial"]


class Ranked(NamedTuple):
    score: float
    part: int
    doc: int
    # How much of the query its words cover, and how near its meaning is if that is known.
    words: float
    cosine: float | None
    version: Version


class Ranking(NamedTuple):
    best: list[Ranked]
    mode: Mode
    exact: bool = True
    # How many candidates have no vector yet.
    waiting: int = 0
    why_lexical: str | None = None
    # The effort that went into making vectors.
    effort: int = 0


def rank(
    parts: Sequence[Part],
    query: str,
    limit: int,
    choice: ModelChoice | None,
    spare: int = 0,
    more_terms: Sequence[str] = (),
) -> Ranking:
    """Rank by words, and by meaning if there is a model. Gives the best `limit`, and `spare` more."""
    why_lexical = None
    if choice:
        try:
            if not any(part.candidates for part in parts):
                choice.files()
                return Ranking([], "hybrid")
            return _by_words_and_meaning(parts, query, limit, choice, spare, more_terms)
        except ModelUnavailable as error:
            why_lexical = str(error)
    weighed = bm25.weigh(parts, query, more_terms)
    scores = [bm25.best_scores(own, limit + spare) for own in weighed]
    evidence = [{doc: (score / weighed[0].full_score, None) for doc, score in own.items()} for own in scores]
    return Ranking(_in_order(parts, scores, evidence, limit + spare), "lexical", why_lexical=why_lexical)


def _by_words_and_meaning(
    parts: Sequence[Part], query: str, limit: int, choice: ModelChoice, spare: int, more_terms: Sequence[str]
) -> Ranking:
    if "numpy" not in sys.modules:
        # Raises if the model is missing, which should not cost the imports below.
        choice.files()
    from git_kyb.index.meaning.model import load_model
    from git_kyb.index.meaning.vectors import Vectors
    from git_kyb.index.search.fusion import fuse

    model = load_model(choice)
    with ExitStack() as stack:
        vectors = [
            stack.enter_context(closing(Vectors(part.snapshot.index, model.identity))) for part in parts
        ]
        fused = fuse(parts, vectors, model, query, limit, more_terms, spare)
    best = _in_order(parts, fused.scores, fused.evidence, limit + spare)
    mode: Mode = "partial" if fused.waiting else "hybrid"
    return Ranking(best, mode, fused.exact, fused.waiting, effort=fused.effort)


def _in_order(
    parts: Sequence[Part],
    scores: Sequence[dict[int, float]],
    evidence: Sequence[Mapping[int, tuple[float, float | None]]],
    limit: int,
) -> list[Ranked]:
    """The best `limit` documents by score. Ties break by key, and then the later version comes first."""
    # Never by document number, which depends on the order in which commits were taken in.
    rows = [
        (-own[doc], version.key, number, -version.time, -version.depth, version.id, doc, version)
        for number, own in enumerate(scores)
        for doc, version in parts[number].snapshot.versions(list(own)).items()
    ]
    return [
        Ranked(-score, number, doc, *evidence[number][doc], version)
        for score, _, number, *_, doc, version in sorted(rows)[:limit]
    ]
