"""The SQLite file of the reverts in the code's history. It holds ids, paths and hashes, and no text.

Commits are numbered as they are read, parents first. Which of them a tip reaches is kept as a mask.
"""

import os
import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import NamedTuple

from git_kyb.entry.keys import digest
from git_kyb.errors import KybError
from git_kyb.git.locks import locked
from git_kyb.git.objects_partial import OFFLINE
from git_kyb.git.repository import Repository
from git_kyb.index.database import Database, remove_database, sealed, unsealed

# Raise it with any change to the tables, the marks or the rules for a pair.
_FORMAT = "1"
_SCHEMA = """
CREATE TABLE commits (number INTEGER PRIMARY KEY, id TEXT, files INTEGER);
CREATE UNIQUE INDEX commits_by_id ON commits (id);
CREATE TABLE marks (mark INTEGER, number INTEGER, PRIMARY KEY (mark, number)) WITHOUT ROWID;
CREATE TABLE pairs (pair INTEGER PRIMARY KEY, attempt INTEGER, revert INTEGER, is_whole INTEGER, paths BLOB);
CREATE TABLE samples (sample INTEGER, pair INTEGER, PRIMARY KEY (sample, pair)) WITHOUT ROWID;
CREATE TABLE tips (tip TEXT, mask BLOB)"""
LOCK = "reverts"
_SECONDS_FOR_THE_LOCK = 0.3
_TIPS_KEPT = 16
# So short a history is quickly read again, and leaves no file in a repository that has none of ours.
_SHORT_HISTORY = 100
EVERY_COMMIT = 2**31 - 1


class Revert(NamedTuple):
    attempt: str
    id: str
    # Whether it took back all or most of the attempt, and the files that both changed.
    is_whole: bool
    paths: list[str]


class Reverts:
    """The reverts that one commit reaches."""

    def __init__(self, database: Database, mask: bytes, *, is_complete: bool) -> None:
        self._database, self._mask = database, mask
        # False if only the newest part of the history has been read.
        self.is_complete = is_complete

    @cached_property
    def _pairs(self) -> dict[int, Revert]:
        rows = self._database.execute(
            "SELECT pair, attempt, revert, a.id, r.id, is_whole, paths FROM pairs"
            " JOIN commits a ON a.number = attempt JOIN commits r ON r.number = revert ORDER BY revert DESC"
        )
        return {
            pair: Revert(attempt, revert, bool(whole), os.fsdecode(paths).split("\0")[:-1])
            for pair, old, new, attempt, revert, whole, paths in (rows if self._mask else ())
            if self._mask[old : old + 1] == self._mask[new : new + 1] == b"\1"
        }

    @cached_property
    def in_force(self) -> list[Revert]:
        """Newest first, without those that were themselves taken back."""
        found, undone = [], set()
        for one in self._pairs.values():
            if one.id not in undone:
                found.append(one)
                undone |= {one.attempt} if one.is_whole else set()
        return found

    @cached_property
    def _by_attempt(self) -> dict[str, Revert]:
        return {one.attempt: one for one in sorted(self.in_force, key=lambda one: one.is_whole)}

    def of(self, attempt: str) -> Revert | None:
        return self._by_attempt.get(attempt)

    @cached_property
    def _ids(self) -> set[str]:
        ids: set[str] = set()
        for one in reversed(self._pairs.values()):
            ids.update([one.id] if one.attempt not in ids else [])
        return ids

    def is_revert(self, commit: str) -> bool:
        """One that takes back a revert is none: it is the attempt once more."""
        return commit in self._ids

    def by(self, revert: str) -> list[Revert]:
        return [one for one in self._pairs.values() if one.id == revert]

    def sharing(self, samples: Collection[int]) -> list[tuple[Revert, int]]:
        """Those in force that took back any of these runs of tokens, with how many of their sample."""
        query = "SELECT pair FROM samples WHERE sample IN (?)"
        counts = Counter(
            row[0] for row in self._database.rows_for(query, list(samples) if self._mask else [])
        )
        found = ((self._pairs.get(pair), count) for pair, count in counts.most_common())
        return [(one, count) for one, count in found if one and one in self.in_force]


