"""The entries that are most like a given one, found without comparing it to them all."""

import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import lru_cache
from itertools import compress
from typing import TYPE_CHECKING, Any

from git_kyb.entry.kinds import KINDS
from git_kyb.entry.model import Entry
from git_kyb.entry.work import is_formality
from git_kyb.index.docset import DocSet
from git_kyb.index.progress import no_progress
from git_kyb.index.search.ranking import rank
from git_kyb.index.searchable import Searched
from git_kyb.index.searched_text import meaning_text
from git_kyb.index.snapshot import Snapshot
from git_kyb.relevance.evidence import Evidence
from git_kyb.relevance.knowledge import Knowledge
from git_kyb.relevance.question import Question
from git_kyb.text.tokenizer import query_terms, terms

if TYPE_CHECKING:
    from git_kyb.index.meaning.model import Model

# From these shares of common words, and cosines, two texts read as one statement.
ALIKE_IN_WORDS = 0.7
ALIKE_IN_MEANING = 0.8
_CHARACTERS_READ = 300
_COMPARED = 6
_ROWS_AT_ONCE = 256
_LONGEST_TEXT = 20_000
# A word that more entries than this share does not tell that two of them are alike.
_COMMON = 50


def words_of(entry: Entry) -> frozenset[str]:
    """The terms of an entry, without the lines of its kind's template, which any such entry may have."""
    if is_formality(entry):
        return frozenset()
    given = KINDS[entry.kind].template.split("\n") if entry.kind in KINDS else ()
    lines = (line for line in entry.body[:_LONGEST_TEXT].split("\n") if line not in given)
    return frozenset(terms(" ".join([entry.title, *lines])))


def overlap(first: frozenset[str], second: frozenset[str]) -> float:
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def alike(question: Question, known: Knowledge) -> Iterator[Evidence]:
    """The few nearest by words, and by meaning. `words` is the share of all words that the two have in
    common, and the strength that share of their titles or openings. The question's text is compared too.
    """
    entry = question.entry
    assert entry
    texts = {meaning_text(entry), question.text} - {""}
    for part in (part for part in known.parts.values() if part.candidates):
        docs = [one.doc for one in rank([part], opening_of(entry), _COMPARED).best[:_COMPARED]]
        cosines = _cosines(known, part, texts, known.model) if known.model else {}
        for doc in dict.fromkeys([*docs, *sorted(cosines, key=cosines.__getitem__)[-_COMPARED:]]):
            evidence = Evidence(known.subject(part, doc), "alike", cosine=cosines.get(doc))
            other = known.found(evidence).entry
            starts = ((entry.title, other.title), (opening_of(entry), opening_of(other)))
            share = max(overlap(terms_in(ours), terms_in(theirs)) for ours, theirs in starts)
            yield evidence._replace(strength=share, words=overlap(words_of(entry), words_of(other)))


def opening_of(entry: Entry) -> str:
    """The title and the first prose. Headings mostly come from the kind's template."""
    lines = (line for line in entry.body[:_CHARACTERS_READ].splitlines() if not line.startswith("#"))
    return " ".join([entry.title, *lines])


@lru_cache(64)
def terms_in(text: str) -> frozenset[str]:
    return frozenset(query_terms(text))


def _cosines(known: Knowledge, part: Searched, texts: Collection[str], model: "Model") -> dict[int, float]:
    """The greatest cosines with any of the texts."""
    from git_kyb.index.meaning.vectors import Vectors
    from git_kyb.index.search.bm25 import top_of
    from git_kyb.index.search.fusion import cosines_of

    embedded, best = known.embedded(part), dict[int, float]()
    with closing(Vectors(part.searchable, model.identity)) as vectors:
        for text in texts:
            found = top_of(*cosines_of(part, vectors, embedded, model.embed_text(text[:1000])[0]), _COMPARED)
            best |= {doc: max(cosine, best.get(doc, cosine)) for doc, cosine in found.items()}
    return best


def leading_vectors(snapshot: Snapshot, docs: DocSet, model: "Model", deadline: float) -> dict[int, bytes]:
    """The first chunk's vector of each document that has one, or can get one before the deadline."""
    from git_kyb.index.meaning.vectors import Vectors

    size = model.dimensions
    with closing(Vectors(snapshot.index, model.identity)) as vectors:
        vectors.embed(model, docs, no_progress, lambda: time.monotonic() < deadline)
        embedded = list(docs & vectors.embedded())
        return {doc: packed[:size] for doc, packed in zip(embedded, vectors.read(embedded), strict=True)}


def near_any(own: Mapping[int, bytes], others: Sequence[bytes]) -> set[int]:
    """The keys of `own` whose vector means nearly the same as one of `others`."""
    if not (own and others):
        return set()
    import numpy as np

    def directions(vectors: Collection[bytes]) -> Any:
        rows = np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), -1).astype(np.float32)
        return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1)

    ours, theirs = directions(own.values()), directions(others).T
    blocks = (ours[start : start + _ROWS_AT_ONCE] for start in range(0, len(ours), _ROWS_AT_ONCE))
    nearest = np.concatenate([(block @ theirs).max(axis=1) for block in blocks])
    return set(compress(own, nearest >= ALIKE_IN_MEANING))


def alike_pairs(entries: Iterable[Entry]) -> Iterator[tuple[int, int, float]]:
    """Each pair of entries worded alike, as two positions and their share of common words.

    Only entries that share one of their rarest words are compared: sets that overlap enough must.
    """
    words = [words_of(entry) for entry in entries]
    counts = Counter(word for own in words for word in own)
    holders: dict[str, list[int]] = {}
    for number, own in enumerate(words):
        rarest = _rarest(own, counts)
        earlier = Counter(other for word in rarest for other in holders.get(word, ()))
        for other, _ in earlier.most_common(_COMPARED):
            if (share := overlap(own, words[other])) >= ALIKE_IN_WORDS:
                yield other, number, share
        for word in rarest:
            holders.setdefault(word, []).append(number)


def _rarest(words: Collection[str], counts: Counter[str]) -> Sequence[str]:
    ordered = sorted(words, key=lambda word: (counts[word], word))[: len(words) // 2 + 1]
    return [word for word in ordered if 1 < counts[word] <= _COMMON]
