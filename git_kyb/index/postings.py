"""For each term, the documents that hold it: packed numbers, `document << 8 | count`."""

import zlib
from array import array
from collections import defaultdict
from collections.abc import Mapping

from git_kyb.index.database import Database, IndexDamaged

SCHEMA = """
CREATE TABLE postings (term TEXT, block INTEGER, checksum INTEGER, data BLOB);
CREATE UNIQUE INDEX postings_by_term ON postings (term, block);
"""
COUNT_BITS = 8
MAX_COUNT = 2**COUNT_BITS - 1
# New documents join the block of their own range, so a write never copies a long list.
_DOCS_A_BLOCK = 1024
_MOST_PENDING = 4_000_000


class PostingsWriter:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._pending: dict[str, array[int]] = defaultdict(lambda: array("I"))
        self._count = 0
        self._block = 0

    def add(self, doc: int, counts: Mapping[str, int]) -> None:
        pending, shifted = self._pending, doc << COUNT_BITS
        if not pending:
            self._block = doc // _DOCS_A_BLOCK
        for term, count in counts.items():
            pending[term].append(shifted | (count if count < MAX_COUNT else MAX_COUNT))
        self._count += len(counts)
        if self._count >= _MOST_PENDING:
            self.save()

    def save(self) -> None:
        self._database.execute_many(
            "INSERT INTO postings VALUES (?, ?, ?, ?) ON CONFLICT (term, block) DO UPDATE"
            " SET data = CAST(data || excluded.data AS BLOB), checksum = crc32(excluded.data, checksum)",
            (
                (term, self._block, zlib.crc32(new), new.tobytes())
                for term, new in sorted(self._pending.items())
            ),
        )
        self._pending.clear()
        self._count = 0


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
