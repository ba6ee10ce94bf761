"""BM25 over several snapshots as one corpus, with that corpus's own statistics."""

import math
import sys
from array import array
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple

from git_kyb.index.columns import Column
from git_kyb.index.docset import DocSet
from git_kyb.index.searchable import Searchable, Searched
from git_kyb.index.snapshot import Snapshot
from git_kyb.index.words.postings import COUNT_BITS, MAX_COUNT, read_postings
from git_kyb.text.tokenizer import identifier_parts, query_terms

# Below the usual 1.2, so that holding one more of the query's words outweighs repeating one.
K1 = 0.9
B = 0.75
# What the parts of an identifier count for, where some entry holds it whole.
PART_WEIGHT = 0.25
# Below this many postings, plain Python is done before numpy would have been imported.
_WORTH_IMPORTING_NUMPY = 250_000


class Part(NamedTuple):
    """One store's share of a search."""

    snapshot: Snapshot
    corpus: DocSet  # what the statistics count
    candidates: DocSet  # what may be a hit

    @property
    def searchable(self) -> Searchable:
        return self.snapshot.index

    @property
    def is_present(self) -> bool:
        return self.snapshot.is_present

    def names(self, docs: Sequence[int]) -> dict[int, str]:
        return self.snapshot.names(docs)

    def newest_first(self, docs: DocSet) -> Iterator[int]:
        return (doc for _, doc in self.snapshot.newest_first(docs))


class Weighed(NamedTuple):
    """A query's terms in one part, ready to be summed."""

    terms: list[tuple[float, "array[int]"]]  # each term's rarity and postings
    lengths: "array[int]"
    mean_length: float
    candidates: DocSet

    @property
    def full_score(self) -> float:
        """The score of an entry of average length that holds each term once. It is the same in every part."""
        return sum(rarity for rarity, _ in self.terms)


def weigh(
    parts: Sequence[Searched], query: str, more_terms: Sequence[str] = (), least_size: int = 0
) -> list[Weighed]:
    """Rarity is reckoned among at least `least_size` documents."""
    terms = list(dict.fromkeys([*query_terms(query), *more_terms]))
    indexes = [part.searchable for part in parts]
    lengths = [Column(index.database, "length", "I").read(index.size) for index in indexes]
    postings = [[read_postings(index.database, term, index.size) for term in terms] for index in indexes]
    with_numpy = _suits_numpy([found for lists in postings for found in lists])
    count_in, total_in = (_count_with_numpy, _total_with_numpy) if with_numpy else (_count, _total)
    size = sum(len(part.corpus) for part in parts)
    total_length = sum(total_in(own, part.corpus) for own, part in zip(lengths, parts, strict=True))
    holders = {
        term: sum(count_in(own[position], part.corpus) for own, part in zip(postings, parts, strict=True))
        for position, term in enumerate(terms)
    }
    lesser = {
        term for whole, within in identifier_parts(query).items() if holders.get(whole) for term in within
    }
    rarities = [
        math.log(1 + (max(size, least_size) - count + 0.5) / (count + 0.5))
        * (PART_WEIGHT if term in lesser else 1)
        for term, count in holders.items()
    ]
    mean_length = total_length / size if total_length else 1.0
    return [
        Weighed(list(zip(rarities, own_postings, strict=True)), own_lengths, mean_length, part.candidates)
        for own_postings, own_lengths, part in zip(postings, lengths, parts, strict=True)
    ]


def best_scores(weighed: Weighed, limit: int) -> dict[int, float]:
    """The scores of the best `limit` candidates, and of any that tie with the last."""
    if _suits_numpy([postings for _, postings in weighed.terms]):
        scores = all_scores(weighed)
        docs = best_of(scores, limit)
        return dict(zip(docs.tolist(), scores[docs].tolist(), strict=True))
    totals: dict[int, float] = {}
    allowed, lengths = weighed.candidates.mask, weighed.lengths
    for rarity, postings in weighed.terms:
        for posting in postings:
            if allowed[doc := posting >> COUNT_BITS]:
                gain = _term_score(rarity, posting & MAX_COUNT, lengths[doc], weighed.mean_length)
                totals[doc] = totals.get(doc, 0.0) + gain
    least = min(sorted(totals.values(), reverse=True)[:limit], default=0.0)
    return {doc: score for doc, score in totals.items() if score >= least}


def all_scores(weighed: Weighed) -> Any:
    """An array with every document's score; 0 for those that are no candidates."""
    import numpy as np

    lengths = np.asarray(weighed.lengths)
    scores = np.zeros(len(lengths))
    for rarity, postings in weighed.terms:
        packed = np.asarray(postings)
        docs = (packed >> COUNT_BITS).astype(np.intp)
        scores[docs] += _term_score(rarity, packed & MAX_COUNT, lengths.take(docs), weighed.mean_length)
    if 0 in weighed.candidates.mask:
        scores *= np.frombuffer(weighed.candidates.mask, np.uint8)
    return scores


def best_of(scores: Any, limit: int) -> Any:
    """From `all_scores`, the best `limit` documents that match at all, and any that tie with the last."""
    import numpy as np

    docs = np.flatnonzero(scores > 0)
    if len(docs) <= limit:
        return docs
    matching = scores[docs]
    return docs[matching >= np.partition(matching, -limit)[-limit]]


def top_of(docs: Any, scores: Any, limit: int) -> dict[int, float]:
    """The scores of the best `limit` documents and of any that tie with the last, from parallel arrays."""
    import numpy as np

    if len(docs) > limit:
        kept = scores >= np.partition(scores, -limit)[-limit]
        docs, scores = docs[kept], scores[kept]
    return dict(zip(docs.tolist(), scores.tolist(), strict=True))


def _term_score(rarity: float, count: Any, length: Any, mean_length: float) -> Any:
    """One term's BM25 score, for numbers and arrays alike, so that both ways agree to the last bit."""
    return rarity * count * (K1 + 1) / (count + K1 * (1 - B + B * length / mean_length))


def _suits_numpy(postings: Sequence["array[int]"]) -> bool:
    return "numpy" in sys.modules or sum(map(len, postings)) > _WORTH_IMPORTING_NUMPY


def _count(postings: "array[int]", docs: DocSet) -> int:
    mask = docs.mask
    return sum([mask[posting >> COUNT_BITS] for posting in postings])


def _count_with_numpy(postings: "array[int]", docs: DocSet) -> int:
    import numpy as np

    return int(np.count_nonzero(np.frombuffer(docs.mask, np.uint8).take(np.asarray(postings) >> COUNT_BITS)))


def _total(lengths: "array[int]", docs: DocSet) -> int:
    return sum(compress(lengths, docs.mask))


def _total_with_numpy(lengths: "array[int]", docs: DocSet) -> int:
    import numpy as np

    return int(np.asarray(lengths).sum(dtype=np.int64, where=np.frombuffer(docs.mask, np.bool_)))
