"""Which sources are embedded ahead of any search. The rest are embedded when a search meets their words."""

from collections.abc import Iterable

from git_kyb.index.columns import Column
from git_kyb.index.docset import DocSet
from git_kyb.sources.source_index import SourceIndex
from git_kyb.sources.table import THREAD

# In words, which take about a minute of one core. Threads were asked for, and have an allowance of their own.
WORDS, _WORDS_OF_THREADS = 750_000, 2_000_000
# Each text costs this much beside its words, and the model reads no more than so many.
_WORDS_TO_START, _MOST_WORDS = 4, 300
# A text without a date counts as this old, and none counts as newer.
_LEAST_AGE = 2 * 365 * 86400
# What is sure to say why counts as a third as old as what says nothing.
_POWER_OF_TELLING = 3.5


def worth_a_vector(index: SourceIndex, docs: DocSet) -> list[int]:
    """The most telling and the newest first. In a small project that is all of them."""
    lengths, times = Column(index.database, "length", "I").read(index.size), index.times
    now = max((times[doc] for doc in docs), default=0)
    factors: list[float] = [(max(telling, 1) / 100) ** -_POWER_OF_TELLING for telling in range(256)]

    def within(words: int, some: Iterable[int]) -> list[int]:
        def age(doc: int) -> float:
            return (_LEAST_AGE + (now - times[doc] if times[doc] else _LEAST_AGE)) * factors[
                index.tellings[doc]
            ]

        ordered = sorted(some, key=age)
        return [
            doc for doc in ordered if (words := words - min(lengths[doc], _MOST_WORDS) - _WORDS_TO_START) >= 0
        ]

    posts = docs & DocSet.where(index.kinds, [THREAD])
    return [*within(WORDS, docs - posts), *within(_WORDS_OF_THREADS, posts)]
