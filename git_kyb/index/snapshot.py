"""A store as it stood at one moment. A search chooses its snapshot before it matches any word."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from git_kyb.entry.fields import CURRENT, NO_REVIEW, REVIEWED, STANDINGS, WRITTEN_ON
from git_kyb.entry.model import DisputedEntry, Entry
from git_kyb.errors import InvalidInput
from git_kyb.index.columns import Column
from git_kyb.index.database import literal
from git_kyb.index.disputes import Dispute, find_disputes
from git_kyb.index.docset import DocSet
from git_kyb.index.documents import read_entries
from git_kyb.index.extraction import STANDING_CODES
from git_kyb.index.index import Index
from git_kyb.index.lineage import find_place

_PRESENT = "1"
_FEW = 300
_VERSIONS = (
    "SELECT key, doc, id, v.time, depth, author, op, agent, reason{} FROM versions v JOIN commits USING (seq)"
)


class Version(NamedTuple):
    key: str
    doc: int | None  # None where the file was deleted
    id: str
    time: int
    depth: int
    author: str
    op: str
    agent: str | None
    reason: str | None


class Snapshot:
    """The versions that meet the SQL `condition`. The last version of each key is the one in force."""

    def __init__(self, index: Index, condition: str = _PRESENT) -> None:
        self.index = index
        self.condition = condition
        self._database = index.database

    @classmethod
    def at_time(cls, index: Index, time: int) -> "Snapshot":
        return cls(index, f"v.time <= {time:d}")

    @classmethod
    def at_commit(cls, index: Index, commit: str) -> "Snapshot | None":
        place = find_place(index.database, commit)
        if place is None or commit == index.tip:
            return place and cls(index)
        limits = " ".join(f"WHEN {chain:d} THEN {seq:d}" for chain, seq in enumerate(place.clock))
        return cls(index, f"v.seq <= CASE v.chain {limits} ELSE 0 END")

    @property
    def is_present(self) -> bool:
        return self.condition == _PRESENT

    @cached_property
    def docs(self) -> DocSet:
        """One document for each key that has a file."""
        if self.is_present:
            return DocSet(Column(self._database, "live").read(self.index.size).tobytes())
        return self._selected(f"SELECT doc, max(rank) FROM versions v WHERE {self.condition} GROUP BY key")

    @cached_property
    def all_docs(self) -> DocSet:
        """Every content that any key had up to this moment."""
        if self.is_present:
            return DocSet(b"\1" * self.index.size)
        return self._selected(f"SELECT doc FROM versions v WHERE {self.condition}")

    @cached_property
    def disputes(self) -> dict[int, Dispute]:
        """By document, the disputes at this moment that no file records."""
        return self.index.disputes if self.is_present else find_disputes(self._database, self.condition)

    @cached_property
    def _standings(self) -> bytes:
        if not self.disputes:
            return self.index.standings
        codes = bytearray(self.index.standings)
        for doc in self.disputes:
            codes[doc] = STANDING_CODES["disputed"]
        return bytes(codes)

    def with_standing(self, standings: Collection[str]) -> DocSet:
        return DocSet.where(self._standings, {STANDING_CODES[name] for name in standings})

    def with_facet(self, name: str, values: Sequence[str] | None = None) -> DocSet:
        """The documents, of any time, in which a field has one of these values, or any value."""
        if values is None:
            return self._selected("SELECT doc FROM facets WHERE name = ?", name)
        if name == "standing":
            return self.with_standing([value for value in values if value in STANDING_CODES])
        query = "SELECT doc FROM facets WHERE name = ? AND value = ?"
        found = (doc for value in values for doc in self._database.column(query, name, value))
        return DocSet.of(found, self.index.size)

    def has_facet(self, name: str) -> bool:
        return bool(self._database.value("SELECT 1 FROM facets WHERE name = ? LIMIT 1", name))

    def facets_between(self, name: str, first: str, last: str) -> list[tuple[str, int]]:
        """Each value from `first` up to `last`, with a document of any time that has it."""
        query = "SELECT value, doc FROM facets WHERE name = ? AND value >= ? AND value <= ?"
        return self._database.execute(query, name, first, last).fetchall()

    def facets_holding(self, name: str, pieces: Sequence[str]) -> list[tuple[str, int]]:
        """Each value that has one of a few pieces in it, with a document of any time that has the value."""
        wanted = " OR ".join(["instr(value, ?)"] * len(pieces))
        query = f"SELECT value, doc FROM facets WHERE name = ? AND ({wanted}) ORDER BY doc"
        return self._database.execute(query, name, *pieces).fetchall()

    def holders(self, name: str, values: Sequence[str]) -> list[int]:
        """The documents in force at this moment whose facet has one of these values. Quick for a few."""
        return [doc for doc in self.holders_ever(name, values) if doc in self.docs]

    def holders_ever(self, name: str, values: Sequence[str]) -> list[int]:
        query = f"SELECT doc FROM facets WHERE name = {literal(name)} AND value IN (?)"
        return [doc for (doc,) in self._database.rows_for(query, values)] if self.index.size else []

    def standing(self, doc: int | None) -> str | None:
        return "disputed" if doc in self.disputes else self.written_standing(doc)

    def written_standing(self, doc: int | None) -> str | None:
        """The standing that a document has by its own file, whatever became of other entries."""
        code = 0 if doc is None else self.index.standings[doc]
        return STANDINGS[code - 1] if code else None

    def last_reviewed(self, key: str) -> Version | None:
        """The version that `--trusted` serves: the last, or the one before a run of unreviewed edits."""
        settled = (version for version in self.lineage(key) if self.standing(version.doc) != "unreviewed")
        version = next(settled, None)
        return version if version and self.standing(version.doc) in REVIEWED else None

    def before_waiting_changes(self, key: str) -> Version | None:
        """The last reviewed version of an entry that has held ever since, disputed or not."""
        life = takewhile(lambda version: self.standing(version.doc) in CURRENT, self.lineage(key))
        return next((version for version in life if self.standing(version.doc) in REVIEWED), None)

    @cached_property
    def _waiting(self) -> list[str]:
        """The keys of the current entries that are not reviewed now, and once were."""
        docs = list(self.current_docs - self.with_standing(REVIEWED))
        query = (
            "SELECT key, doc FROM versions WHERE key IN (SELECT key FROM versions WHERE doc IN (?) AND rank)"
        )
        rows = self._database.rows_for(query, docs)
        return sorted({key for key, doc in rows if self.written_standing(doc) in REVIEWED})

    @cached_property
    def trusted_docs(self) -> DocSet:
        earlier = (version.doc or 0 for key in self._waiting if (version := self.last_reviewed(key)))
        return (self.docs & self.with_standing(REVIEWED)) | DocSet.of(earlier, self.index.size)

    @cached_property
    def unapproved_edits(self) -> dict[int, int]:
        """For each edit that no person has approved, the reviewed document before it. Closed work aside."""
        from git_kyb.entry.work import is_closed

        found = {}
        for key in self._waiting:
            last, earlier = self.version(key), self.before_waiting_changes(key)
            edited, reviewed = self.entry(last), self.entry(earlier)
            if not (last and earlier and edited and reviewed):
                continue
            # In a conflict between two people's texts, the file still says that it is reviewed.
            is_waiting = edited.text("standing") not in REVIEWED and _reach(edited) != _reach(reviewed)
            if is_waiting and not (is_closed(edited) and edited.kind == reviewed.kind):
                found[last.doc or 0] = earlier.doc or 0
        return found

    @cached_property
    def current_docs(self) -> DocSet:
        return self.docs & self.with_standing(CURRENT)

    def invalid_during(self, start: int, end: int) -> DocSet:
        invalid = self._selected(
            "SELECT doc FROM docs INDEXED BY docs_with_validity"
            " WHERE (valid_from IS NOT NULL OR valid_until IS NOT NULL)"
            " AND (valid_from > ? OR valid_until < ?)",
            end,
            start,
        )
        # Dates that a merge has put out of order must not hide the entry at all times.
        query = "SELECT doc FROM docs WHERE doc IN (?) AND valid_until < valid_from"
        disordered = [doc for (doc,) in self._database.rows_for(query, list(self.disputes))]
        return invalid - DocSet.of(disordered, self.index.size) if disordered else invalid

    def written_between(self, since: "Snapshot", until: "Snapshot") -> DocSet:
        """The documents of the versions that `until` has and `since` lacks."""
        if not (since.index is until.index is self.index):
            raise InvalidInput(
                "the range names a version that the memory branch does not reach", "give two times instead"
            )
        return self._selected(
            f"SELECT doc FROM versions v WHERE {until.condition} AND NOT ({since.condition})"
        )

    def history(self, key: str, limit: int = -1) -> list[Version]:
        """A key's versions, newest first."""
        if not self.index.size:
            return []
        query = f"{_VERSIONS.format('')} WHERE key = ? AND {self.condition} ORDER BY rank DESC LIMIT ?"
        return [Version(*row) for row in self._database.execute(query, key, limit)]

    def versions_by(self, op: str) -> Iterator[Version]:
        """Every version that this operation wrote, in no order."""
        query = f"{_VERSIONS.format('')} WHERE op = ? AND {self.condition}"
        return (Version(*row) for row in (self._database.execute(query, op) if self.index.size else ()))

    def lineage(self, key: str) -> list[Version]:
        """A key's versions, newest first, without those that an undo has taken back.

        An agent's undo of what a person did is only one more edit that waits for review. A capture that
        took a commit for a review is left out too, once a later version says that it was none.
        """
        kept, undos, is_denied = [], list[Version](), False
        for version in self.history(key):
            if version.op in ("capture", "merge"):
                if is_denied and self.written_standing(version.doc) == "active":
                    continue
                entry = self.entry(version)
                is_denied = is_denied or bool(entry and entry.text("reason").startswith(NO_REVIEW))
            # The reason of an undo ends with the version that it reverses.
            if not any(
                version.id.startswith(tuple((undo.reason or "").split()[-1:]))
                and (version.agent or not undo.agent)
                for undo in undos
            ):
                kept.append(version)
                undos += [version] if version.op == "undo" else []
        return kept

    def version(self, key: str) -> Version | None:
        return next(iter(self.history(key, 1)), None)

    def versions(self, docs: Sequence[int]) -> dict[int, Version]:
        """The last version that held each document."""
        query = f"{_VERSIONS.format(', max(rank)')} WHERE doc IN (?) AND {self.condition} GROUP BY doc"
        return {row[1]: Version(*row[:-1]) for row in self._database.rows_for(query, docs)}

    def newest_first(self, docs: DocSet) -> Iterator[tuple[int, int]]:
        """Each document with its time, in the order of `list`. Only what is taken is read."""
        if len(docs) <= _FEW:
            versions = sorted(
                self.versions(list(docs)).values(), key=lambda one: (-one.time, -one.depth, one.key)
            )
            yield from ((one.time, one.doc or 0) for one in versions)
            return
        query = f"SELECT v.time, doc FROM versions v JOIN commits USING (seq) WHERE {self.condition}"
        seen = set()
        # Sorting is quicker with a limit, and the first few are mostly enough.
        for limit in (_FEW, -1):
            for time, doc in self._database.execute(
                f"{query} ORDER BY v.time DESC, depth DESC, key LIMIT ?", limit
            ):
                if doc is not None and doc in docs and doc not in seen:
                    seen.add(doc)
                    yield time, doc

    def entries(self, docs: Sequence[int]) -> Iterator[tuple[int, Entry]]:
        for doc, entry in read_entries(self._database, docs):
            dispute = self.disputes.get(doc)
            yield doc, DisputedEntry.because(entry, dispute.cause) if dispute else entry

    def entry(self, version: Version | None) -> Entry | None:
        """The entry in a version; None if there is no file or it cannot be read."""
        docs = [version.doc] if version and version.doc is not None else []
        return next((entry for _, entry in self.entries(docs)), None)

    def file(self, doc: int) -> tuple[str, str | None]:
        """A document's blob, and what is wrong with it, if anything."""
        blob, problem = self._database.execute("SELECT blob, problem FROM docs WHERE doc = ?", doc).fetchone()
        return blob, problem

    def keys(self, docs: Sequence[int]) -> dict[int, str]:
        return dict(self._database.rows_for("SELECT doc, key FROM docs WHERE doc IN (?)", docs))

    def names(self, docs: Sequence[int]) -> dict[int, str]:
        """For each document, a text that is the same in every clone and sorts by key."""
        query = "SELECT doc, key || ' ' || blob FROM docs WHERE doc IN (?)"
        return dict(self._database.rows_for(query, docs))

    def every_key(self, shortest: int = 0, longest: int = 1000) -> list[str]:
        """Every key with a length in this range, including the keys of deleted entries."""
        joined: str | None = self._database.value(
            "SELECT group_concat(key, ' ') FROM (SELECT DISTINCT key FROM versions v"
            f" WHERE {self.condition} AND length(key) BETWEEN ? AND ?)",
            *(shortest, longest),
        )
        return (joined or "").split()

    def _selected(self, query: str, *values: object) -> DocSet:
        docs = self._database.column(query, *values)
        return DocSet.of((doc for doc in docs if doc is not None), self.index.size)


def _reach(entry: Entry) -> object:
    """What an entry says, and to which branch's changes it applies."""
    return entry.wording, entry.items(WRITTEN_ON)
