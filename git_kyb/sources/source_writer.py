"""Adding commits and files to the index of the sources. Each call is one transaction."""

import json
from collections.abc import Mapping, Sequence

from git_kyb.entry.keys import digest
from git_kyb.index.columns import Column
from git_kyb.index.database import sealed
from git_kyb.index.words.postings import PostingsBatch, PostingsWriter
from git_kyb.sources.commits import ReadCommit
from git_kyb.sources.document import Document, documents_in
from git_kyb.sources.source_index import SourceIndex, packed_numbers
from git_kyb.sources.table import DOCS, SILENT, SOURCES, source_reading
from git_kyb.sources.tracked_files import FileChange, read_documents


def add_commits(index: SourceIndex, commits: Sequence[ReadCommit]) -> dict[str, int]:
    """Index these commits, and return the number that each was given."""
    with index.database.writing():
        numbers = add_documents(index, {one.document.id: one.document for one in commits})
        numbered = [(numbers[one.document.id], one) for one in commits]
        index.database.execute_many(
            "INSERT OR IGNORE INTO touches VALUES (?, ?)",
            ((path, doc) for doc, one in numbered for path in one.paths if source_reading(path)),
        )
    return numbers


def add_files(index: SourceIndex, files: Sequence[FileChange]) -> list[int]:
    """Index these versions of files, and return their rows of `files`."""
    contents = read_documents(index.repository, {one.blob for one in files if one.blob})
    documents: dict[str, Document] = {}
    places: list[list[tuple[str, int]]] = []
    for one in files:
        places.append([])
        source = source_reading(one.path) or SOURCES[DOCS]
        for line, document in documents_in(source, one.path, contents.get(one.blob or "", b"")):
            # Named by its content, so that one new item does not index a whole changelog again.
            name = f"section {digest(json.dumps(document), 32)}"
            documents[name] = document
            places[-1].append((name, line))
    with index.database.writing():
        numbers = index.numbers_of(list(documents))
        numbers |= add_documents(index, {name: one for name, one in documents.items() if name not in numbers})
        return [
            index.database.execute(
                "INSERT OR REPLACE INTO files (path, blob, places) VALUES (?, ?, ?)",
                *(
                    one.path,
                    one.blob,
                    sealed(packed_numbers(n for name, line in own for n in (numbers[name], line))),
                ),
            ).lastrowid
            or 0
            for one, own in zip(files, places, strict=True)
        ]


def add_documents(index: SourceIndex, documents: Mapping[str, Document]) -> dict[str, int]:
    database, first = index.database, index.size
    kinds, tellings = Column(database, "kind"), Column(database, "telling")
    lengths, times = Column(database, "length", "I"), Column(database, "time", "I")
    batch, rows = PostingsBatch(), []
    for doc, (name, document) in enumerate(documents.items(), first):
        text_hash = None
        if document.kind != SILENT:
            lengths.set(doc, batch.add(doc, document.term_counts()))
            text_hash = digest(document.meaning_text(), 32)
        kinds.set(doc, document.kind)
        tellings.set(doc, document.telling())
        times.set(doc, document.time)
        rows.append((doc, name, text_hash, sealed(json.dumps(document).encode())))
    database.execute_many("INSERT INTO docs VALUES (?, ?, ?, ?)", rows)
    postings = PostingsWriter(database)
    postings.add(first, batch.packed())
    for part in (postings, kinds, tellings, lengths, times):
        part.save()
    index.size += len(rows)
    database.set_meta(size=str(index.size))
    return {name: doc for doc, name in enumerate(documents, first)}
