"""What postings and vectors need of an index. That of a store and that of the sources both offer it."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from git_kyb.git.repository import Repository
from git_kyb.index.database import Database
from git_kyb.index.docset import DocSet


class Searchable(Protocol):
    """An index with a `text_hash` in its `docs` table, and a `length` column that counts terms."""

    repository: Repository
    folder: str
    database: Database
    read_only: bool
    tip: str | None
    size: int
    # Changes whenever the documents are numbered anew.
    generation: str
    # Whether its vectors may go to the cache that all clones share.
    shares_vectors: bool

    def meaning_texts(self, docs: Sequence[int]) -> dict[int, str]: ...


class Searched(Protocol):
    """The documents of one index that a query is matched against."""

    @property
    def searchable(self) -> Searchable: ...

    @property
    def corpus(self) -> DocSet:
        """Those that the statistics count."""

    @property
    def candidates(self) -> DocSet:
        """Those that may be hits."""

    @property
    def is_present(self) -> bool:
        """Whether the graph of vectors, which holds today's documents, may propose candidates."""

    def names(self, docs: Sequence[int]) -> dict[int, str]:
        """For each document, a text that is the same in every clone, by which ties break."""

    def newest_first(self, docs: DocSet) -> Iterator[int]:
        """Those of the documents that are worth a vector where words find too few."""
