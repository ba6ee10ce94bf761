"""One document for each distinct content that a key has had."""

import json
from collections.abc import Iterator, Sequence

from git_kyb.entry import file
from git_kyb.entry.fields import STANDINGS
from git_kyb.entry.keys import digest
from git_kyb.entry.model import Entry
from git_kyb.entry.validation import validity
from git_kyb.errors import KybError
from git_kyb.index.columns import Column
from git_kyb.index.database import Database, sealed, unsealed
from git_kyb.index.facets import facets_of
from git_kyb.index.postings import PostingsWriter

SCHEMA = """
CREATE TABLE docs (
    doc INTEGER PRIMARY KEY, key TEXT, blob TEXT, text_hash TEXT,
    valid_from INTEGER, valid_until INTEGER, problem TEXT, content BLOB
);
CREATE INDEX docs_with_validity ON docs (valid_from, valid_until)
    WHERE valid_from IS NOT NULL OR valid_until IS NOT NULL;
CREATE TABLE facets (name TEXT, value TEXT, doc INTEGER, PRIMARY KEY (name, value, doc)) WITHOUT ROWID;
"""
# In the `standing` column. 0 marks a file that cannot be read.
BROKEN = 0
STANDING_CODES = {name: code for code, name in enumerate(STANDINGS, 1)}


class DocumentWriter:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._postings = PostingsWriter(database)
        self._lengths = Column(database, "length", "I")
        self._standings = Column(database, "standing")

    def add(self, documents: Sequence[tuple[int, str, str, bytes]]) -> None:
        """Index files, each given as (document, key, blob, content)."""
        from git_kyb.index import document

        rows: list[tuple[object, ...]] = []
        facets: list[tuple[str, str, int]] = []
        for doc, key, blob, content in documents:
            try:
                entry = file.parse(key, content)
            except KybError as error:
                rows.append((doc, key, blob, None, None, None, error.message, None))
                continue
            counts = document.term_counts(entry)
            self._postings.add(doc, counts)
            self._lengths.set(doc, counts.total())
            self._standings.set(doc, STANDING_CODES[entry.standing])
            facets += ((name, value, doc) for name, value in facets_of(entry))
            text_hash = digest(document.meaning_text(entry), 32)
            stored = sealed(f"{json.dumps(entry.fields)}\n{entry.body}".encode())
            rows.append((doc, key, blob, text_hash, *validity(entry), None, stored))
        self._database.execute_many("INSERT INTO docs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._database.execute_many("INSERT INTO facets VALUES (?, ?, ?)", sorted(facets))

    def save(self) -> None:
        self._postings.save()
        self._lengths.save()
        self._standings.save()


def read_entries(database: Database, docs: Sequence[int]) -> Iterator[tuple[int, Entry]]:
    """The entries of those documents that could be read."""
    query = "SELECT doc, key, content FROM docs WHERE doc IN (?) AND problem IS NULL"
    for doc, key, stored in database.rows_for(query, docs):
        fields, _, body = unsealed(stored, "an entry").decode().partition("\n")
        yield doc, Entry(key, json.loads(fields), body)
