"""How a collection is scored, and what a ranking of it gives."""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

Mode: TypeAlias = Literal["hybrid", "lexical", "partial"]


class Scoring(NamedTuple):
    """How one collection is scored. The defaults are those of entries."""

    # How many documents to give beyond the limit.
    spare: int = 0
    # A factor for each document's score.
    weight: Callable[[int], float] = lambda doc: 1.0
    least_words_weight: float = 0.0
    # Whether words count as a share of the best match's. Among few texts that makes much of a stray word.
    is_scaled_to_best: bool = False
    # The shares of the usual work that may go into missing vectors, and how few are all made.
    share_of_work: float = 1.0
    few: int = 100


class Ranked(NamedTuple):
    score: float
    part: int
    doc: int
    # How much of the query its words cover, and how near its meaning is if that is known.
    words: float
    cosine: float | None = None


class Ranking(NamedTuple):
    best: list[Ranked]
    mode: Mode
    exact: bool = True
    # How many candidates have no vector yet, and the share of the usual work that went into making some.
    waiting: int = 0
    work: float = 0.0
