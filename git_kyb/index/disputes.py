"""Finding the entries that a merge of two valid sides has left in a state that no write could.

They are derived from the commits and never written. So every clone finds the same ones, whoever made
the merge and with whichever release.
"""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from git_kyb.entry.fields import CURRENT, Value
from git_kyb.entry.model import Entry
from git_kyb.index.database import Database
from git_kyb.index.documents import read_entries
from git_kyb.index.facets import STATEMENT_FACET
from git_kyb.index.lineage import Ancestry

_LINKING = frozenset(("superseded_by", "parent", "kept_despite"))
# For more keys than this, a new search costs less than asking whether one is needed.
_FEW = 100
_REINSTATED: dict[str, Value | None] = {"standing": "active", "superseded_by": None}


class Dispute(NamedTuple):
    key: str
    cause: str
    # The fields to change so that the entry is kept. None are given where a person must choose values.
    mend: dict[str, Value | None]


class _Step(NamedTuple):
    place: Ancestry
    is_merge: bool
    entry: Entry | None

    def has_seen(self, other: "_Step") -> bool:
        return self.place.reaches(other.place.chain, other.place.seq)


def find_disputes(database: Database, condition: str = "1") -> dict[int, Dispute]:
    """The dispute of each document that has one, among the versions that meet the SQL `condition`."""
    state = _State(database, condition)
    successors = state.links("superseded_by")
    found = [*_supersession_cycles(state, successors), *_parent_cycles(state)]
    if database.value("SELECT 1 FROM commits WHERE is_merge LIMIT 1"):
        found += [*_lost_successors(state, successors), *_retracted_statements(state), *_bad_values(state)]
    disputes: dict[int, Dispute] = {}
    docs = state.heads({one.key for one in found})
    for one in found:
        if earlier := disputes.get(docs[one.key]):
            one = Dispute(one.key, f"{earlier.cause}; {one.cause}", earlier.mend | one.mend)
        disputes[docs[one.key]] = one
    return disputes


def could_start_a_dispute(database: Database, keys: Collection[str]) -> bool:
    """Whether the last change of these keys bears on a dispute, though no merge came with it."""
    if len(keys) > _FEW:
        return True
    query = "SELECT doc FROM versions WHERE key = ? ORDER BY rank DESC LIMIT 2"
    docs = [doc for key in keys for doc in database.column(query, key) if doc is not None]
    return any(_LINKING & entry.fields.keys() for _, entry in read_entries(database, docs))


class _State:
    def __init__(self, database: Database, condition: str) -> None:
        self._database = database
        self._condition = condition

    def heads(self, keys: Collection[str]) -> dict[str, int]:
        """The document in force for each of these keys that has a file."""
        query = (
            f"SELECT key, doc, max(rank) FROM versions v WHERE key IN (?) AND {self._condition} GROUP BY key"
        )
        return {key: doc for key, doc, _ in self._database.rows_for(query, list(keys)) if doc is not None}

    def entries(self, keys: Collection[str]) -> dict[str, Entry]:
        found = read_entries(self._database, list(self.heads(keys).values()))
        return dict(sorted((entry.key, entry) for _, entry in found))

    def holders(self, facet: str, value: str | None = None) -> list[tuple[str, str]]:
        """Each key whose document in force has this facet, with the facet's value."""
        query = "SELECT key, value, doc FROM facets JOIN docs USING (doc) WHERE name = ?"
        wanted = (facet,) if value is None else (facet, value)
        rows = self._database.execute(query + " AND value = ?" * (len(wanted) - 1), *wanted).fetchall()
        heads = self.heads({key for key, _, _ in rows})
        return sorted((key, held) for key, held, doc in rows if heads.get(key) == doc)

    def links(self, name: str) -> dict[str, str]:
        return dict(self.holders(name))

    def merged_keys(self) -> list[str]:
        """The keys of which a merge has made a version."""
        return self._database.column(
            "SELECT DISTINCT key FROM versions v WHERE seq IN (SELECT seq FROM commits WHERE is_merge)"
            f" AND {self._condition}"
        )

    def onset(
        self, key: str, holds: Callable[[Entry | None], object], *, merges: bool = False
    ) -> _Step | None:
        """The last version that made `holds` true of a key. Merges count only if `merges` is set."""
        rows = self._database.execute(
            "SELECT doc, is_merge, clock, seq, depth, v.chain FROM versions v JOIN commits USING (seq)"
            f" WHERE key = ? AND {self._condition} ORDER BY rank DESC",
            key,
        ).fetchall()
        entries = dict(read_entries(self._database, list({row[0] for row in rows} - {None})))
        steps = [
            _Step(Ancestry(seq, depth, chain, json.loads(clock)), is_merge, entries.get(doc))
            for doc, is_merge, clock, seq, depth, chain in rows
        ]
        for position, step in enumerate(steps, 1):
            if (merges or not step.is_merge) and holds(step.entry):
                replaced = next(filter(step.has_seen, steps[position:]), None)
                if replaced is None or not holds(replaced.entry):
                    return step
        return None