class RevertIndex:
    def __init__(self, repository: Repository, *, read_only: bool = False) -> None:
        self._repository, self._read_only = repository, read_only
        self._is_on_disk = os.path.isdir(repository.state_path())
        self.database = self._open()

    def _open(self) -> Database:
        path = _path(self._repository) if self._is_on_disk else None
        return Database(self._repository, path, _SCHEMA, read_only=self._read_only)

    def close(self) -> None:
        self.database.close()

    def at(self, tip: str, most: int = EVERY_COMMIT) -> Reverts:
        """The reverts that `tip` reaches. Of commits that are new, only the newest `most` are read."""
        if (mask := self._saved_mask(tip)) is not None and most <= self._depth:
            return Reverts(self.database, mask, is_complete=self._depth == EVERY_COMMIT)
        with ExitStack() as stack:
            if self.database.is_saved:
                patience = float("inf") if most == EVERY_COMMIT else _SECONDS_FOR_THE_LOCK
                try:
                    stack.enter_context(locked(self._repository, LOCK, patience))
                except KybError:
                    return self._aside(tip, most)
            return self._update(tip, most)

    def _aside(self, tip: str, most: int) -> Reverts:
        """Another process is writing the file, so the newest commits are read into memory."""
        self.database.close()
        self.database = Database(self._repository, None, _SCHEMA)
        self._is_on_disk = True
        return self._update(tip, most)

    @cached_property
    def _stamp(self) -> str:
        """Deepening a clone gives it commits that are older than those already numbered."""
        return digest(repr([_FORMAT, sorted(self._repository.shallow_commits())]), 16)

    @property
    def _depth(self) -> int:
        """How far back the history was read."""
        return int(self.database.meta().get("depth", 0))

    def _saved_mask(self, tip: str) -> bytes | None:
        self.database.begin_reading()
        if self.database.meta().get("stamp") != self._stamp:
            return None
        saved = self.database.value("SELECT mask FROM tips WHERE tip = ?", tip)
        return None if saved is None else zlib.decompress(unsealed(saved, "the commits of a tip"))

    def _update(self, tip: str, most: int) -> Reverts:
        from git_kyb.sources.reverts.revert_writer import add_commits

        self.database.begin_reading()
        is_usable = self.database.meta().get("stamp") == self._stamp and self._depth == EVERY_COMMIT
        last = self.database.value("SELECT tip FROM tips ORDER BY rowid DESC LIMIT 1") if is_usable else ""
        rows = self._listed("--left-right", f"{last}...{tip}") if last else None
        if rows is None:
            is_usable, mask = False, bytearray()
            gone, wanted = [], self._listed(f"--max-count={min(most + 1, EVERY_COMMIT)}", tip) or []
        else:
            mask = bytearray(self._saved_mask(last) or b"")
            gone, wanted = ([row[1:] for row in rows if row[0] == side] for side in "<>")
        known = self._numbers([*gone, *wanted]) if is_usable else {}
        for commit in gone:
            mask[known[commit]] = 0
        new = [commit for commit in wanted if commit not in known]
        for commit in (one for one in wanted if one in known):
            mask += bytes(max(known[commit] + 1 - len(mask), 0))
            mask[known[commit]] = 1
        if is_usable and len(new) > most:
            return Reverts(self.database, bytes(mask), is_complete=False)
        if not self._is_on_disk and len(new) > _SHORT_HISTORY:
            self.database.close()
            self._is_on_disk = True
            self.database = self._open()
            return self.at(tip, most)
        with self.database.writing():
            if not is_usable:
                self.database.clear()
                self.database.set_meta(
                    stamp=self._stamp, depth=str(EVERY_COMMIT if len(new) <= most else most)
                )
            add_commits(self._repository, self.database, new[:most][::-1], mask)
            self.database.execute("INSERT INTO tips VALUES (?, ?)", tip, sealed(zlib.compress(mask, 1)))
            self.database.execute(
                "DELETE FROM tips WHERE rowid <= (SELECT max(rowid) FROM tips) - ?", _TIPS_KEPT
            )
        self.database.begin_reading()
        return Reverts(self.database, bytes(mask), is_complete=len(new) <= most)

    def _numbers(self, ids: Sequence[str]) -> dict[str, int]:
        return dict(self.database.rows_for("SELECT id, number FROM commits WHERE id IN (?)", ids))

    def _listed(self, *arguments: str) -> list[str] | None:
        """None if git fails, as for a tip that has been pruned."""
        done = self._repository.git("rev-list", *arguments, "--", check=False, environment=OFFLINE)
        return done.text.split() if done.ok else None


def _path(repository: Repository) -> str:
    return repository.state_path("index", "reverts.sqlite")


def discard_reverts(repository: Repository) -> None:
    with suppress(OSError):
        remove_database(_path(repository))
