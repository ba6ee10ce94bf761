"""The SQLite file that holds the documents of all sources, whichever branch they came from.

A commit is known by its id and a file by its path and blob, so nothing is read twice. Which documents
count at one commit of the code is a `View`.
"""

import json
import os
import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from git_kyb.git.repository import Repository
from git_kyb.index import columns
from git_kyb.index.columns import Column
from git_kyb.index.database import Database, IndexDamaged, remove_database, sealed, unsealed
from git_kyb.index.docset import DocSet
from git_kyb.index.words import postings
from git_kyb.sources.document import Document
from git_kyb.sources.table import SOURCES
from git_kyb.sources.threads.local_copy import LocalCopy

# Raise it with any change to the tables, the terms, the rules for secrets, or how texts become documents.
FORMAT = "6"
_SCHEMA = f"""
CREATE TABLE docs (doc INTEGER PRIMARY KEY, name TEXT, text_hash TEXT, content BLOB);
CREATE UNIQUE INDEX docs_by_name ON docs (name);
CREATE TABLE files (file INTEGER PRIMARY KEY, path TEXT, blob TEXT, places BLOB);
CREATE UNIQUE INDEX files_by_path ON files (path, blob);
CREATE TABLE touches (path TEXT, doc INTEGER, PRIMARY KEY (path, doc)) WITHOUT ROWID;
CREATE TABLE threads (name TEXT PRIMARY KEY, stamp TEXT, docs BLOB) WITHOUT ROWID;
CREATE TABLE views (tip TEXT, settings TEXT, is_past INTEGER, absent INTEGER, mask BLOB, files BLOB);
{columns.SCHEMA}{postings.SCHEMA}"""
_VIEWS_KEPT = 16


class View(NamedTuple):
    """The documents that count at one commit of the code."""

    tip: str
    # One byte for each document. Those that were indexed later are beyond its end.
    mask: bytes = b""
    # The rows of `files` that the commit has.
    files: Sequence[int] = ()
    # How many documents a partial clone has not fetched; 1 where it lacks even their folders.
    absent: int = 0
    is_complete: bool = True
    # The moment at which its threads are read; None for the present.
    until: int | None = None

    def holds(self, doc: int) -> bool:
        return self.mask[doc : doc + 1] == b"\1"


class SourcePart(NamedTuple):
    """The sources' share of a search."""

    searchable: "SourceIndex"
    corpus: DocSet
    candidates: DocSet
    # So few have vectors that scanning them is quicker than a graph.
    is_present: bool = False

    def names(self, docs: Sequence[int]) -> dict[int, str]:
        return dict(self.searchable.database.rows_for("SELECT doc, name FROM docs WHERE doc IN (?)", docs))

    def newest_first(self, docs: DocSet) -> Iterator[int]:
        """None: in a long history, being new does not make a text likely to be the answer."""
        return iter(())


def sources_folder(repository: Repository) -> str:
    return repository.state_path("index", "sources")


def discard_sources(repository: Repository) -> None:
    """Remove the words and the merges. Vectors are kept by their text, and are found again."""
    with suppress(OSError):
        for name in ("words.sqlite", "merges.sqlite"):
            remove_database(os.path.join(sources_folder(repository), name))


