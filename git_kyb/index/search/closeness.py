"""Telling a hit that is about the question from one that is merely the nearest there is."""

# man/sources.md says how often these mark real questions as weak.
LEAST_WORDS = 0.55
LEAST_COSINE = 0.45


def is_close(words: float, cosine: float | None) -> bool:
    """`words` is the hit's BM25 as a share of that of a text with each of the query's terms."""
    return words >= LEAST_WORDS or (cosine is not None and cosine >= LEAST_COSINE)
