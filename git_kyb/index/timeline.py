"""The versions of each key, in the one order that every clone with the same commits arrives at."""

from bisect import insort
from collections.abc import Collection, Iterator
from typing import NamedTuple

from git_kyb.index.database import Database
from git_kyb.index.lineage import Ancestry
from git_kyb.store.history import Commit

# `doc` is null where the key's file was deleted. `rank` orders the versions of one key.
SCHEMA = """
CREATE TABLE versions (
    key TEXT, seq INTEGER, rank INTEGER, chain INTEGER, time INTEGER, doc INTEGER, PRIMARY KEY (key, seq)
) WITHOUT ROWID;
CREATE INDEX versions_by_commit ON versions (seq);
CREATE INDEX versions_by_doc ON versions (doc);
"""


class _Version(NamedTuple):
    # The first three are the sort order.
    time: int
    depth: int
    commit: str
    seq: int
    chain: int
    doc: int | None
    blob: str | None


class Timeline:
    """Adds versions to some keys; `new_docs` gathers the contents not seen before."""

    def __init__(self, database: Database, keys: Collection[str], size: int) -> None:
        self._database = database
        self._size = size
        self._versions: dict[str, list[_Version]] = {key: [] for key in keys}
        self._docs: dict[tuple[str, str | None], int | None] = {}
        self._saved_ranks: dict[tuple[str, int], int] = {}
        self.new_docs: list[tuple[int, str, str]] = []
        for key, rank, *row in database.rows_for(
            "SELECT v.key, rank, v.time, depth, id, seq, v.chain, v.doc, blob FROM versions v"
            " JOIN commits USING (seq) LEFT JOIN docs USING (doc) WHERE v.key IN (?) ORDER BY rank",
            list(keys) if size else [],
        ):
            version = _Version(*row)
            self._versions[key].append(version)
            self._docs[key, version.blob] = version.doc
            self._saved_ranks[key, version.seq] = rank
        self._heads_before = self._heads()

    def record(self, key: str, blob: str | None, commit: Commit, place: Ancestry) -> int | None:
        """Note a key's content in a commit, and return its time if that makes a new version."""
        versions = self._versions[key]
        replaced = next((old for old in reversed(versions) if place.reaches(old.chain, old.seq)), None)
        if (replaced.blob if replaced else None) == blob:
            return None
        time = commit.time
        if replaced:
            # A merge says nothing new, so it does not matter when someone happened to sync.
            time = replaced.time if len(commit.parents) > 1 else max(time, replaced.time)
        if blob and (key, blob) not in self._docs:
            self.new_docs.append((self._size + len(self.new_docs), key, blob))
            self._docs[key, blob] = self.new_docs[-1][0]
        doc = self._docs.get((key, blob))
        insort(versions, _Version(time, place.depth, commit.id, place.seq, place.chain, doc, blob))
        return time

    def head_changes(self) -> Iterator[tuple[int, bool]]:
        """Each document that has become, or has ceased to be, the last version of its key."""
        heads = self._heads()
        yield from ((doc, False) for doc in self._heads_before - heads)
        yield from ((doc, True) for doc in heads - self._heads_before)

    def save(self) -> None:
        self._database.execute_many(
            "INSERT OR REPLACE INTO versions VALUES (?, ?, ?, ?, ?, ?)",
            (
                (key, version.seq, rank, version.chain, version.time, version.doc)
                for key in sorted(self._versions)
                for rank, version in enumerate(self._versions[key])
                if self._saved_ranks.get((key, version.seq)) != rank
            ),
        )

    def _heads(self) -> set[int]:
        last = (versions[-1].doc for versions in self._versions.values() if versions)
        return {doc for doc in last if doc is not None}
