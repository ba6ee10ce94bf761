"""One document for each distinct content that a key has had."""

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from git_kyb.entry.model import Entry
from git_kyb.index.columns import Column
from git_kyb.index.database import Database, unsealed
from git_kyb.index.words.postings import PostingsWriter

if TYPE_CHECKING:
    from git_kyb.index.extraction import Extract

SCHEMA = """
CREATE TABLE docs (
    doc INTEGER PRIMARY KEY, key TEXT, blob TEXT, text_hash TEXT,
    valid_from INTEGER, valid_until INTEGER, problem TEXT, content BLOB
);
CREATE INDEX docs_with_validity ON docs (valid_from, valid_until)
    WHERE valid_from IS NOT NULL OR valid_until IS NOT NULL;
CREATE TABLE facets (name TEXT, value TEXT, doc INTEGER, PRIMARY KEY (name, value, doc)) WITHOUT ROWID;
"""


class DocumentWriter:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._postings = PostingsWriter(database)
        self._lengths = Column(database, "length", "I")
        self._standings = Column(database, "standing")

    def add(self, extracted: "Extract") -> None:
        self._database.execute_many("INSERT INTO docs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", extracted.rows)
        self._database.execute_many("INSERT INTO facets VALUES (?, ?, ?)", extracted.facets)
        self._postings.add(extracted.measures[0][0], extracted.postings)
        for doc, length, standing in extracted.measures:
            self._lengths.set(doc, length)
            self._standings.set(doc, standing)

    def save(self) -> None:
        self._postings.save()
        self._lengths.save()
        self._standings.save()


def read_entries(database: Database, docs: Sequence[int]) -> Iterator[tuple[int, Entry]]:
    """Each of these documents with its entry, leaving out files that could not be parsed."""
    query = "SELECT doc, key, content FROM docs WHERE doc IN (?) AND problem IS NULL"
    for doc, key, stored in database.rows_for(query, docs):
        fields, _, body = unsealed(stored, "an entry").decode().partition("\n")
        yield doc, Entry(key, json.loads(fields), body)
