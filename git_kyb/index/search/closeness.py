"""Telling a hit that is about the question from one that is merely the nearest there is."""

# Each row is enough: at least this share of the query's words, with at least this cosine.
_CLOSE = ((0.85, -1.0), (0.55, 0.35), (0.0, 0.45))
_CLOSE_BY_WORDS_ALONE = 0.5


def is_close(words: float, cosine: float | None) -> bool:
    """`words` is the hit's BM25 as a share of that of a text with each of the query's terms."""
    if cosine is None:
        return words >= _CLOSE_BY_WORDS_ALONE
    return any(words >= least_words and cosine >= least_cosine for least_words, least_cosine in _CLOSE)
