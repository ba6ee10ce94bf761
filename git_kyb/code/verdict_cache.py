"""Verdicts kept between commands. Each holds while the files and the HEAD that it rests on are the same."""

import os
import sqlite3
import zlib
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from typing import Any

from git_kyb.code.checkout import Checkout
from git_kyb.code.verdict import Verdict
from git_kyb.entry.keys import digest
from git_kyb.git.repository import Repository

# Raise the number when a change to the judge changes verdicts.
_FILE = "verdicts-1.sqlite"


class VerdictCache:
    """A cache that cannot be read or written is done without."""

    def __init__(self, repository: Repository, checkout: Checkout) -> None:
        self._repository, self._checkout = repository, checkout
        self._path = repository.state_path("index", _FILE)
        self._marks: dict[str, str] = {}

    def get(self, question: str, anchor: str) -> Verdict | None:
        for state, now, proof in self._run(
            "SELECT state, now, proof FROM verdicts WHERE id = ?", _id(question)
        ):
            verdict = Verdict(anchor, state, os.fsdecode(now) or None)
            if proof == self._proof(verdict):
                return verdict
        return None

    def put(self, question: str, verdict: Verdict) -> None:
        row = (_id(question), verdict.state, os.fsencode(verdict.now or ""), self._proof(verdict))
        self._run("REPLACE INTO verdicts VALUES (?, ?, ?, ?)", *row)

    def absent(self, memory_state: str, anchors: Collection[str]) -> set[str]:
        """The anchors whose file or name the checkout lacks. Files are read anew if git's index changes."""
        proof = f"{memory_state} {self.head_mark}"
        with suppress(OSError):
            proof += f" {os.stat(f'{self._repository.git_dir}/index').st_mtime_ns}"
        name = f"absent {memory_state.partition(' ')[0]}"
        kept = self._run("SELECT now FROM verdicts WHERE id = ? AND proof = ?", name, proof)
        if not kept:
            kept = [(" ".join(map(_id, self._checkout.gone(anchors))),)]
            self._run("REPLACE INTO verdicts VALUES (?, '', ?, ?)", name, kept[0][0], proof)
        ids = set(kept[0][0].split())
        paths = set(self._checkout.gone({anchor.partition(":")[0] for anchor in anchors}))
        return {one for one in anchors if one.partition(":")[0] in paths or (ids and _id(one) in ids)}

    def _proof(self, verdict: Verdict) -> str:
        own = self._mark(verdict.anchor.partition(":")[0])
        if verdict.state in ("same", "changed") and not verdict.has_moved:
            return own
        return f"{own} {self._mark((verdict.now or '').partition(':')[0])} {self.head_mark}"

    def _mark(self, path: str) -> str:
        if path not in self._marks:
            text = self._checkout.text(path)
            self._marks[path] = (
                str(self._checkout.has(self._checkout.real(path)))
                if text is None
                else f"{len(text)}-{zlib.crc32(text.encode())}"
            )
        return self._marks[path]

    @cached_property
    def head_mark(self) -> str:
        """A text that changes when HEAD moves or the history is deepened. Asking git would take longer."""
        own, common = self._repository.git_dir, self._repository.common_dir
        head = _read(f"{own}/HEAD")
        tip = _read(f"{common}/{head.removeprefix('ref: ')}") if head.startswith("ref: ") else head
        return digest(f"{tip or self._repository.commit_id('HEAD')} {_read(f'{common}/shallow')}", 16)

    def _run(self, statement: str, *values: object) -> list[Any]:
        try:
            return self._database.execute(statement, values).fetchall() if self._database else []
        except sqlite3.Error as error:
            self._give_up(error)
            return []

    @cached_property
    def _database(self) -> sqlite3.Connection | None:
        try:
            is_new = not os.path.exists(self._path) or not os.path.getsize(self._path)
            if not os.path.isdir(os.path.dirname(self._path)):
                return None
            database = sqlite3.connect(self._path, timeout=0.2, isolation_level=None, check_same_thread=False)
            database.execute("PRAGMA synchronous = OFF")
            if is_new:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS verdicts (id PRIMARY KEY, state, now, proof) WITHOUT ROWID"
                )
                self._repository.share(self._path)
        except (sqlite3.Error, OSError) as error:
            self._give_up(error)
            return None
        return database

    def _give_up(self, error: Exception) -> None:
        self._database = None
        if isinstance(error, sqlite3.Error) and not isinstance(error, sqlite3.OperationalError):
            with suppress(OSError):
                os.unlink(self._path)

    def __del__(self) -> None:
        if database := self.__dict__.get("_database"):
            database.close()


def _id(question: str) -> str:
    """A hash, so that the cache keeps no word of an entry that is later scrubbed."""
    return digest(question, 24)


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read().strip()
    except OSError:
        return ""
