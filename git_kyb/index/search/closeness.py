"""Telling a hit that is about the question from one that is merely the nearest there is."""

import math

# Shares of the query's words: nearly all, over half, and what is enough where there is no model.
_NEARLY_ALL, _MOST, _ENOUGH_ALONE = 0.85, 0.55, 0.5
# The more texts there are, the nearer the nearest of them is by chance.
_LEAST_COSINE, _MORE_FOR_TEN_TIMES_THE_TEXTS = 0.27, 0.045
_LESS_WITH_MOST_WORDS = 0.08


def is_close(words: float, cosine: float | None, among: int) -> bool:
    """`words` is the hit's BM25 as a share of that of a text with each of the query's terms.

    `among` is the number of texts that were searched.
    """
    if cosine is None:
        return words >= _ENOUGH_ALONE
    least = _LEAST_COSINE + _MORE_FOR_TEN_TIMES_THE_TEXTS * math.log10(max(among, 1))
    return words >= _NEARLY_ALL or cosine >= least - _LESS_WITH_MOST_WORDS * (words >= _MOST)
