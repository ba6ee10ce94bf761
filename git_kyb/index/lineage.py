"""The commits of a store, arranged so that "is this an ancestor of that?" needs no walk.

Commits are numbered parents first and dealt into chains, in which each descends from the one before.
A commit's *clock* holds the highest number that it reaches in each chain. There are about as many
chains as there have been clones writing at once.
"""

import json
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from git_kyb.index.database import Database

SCHEMA = """
CREATE TABLE commits (
    seq INTEGER PRIMARY KEY, id TEXT UNIQUE, depth INTEGER, chain INTEGER, clock TEXT,
    time INTEGER, is_merge INTEGER, author TEXT, op TEXT, agent TEXT, reason TEXT
);
CREATE INDEX commits_by_time ON commits (time, depth);
"""


class Ancestry(NamedTuple):
    seq: int
    depth: int
    chain: int
    clock: list[int]

    def reaches(self, chain: int, seq: int) -> bool:
        return chain < len(self.clock) and seq <= self.clock[chain]


def find_place(database: Database, commit: str) -> Ancestry | None:
    row = database.execute("SELECT seq, depth, chain, clock FROM commits WHERE id = ?", commit).fetchone()
    return Ancestry(row[0], row[1], row[2], json.loads(row[3])) if row else None


class Lineage:
    """Gives each commit that comes after `tip` its number, chain and clock."""

    def __init__(self, database: Database, tip: str | None) -> None:
        self._database = database
        self._places: dict[str, Ancestry] = {}
        last = find_place(database, tip) if tip else None
        self._heads = list(last.clock) if last else []

    def add(self, commit: str, parent_ids: Sequence[str]) -> Ancestry:
        found = (self._places.get(parent) or find_place(self._database, parent) for parent in parent_ids)
        parents = [parent for parent in found if parent]
        clock = [max(seqs) for seqs in zip_longest(*(parent.clock for parent in parents), fillvalue=0)]
        chain = next((n for n, seq in enumerate(clock) if seq == self._heads[n]), len(self._heads))
        seq = max(self._heads, default=0) + 1
        for seqs in (clock, self._heads):
            seqs += [0] * (chain + 1 - len(seqs))
            seqs[chain] = seq
        depth = max((parent.depth for parent in parents), default=0) + 1
        self._places[commit] = Ancestry(seq, depth, chain, clock)
        return self._places[commit]
