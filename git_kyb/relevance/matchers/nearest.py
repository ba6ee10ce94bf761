"""The entries and the sources that are nearest to a query, however near that is."""

from collections.abc import Callable, Iterator

from git_kyb.entry.work import DAY
from git_kyb.index.search.bm25 import Part
from git_kyb.index.search.prefix_terms import completions
from git_kyb.index.search.ranking import rank
from git_kyb.index.search.scoring import Ranked, Ranking, Scoring
from git_kyb.index.searchable import Searched
from git_kyb.relevance.evidence import Evidence
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.question import Question
from git_kyb.sources.table import COMMIT, SOURCE_OF_KIND, THREADS
from git_kyb.text.reasons import asks_why

# The settled entries that rise above a pending one may lie just beyond the limit.
MOST_THAT_RISE = 5
# Age and repeats reorder the sources, so many more are scored than shown.
_SPARE_SOURCES = 300
# All the posts of a long thread may be among the best, and they are one result.
_SPARE_POSTS = 700
# In a large history a search leaves all but this few missing vectors to the background, since one text
# more is seldom the answer.
_NEXT_TO_NONE, _SMALL = 3, 1000
# The share of a search's work that the sources get even where the entries have taken all of it.
_LEAST_SHARE_OF_WORK = 0.4
# A very old commit loses this share of its score, half of it within _HALF_AGE. The code has moved on.
_AGE_WEIGHT, _HALF_AGE = 0.2, 2 * 365 * DAY
# A reason ages more slowly.
_AGE_WEIGHT_OF_A_REASON = 0.05
# Messages name identifiers and files far more often than entries do, so words count for more.
_LEAST_WORDS_WEIGHT = 0.3


def nearest(question: Question, known: Knowledge) -> Iterator[Evidence]:
    """Best first within each collection. A document is read only when it is taken."""
    for parts in known.collections():
        are_entries = isinstance(parts[0], Part)
        if not any(part.candidates for part in parts):
            known.rankings[are_entries] = Ranking([], "hybrid" if known.has_model else "lexical")
            continue
        more_terms = completions(parts, question.text) if question.is_unfinished else []
        known.more_terms += more_terms
        scoring = (
            Scoring(MOST_THAT_RISE)
            if are_entries
            else _of_sources(known, len(parts[0].corpus), question.text)
        )
        ranking = rank(parts, question.text, question.limit, known.model, scoring, more_terms)
        known.rankings[are_entries] = ranking
        for one in ranking.best:
            subject = known.subject(parts[one.part], one.doc)
            yield Evidence(subject, "nearest", one.score, words=one.words, cosine=one.cosine)


def sources_by_words(known: Knowledge, part: Searched, query: str, limit: int) -> list[Ranked]:
    """For the matchers that only need candidates."""
    return rank([part], query, limit, None, _of_sources(known, len(part.corpus), "")).best[:limit]


def _of_sources(known: Knowledge, size: int, query: str) -> Scoring:
    spent = known.rankings[True].work if True in known.rankings else 0
    scoring = Scoring(
        spare=_SPARE_SOURCES + _SPARE_POSTS * bool(THREADS in known.sources and known.memory.sources.threads),
        weight=_weight(known, is_why=asks_why(query)),
        least_words_weight=_LEAST_WORDS_WEIGHT,
        is_scaled_to_best=True,
        share_of_work=max(1 - spent, _LEAST_SHARE_OF_WORK),
    )
    return scoring if size <= _SMALL else scoring._replace(few=_NEXT_TO_NONE)


def _weight(known: Knowledge, *, is_why: bool) -> Callable[[int], float]:
    """Age counts from the tip's time, so that a past answer stays as it was."""
    index = known.memory.sources
    kinds, times = index.kinds, index.times
    now = max((times[doc] for doc in index.numbers_of([index.tip or ""]).values()), default=0)

    def weight(doc: int) -> float:
        # A text without a date, such as a section, is kept up to date.
        age = max(0, now - times[doc]) if times[doc] or kinds[doc] == COMMIT else _HALF_AGE
        if is_why:
            return index.tellings[doc] / 100 * (1 - _AGE_WEIGHT_OF_A_REASON * age / (age + _HALF_AGE))
        return SOURCE_OF_KIND[kinds[doc]].weight * (1 - _AGE_WEIGHT * age / (age + _HALF_AGE))

    return weight
