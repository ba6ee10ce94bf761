"""Finding the entries that say nearly the same as a given entry, without comparing it to them all."""

import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import accumulate, compress, islice, repeat, takewhile
from operator import rshift
from typing import TYPE_CHECKING, Any

from git_kyb.entry.kinds import KINDS
from git_kyb.entry.model import Entry
from git_kyb.entry.work import is_formality
from git_kyb.index.docset import DocSet
from git_kyb.index.progress import no_progress
from git_kyb.index.snapshot import Snapshot
from git_kyb.index.words.postings import COUNT_BITS, read_postings
from git_kyb.text.tokenizer import terms

if TYPE_CHECKING:
    from git_kyb.index.meaning.model import Model

# From these shares of common words, and cosines, two texts read as one statement.
ALIKE_IN_WORDS = 0.7
ALIKE_IN_MEANING = 0.8
# Missing the return of a wrong statement costs more than a needless hint does.
ALIKE_TO_RETRACTED = 0.7
_TERMS_TRIED = 60
_POSTINGS_READ = 5000
_COMPARED = 6
_EMBEDDED_AT_MOST = 200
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


def alike_in_words(snapshot: Snapshot, entry: Entry, docs: DocSet) -> dict[int, float]:
    """The documents worded like `entry`, each with its share of common words.

    Only those that hold its rarest words are compared, so the work does not grow with the store.
    """
    index, words = snapshot.index, words_of(entry)
    tried = sorted(words, key=lambda word: (-len(word), word))[:_TERMS_TRIED]
    query = "SELECT sum(length(data)) / 4, term FROM postings WHERE term IN (?) GROUP BY term"
    rarest = sorted(index.database.rows_for(query, tried))
    affordable = takewhile(lambda total: total <= _POSTINGS_READ, accumulate(size for size, _ in rarest))
    shared: Counter[int] = Counter()
    for (_, term), _ in zip(rarest, affordable, strict=False):
        shared.update(map(rshift, read_postings(index.database, term, index.size), repeat(COUNT_BITS)))
    others = snapshot.entries([*islice((doc for doc, _ in shared.most_common() if doc in docs), _COMPARED)])
    return {
        doc: share for doc, other in others if (share := overlap(words, words_of(other))) >= ALIKE_IN_WORDS
    }


def alike_in_meaning(
    snapshot: Snapshot, texts: Collection[str], docs: DocSet, least: float, model: "Model", seconds: float
) -> dict[int, float]:
    """The documents close to any of the texts, with cosines. Missing vectors are made for up to `seconds`."""
    import numpy as np

    from git_kyb.index.meaning.matrix import matrix_of, members
    from git_kyb.index.meaning.vectors import Vectors
    from git_kyb.index.search.fusion import worth_scoring

    if not docs:
        return {}
    directions = [model.embed_text(text[:1000])[0] for text in texts]
    with closing(Vectors(snapshot.index, model.identity)) as vectors:
        deadline = time.monotonic() + seconds
        newest = DocSet.of(list(docs - vectors.embedded())[-_EMBEDDED_AT_MOST:], snapshot.index.size)
        vectors.embed(model, newest, no_progress, lambda: time.monotonic() < deadline)
        embedded, matrix = members(docs & vectors.embedded()), matrix_of(vectors, model.dimensions)
        total, none = len(snapshot.docs), embedded[:0]
        proposed = [worth_scoring(vectors, embedded, total, one, none) for one in directions]
        if all(some is not None for some in proposed):
            embedded = np.unique(np.concatenate(proposed))
        cosines = np.max([matrix.cosines(vectors, embedded, one) for one in directions], axis=0)
    close = cosines >= least
    return dict(zip(embedded[close].tolist(), cosines[close].tolist(), strict=True))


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
