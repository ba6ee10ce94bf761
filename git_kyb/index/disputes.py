"""Finding the entries that a merge of two valid sides has left in a state that no write could.

They are derived from the commits and never written. So every clone finds the same ones, whoever made
the merge and with whichever release.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from git_kyb.entry.fields import CURRENT, Value
from git_kyb.entry.model import Entry
from git_kyb.index.database import Database, literal
from git_kyb.index.documents import read_entries
from git_kyb.index.facets import STATEMENT_FACET, facet_value
from git_kyb.index.lineage import Ancestry

# Where more keys than this have changed, looking at the whole memory costs less than looking around each.
_MANY = 300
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


def find_disputes(
    database: Database, condition: str = "1", around: Collection[str] | None = None
) -> dict[int, Dispute]:
    """The dispute of each document that has one, among the versions that meet the SQL `condition`.

    `around` holds the keys that were disputed at the last look and those that have changed since. Every
    dispute then involves one of them, so the work does not grow with the memory.
    """
    is_whole = around is None or len(around) > _MANY
    state = _State(database, condition) if is_whole else _Surroundings(database, condition, around or ())
    successors = state.links("superseded_by")
    found = [*_supersession_cycles(state, successors), *_parent_cycles(state)]
    if state.has_merges():
        found += [*_lost_successors(state, successors), *_retracted_statements(state), *_bad_values(state)]
    disputes: dict[int, Dispute] = {}
    docs = state.heads({one.key for one in found})
    for one in sorted(found, key=lambda one: one.key):
        if earlier := disputes.get(docs[one.key]):
            one = Dispute(one.key, f"{earlier.cause}; {one.cause}", earlier.mend | one.mend)
        disputes[docs[one.key]] = one
    return disputes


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

    def holders(self, facet: str, values: Collection[str] | None = None) -> list[tuple[str, str]]:
        """Each key whose document in force has this facet, or one of these values of it, with the value."""
        query = f"SELECT key, value, doc FROM facets JOIN docs USING (doc) WHERE name = {literal(facet)}"
        if values is None:
            rows = self._database.execute(query).fetchall()
        else:
            rows = list(self._database.rows_for(f"{query} AND value IN (?)", list(values)))
        heads = self.heads({key for key, _, _ in rows})
        return sorted((key, held) for key, held, doc in rows if heads.get(key) == doc)

    def links(self, name: str) -> dict[str, str]:
        return dict(self.holders(name))

    def retracted_among(self, docs: Collection[int]) -> set[int]:
        query = "SELECT doc FROM facets WHERE name = 'standing' AND value = 'retracted' AND doc IN (?)"
        return {doc for (doc,) in self._database.rows_for(query, list(docs))}

    def tombstones(self) -> dict[str, Entry]:
        return self.entries([key for key, _ in self.holders("standing", ["retracted"])])

    def has_merges(self) -> bool:
        return bool(self._database.value("SELECT 1 FROM commits WHERE is_merge LIMIT 1"))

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


class _Surroundings(_State):
    """The part of a state in which a change to some keys can start or end a dispute."""

    def __init__(self, database: Database, condition: str, keys: Collection[str]) -> None:
        super().__init__(database, condition)
        self._keys = keys

    def links(self, name: str) -> dict[str, str]:
        """The links that lead to the keys, and all that can be followed from them."""
        links, seen = dict(self.holders(name, self._keys)), set(self._keys)
        waiting = set(seen)
        while waiting:
            reached = {key: entry.items(name) for key, entry in self.entries(waiting).items()}
            found = {key: max(map(facet_value, targets)) for key, targets in reached.items() if targets}
            links |= found
            waiting = set(found.values()) - seen
            seen |= waiting
        return dict(sorted(links.items()))

    def tombstones(self) -> dict[str, Entry]:
        """Those with the statement of one of the keys, or of a tombstone that one of them once had."""
        query = "SELECT DISTINCT doc FROM versions WHERE key IN (?) AND doc IS NOT NULL"
        earlier = self.retracted_among([doc for (doc,) in self._database.rows_for(query, list(self._keys))])
        entries = read_entries(self._database, [*earlier, *self.heads(self._keys).values()])
        alike = self.holders(STATEMENT_FACET, {facet_value(entry.statement_hash) for _, entry in entries})
        heads = self.heads([key for key, _ in alike])
        retracted = self.retracted_among(heads.values())
        return self.entries([key for key, doc in heads.items() if doc in retracted])

    def has_merges(self) -> bool:
        # Finding out would read every commit, which is more than the checks cost here.
        return True

    def merged_keys(self) -> list[str]:
        query = "SELECT DISTINCT key FROM versions v JOIN commits USING (seq) WHERE key IN (?) AND is_merge"
        return [key for (key,) in self._database.rows_for(f"{query} AND {self._condition}", list(self._keys))]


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
            # From its first key, so that it is spelled the same wherever the search for it began.
            cycle = path[path.index(key) :]
            first = cycle.index(min(cycle))
            yield cycle[first:] + cycle[:first]


def _spelled(cycle: list[str]) -> str:
    shown = cycle if len(cycle) <= 10 else [*cycle[:9], "..."]
    return " -> ".join([*shown, cycle[0]])


def _supersession_cycles(state: _State, successors: Mapping[str, str]) -> Iterator[Dispute]:
    for cycle in _cycles(successors):
        if all(entry.text("standing") == "superseded" for entry in state.entries(cycle).values()):
            cause = f"it is in a cycle of superseded entries ({_spelled(cycle)})"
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
    heads = state.heads(set(successors.values()))
    tombstones = state.retracted_among(heads.values())
    retracted = {key for key, doc in heads.items() if doc in tombstones}
    standing = heads.keys() - retracted
    for key, entry in state.entries([key for key in successors if successors[key] not in standing]).items():
        successor = successors[key]
        if entry.standing == "superseded" and _crossed(
            state.onset(key, partial(_is_superseded_by, successor)), state.onset(successor, _is_withdrawn)
        ):
            fate = "retracted" if successor in retracted else "deleted or moved"
            yield Dispute(key, f"it was superseded by {successor}, which was meanwhile {fate}", _REINSTATED)


def _retracted_statements(state: _State) -> Iterator[Dispute]:
    """Written on one side, while the other retracted the same statement under another key."""
    tombstones = state.tombstones()
    stating: dict[str, list[str]] = defaultdict(list)
    for key, statement in state.holders(STATEMENT_FACET, {one.statement_hash for one in tombstones.values()}):
        if key not in tombstones:
            stating[statement].append(key)
    for retracted, tombstone in tombstones.items():
        statement = tombstone.statement_hash
        twins = stating[statement]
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
