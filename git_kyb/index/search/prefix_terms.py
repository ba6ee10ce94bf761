"""The terms that a half-typed word may stand for."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from git_kyb.index.searchable import Searched
from git_kyb.index.words.postings import COUNT_BITS, read_postings
from git_kyb.text.tokenizer import query_terms

_LAST_WORD = re.compile(r"\w{2,}\Z")
_MOST = 5
_SHORTEST_STEM = 4


def completions(parts: Sequence[Searched], query: str) -> list[str]:
    """The terms that may complete the query's last word; empty if that word is known as it is.

    Only terms in the searched corpus count, so that later writes cannot change an answer about the past.
    """
    found = _LAST_WORD.search(query[-100:])
    word = found[0].lower() if found else ""
    typed = query_terms(word)
    if not typed or _held(parts, typed[:1]):
        return []
    longer = {
        term
        for part in parts
        for start in {typed[0], word}
        for term in part.searchable.database.column(
            "SELECT DISTINCT term FROM postings WHERE term >= ? AND term < ?", start, f"{start}\U0010ffff"
        )
    }
    # The index holds stems, so `certifica` has gone past `certif`.
    shorter = (typed[0][:end] for end in range(len(typed[0]) - 1, _SHORTEST_STEM - 1, -1))
    return _held(parts, sorted(longer, key=lambda term: (len(term), term))) + _held(parts, shorter)[:1]


def _held(parts: Sequence[Searched], terms: Iterable[str]) -> list[str]:
    def holds(part: Searched, term: str) -> bool:
        index, mask = part.searchable, part.corpus.mask
        return any(mask[posting >> COUNT_BITS] for posting in read_postings(index.database, term, index.size))

    return list(islice((term for term in terms if any(holds(part, term) for part in parts)), _MOST))