class SourceIndex:
    shares_vectors = True

    def __init__(self, repository: Repository, *, read_only: bool = False) -> None:
        self.repository = repository
        self.folder = sources_folder(repository)
        self.read_only = read_only
        path = os.path.join(self.folder, "words.sqlite")
        self.database = Database(repository, path, _SCHEMA, read_only=read_only)
        # The commit whose view is being read, which tells apart indexes that live in memory alone.
        self.tip: str | None = None
        self.size, self.generation, self.threads_stamp = 0, "", ""
        try:
            if not self.refresh():
                self._start_anew()
                self.refresh()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.database.close()
        self.close_threads()

    @cached_property
    def threads(self) -> LocalCopy:
        return LocalCopy(self.repository, read_only=self.read_only)

    def close_threads(self) -> None:
        """The next use opens the copy as it is then."""
        if "threads" in vars(self):
            vars(self).pop("threads").close()

    def _start_anew(self) -> None:
        """Empty the index. An earlier format may hold secrets, so nothing of it stays on the disk."""
        database = self.database
        with database.writing():
            earlier = database.meta().get("format")
            if earlier == FORMAT:
                return
            database.clear()
            database.set_meta(format=FORMAT, size="0", generation=os.urandom(8).hex())
        if earlier and database.is_saved:
            from git_kyb.index.meaning.vectors import discard_vectors

            discard_vectors(self.folder)
            database.execute("VACUUM")
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def refresh(self) -> bool:
        """Begin to read the file as it is now. False if it is empty or of another format."""
        self.database.begin_reading()
        meta = self.database.meta()
        if meta.get("format") != FORMAT:
            return False
        try:
            self.size, self.generation = int(meta["size"]), meta["generation"]
        except (KeyError, ValueError) as error:
            raise IndexDamaged("the stamp of the sources is incomplete") from error
        self.threads_stamp = meta.get("threads", "")
        for column in ("kinds", "tellings", "times"):
            self.__dict__.pop(column, None)
        return True

    @cached_property
    def kinds(self) -> bytes:
        return Column(self.database, "kind").read(self.size).tobytes()

    @cached_property
    def tellings(self) -> bytes:
        return Column(self.database, "telling").read(self.size).tobytes()

    @cached_property
    def times(self) -> "array[int]":
        return Column(self.database, "time", "I").read(self.size)

    def part(self, view: View, wanted: Sequence[str]) -> SourcePart:
        """The documents of a view that are of the wanted sources. All sources count in the statistics."""
        present = DocSet(view.mask.ljust(self.size, b"\0"))

        def of_sources(names: Iterable[str]) -> DocSet:
            return present & DocSet.where(
                self.kinds, [kind for name in names for kind in SOURCES[name].kinds]
            )

        return SourcePart(self, of_sources(SOURCES), of_sources(wanted))

    def numbers_of(self, names: Sequence[str]) -> dict[str, int]:
        """The number of each document that is known by one of these names, such as commit ids."""
        return dict(self.database.rows_for("SELECT name, doc FROM docs WHERE name IN (?)", names))

    def documents(self, docs: Sequence[int]) -> dict[int, Document]:
        rows = self.database.rows_for("SELECT doc, content FROM docs WHERE doc IN (?)", docs)
        found = {doc: Document(*json.loads(unsealed(content, "a source"))) for doc, content in rows}
        if len(found) < len(set(docs)):
            raise IndexDamaged("a source is missing")
        return found

    def meaning_texts(self, docs: Sequence[int]) -> dict[int, str]:
        return {doc: document.meaning_text() for doc, document in self.documents(docs).items()}

    def versions_of(self, paths: Sequence[str]) -> dict[tuple[str, str], int]:
        """The row of `files` for each path and blob that has been read."""
        rows = self.database.rows_for("SELECT path, blob, file FROM files WHERE path IN (?)", paths)
        return {(path, blob): file for path, blob, file in rows}

    def places_in(self, files: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Each document of these rows of `files`, with the line where it starts."""
        for (places,) in self.database.rows_for("SELECT places FROM files WHERE file IN (?)", files):
            numbers = array("I", unsealed(places, "the sections of a file"))
            yield from zip(numbers[::2], numbers[1::2], strict=True)

    def saved_view(self, settings: str, tip: str | None = None) -> View | None:
        """The view of that commit. Without one, the view that a new one is best made from."""
        row = self.database.execute(
            "SELECT tip, mask, files, absent FROM views WHERE settings = ? AND tip = coalesce(?, tip)"
            " ORDER BY is_past, rowid DESC LIMIT 1",
            *(settings, tip),
        ).fetchone()
        if row is None:
            return None
        mask, files = (zlib.decompress(unsealed(data, "a view of the sources")) for data in row[1:3])
        return View(row[0], mask, array("I", files), row[3])

    def save_view(self, view: View, settings: str, *, is_past: bool) -> None:
        with self.database.writing():
            self.database.execute("DELETE FROM views WHERE tip = ?", view.tip)
            self.database.execute(
                "INSERT INTO views VALUES (?, ?, ?, ?, ?, ?)",
                *(
                    view.tip,
                    settings,
                    is_past,
                    view.absent,
                    _packed(view.mask),
                    _packed(packed_numbers(view.files)),
                ),
            )
            self.database.execute(
                "DELETE FROM views WHERE rowid <= (SELECT max(rowid) FROM views) - ?", _VIEWS_KEPT
            )


def packed_numbers(numbers: Iterable[int]) -> bytes:
    return array("I", numbers).tobytes()


def _packed(data: bytes) -> bytes:
    return sealed(zlib.compress(data, 1))
