"""Ranking the documents of some indexes against a query, by words and, with a model, by meaning."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from git_kyb.index.search import bm25
from git_kyb.index.search.scoring import Ranked, Ranking, Scoring
from git_kyb.index.searchable import Searched

if TYPE_CHECKING:
    from git_kyb.index.meaning.model import Model


def rank(
    parts: Sequence[Searched],
    query: str,
    limit: int,
    model: "Model | None" = None,
    scoring: Scoring = Scoring(),  # noqa: B008 (it cannot be changed)
    more_terms: Sequence[str] = (),
) -> Ranking:
    """The best `limit` of each part with any that tie, best first. Ties break by name, never by number."""
    weighed = bm25.weigh(parts, query, more_terms)
    if model:
        from git_kyb.index.search.fusion import fuse

        ranking = fuse(parts, weighed, model, query, limit, scoring)
    else:
        scores = [bm25.best_scores(own, limit + scoring.spare).items() for own in weighed]
        full = weighed[0].full_score or 1.0
        best = [
            Ranked(score / (full if scoring.is_scaled_to_best else 1), number, doc, score / full)
            for number, own in enumerate(scores)
            for doc, score in own
        ]
        ranking = Ranking(best, "lexical")
    best = [one._replace(score=one.score * scoring.weight(one.doc)) for one in ranking.best]
    names = [part.names([one.doc for one in best if one.part == at]) for at, part in enumerate(parts)]
    return ranking._replace(best=sorted(best, key=lambda one: (-one.score, names[one.part][one.doc])))
