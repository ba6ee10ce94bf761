"""For each term, the documents that hold it: packed numbers, `document << 8 | count`."""

import zlib
from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Mapping
from functools import partial
from itertools import chain

from git_kyb.index.database import Database, IndexDamaged

SCHEMA = """
CREATE TABLE postings (term TEXT, block INTEGER, checksum INTEGER, data BLOB);
CREATE UNIQUE INDEX postings_by_term ON postings (term, block);
"""
COUNT_BITS = 8
MAX_COUNT = 2**COUNT_BITS - 1
# New documents join the block of their own range, so a write never copies a long list.
_DOCS_A_BLOCK = 1024
_ROWS_A_STATEMENT = 100
_MOST_PENDING_BYTES = 16_000_000


class PostingsBatch:
    """The postings of some documents, which are added in the order of their numbers."""

    def __init__(self) -> None:
        self._postings: dict[str, list[int]] = defaultdict(list)

    def add(self, doc: int, counts: Counter[str]) -> int:
        """Add the terms of a document, and return its length."""
        is_small = max(counts.values(), default=0) <= MAX_COUNT
        capped = counts.values() if is_small else [min(count, MAX_COUNT) for count in counts.values()]
        # The loop over every term of every document, which this way runs in C.
        packed = map((doc << COUNT_BITS).__or__, capped)
        deque(map(list.append, map(self._postings.__getitem__, counts), packed), 0)
        return counts.total()

    def packed(self) -> dict[str, bytes]:
        arrays = map(partial(array, "I"), self._postings.values())
        return dict(zip(self._postings, map(array.tobytes, arrays), strict=True))


class PostingsWriter:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._pending: dict[str, bytearray] = defaultdict(bytearray)
        self._size = 0
        self._block = 0

    def add(self, first_doc: int, postings: Mapping[str, bytes]) -> None:
        """Append postings. Their documents must come after all that were added before."""
        pending = self._pending
        if not pending:
            self._block = first_doc // _DOCS_A_BLOCK
        for term, packed in postings.items():
            pending[term] += packed
        self._size += sum(map(len, postings.values()))
        if self._size >= _MOST_PENDING_BYTES:
            self.save()

    def save(self) -> None:
        pending = self._pending
        terms = sorted(pending)
        # Many rows a statement, since running one costs more than a row does.
        for start in range(0, len(terms), _ROWS_A_STATEMENT):
            some = terms[start : start + _ROWS_A_STATEMENT]
            data = list(map(pending.__getitem__, some))
            self._database.execute(
                f"INSERT INTO postings VALUES {', '.join([f'(?, {self._block:d}, ?, ?)'] * len(some))}"
                " ON CONFLICT (term, block) DO UPDATE"
                " SET data = CAST(data || excluded.data AS BLOB), checksum = crc32(excluded.data, checksum)",
                *chain.from_iterable(zip(some, map(zlib.crc32, data), data, strict=True)),
            )
        pending.clear()
        self._size = 0


def read_postings(database: Database, term: str, size: int) -> "array[int]":
    postings = array("I")
    query = "SELECT checksum, data FROM postings WHERE term = ? ORDER BY block"
    for checksum, data in database.execute(query, term):
        if not isinstance(data, bytes) or zlib.crc32(data) != checksum:
            raise IndexDamaged("a list of postings is garbled")
        postings.frombytes(data)
    if postings and postings[-1] >> COUNT_BITS >= size:
        raise IndexDamaged("a list of postings names an unknown document")
    return postings