def _crossed(first: _Step | None, second: _Step | None) -> bool:
    """Whether each of two writes was made without knowledge of the other."""
    return bool(first and second and not first.has_seen(second) and not second.has_seen(first))


def _cycles(links: Mapping[str, str]) -> Iterator[list[str]]:
    onward = dict(links)
    for key in links:
        path = []
        while key in onward:
            path.append(key)
            key = onward.pop(key)
        if key in path:
            yield path[path.index(key) :]


def _spelled(cycle: list[str]) -> str:
    shown = cycle if len(cycle) <= 10 else [*cycle[:9], "..."]
    return " -> ".join([*shown, cycle[0]])


def _supersession_cycles(state: _State, successors: Mapping[str, str]) -> Iterator[Dispute]:
    for cycle in _cycles(successors):
        if all(entry.text("standing") == "superseded" for entry in state.entries(cycle).values()):
            cause = f"it is in a cycle of supersession ({_spelled(cycle)})"
            yield from (Dispute(key, cause, _REINSTATED) for key in cycle)


def _parent_cycles(state: _State) -> Iterator[Dispute]:
    for cycle in _cycles(state.links("parent")):
        entries = state.entries(cycle).values()
        if not any("parent" in entry.extra or entry.is_retracted for entry in entries):
            cause = f"it is in a cycle of parent tasks ({_spelled(cycle)})"
            yield from (
                Dispute(one.key, cause, {"parent": None}) for one in entries if one.standing in CURRENT
            )


def _lost_successors(state: _State, successors: Mapping[str, str]) -> Iterator[Dispute]:
    """Superseded on one side by an entry that the other side withdrew. In sequence, both are allowed."""
    retracted = {key for key, _ in state.holders("standing", "retracted")}
    standing = state.heads(set(successors.values())).keys() - retracted
    for key, entry in state.entries([key for key in successors if successors[key] not in standing]).items():
        successor = successors[key]
        if entry.standing == "superseded" and _crossed(
            state.onset(key, partial(_is_superseded_by, successor)), state.onset(successor, _is_withdrawn)
        ):
            fate = "retracted" if successor in retracted else "deleted or moved"
            yield Dispute(key, f"it was superseded by {successor}, which was meanwhile {fate}", _REINSTATED)


def _retracted_statements(state: _State) -> Iterator[Dispute]:
    """Written on one side, while the other retracted the same statement under another key."""
    tombstones = state.entries([key for key, _ in state.holders("standing", "retracted")])
    for retracted, tombstone in tombstones.items():
        statement = tombstone.statement_hash
        twins = [key for key, _ in state.holders(STATEMENT_FACET, statement) if key not in tombstones]
        for key, entry in state.entries(twins).items() if twins else ():
            known = entry.items("kept_despite")
            if (
                entry.standing in CURRENT
                and not any(
                    one in tombstones and tombstones[one].statement_hash == statement for one in known
                )
                and _crossed(
                    state.onset(key, partial(_states, statement)), state.onset(retracted, _is_withdrawn)
                )
            ):
                cause = f"it says the same as {retracted}, which was meanwhile retracted"
                yield Dispute(key, cause, {"kept_despite": [*known, retracted]})


def _bad_values(state: _State) -> Iterator[Dispute]:
    """Fields that were valid on each side, and are not together. What a hand wrote is left to `doctor`."""
    from git_kyb.entry.validation import flaw

    for key, entry in state.entries(state.merged_keys()).items():
        if entry.standing in CURRENT and not entry.conflicts and (cause := flaw(entry)):
            onset = state.onset(key, lambda old: old and flaw(old), merges=True)
            if onset and onset.is_merge:
                yield Dispute(key, f"after a merge, {cause}", {})


def _is_withdrawn(entry: Entry | None) -> bool:
    return entry is None or entry.is_retracted


def _is_superseded_by(successor: str, entry: Entry | None) -> bool:
    return bool(entry and entry.text("standing") == "superseded" and entry.text("superseded_by") == successor)


def _states(statement: str, entry: Entry | None) -> bool:
    return bool(entry and not entry.is_retracted and statement in entry.statement_hashes)
