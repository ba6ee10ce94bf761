"""Verdicts kept between commands. Each holds while the files and the HEAD that it rests on are the same."""

import os
import sqlite3
import zlib
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from typing import Any

from git_kyb.code.anchors import lines_in, may_define
from git_kyb.code.checkout import Checkout
from git_kyb.code.verdict import Verdict
from git_kyb.entry.keys import digest
from git_kyb.git.repository import Repository

# Raise the number when a change to the judge changes verdicts.
_FILE = "verdicts-2.sqlite"
# How many files one question may parse that it is not about.
_MOST_PARSED = 4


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

    def absent(self, anchors: Collection[str], path: str) -> set[str]:
        """The anchors whose code may have moved to `path`, since their file or definition is not here."""
        by_file: dict[str, list[str]] = {}
        for anchor in anchors:
            by_file.setdefault(anchor.partition(":")[0], []).append(anchor)
        absent: set[str] = set()
        folders, may_parse = {*path.split("/")}, _MOST_PARSED
        for own in sorted(by_file, key=lambda one: (len(folders ^ {*one.split("/")}), one)):
            if not self._checkout.has(own):
                absent.update(by_file[own])
            elif own != path and may_share_code(own, path):
                symbols = sorted(one for one in by_file[own] if one[len(own) + 1 :])
                found, was_parsed = self._undefined(own, symbols, may_parse > 0) if symbols else ([], False)
                absent.update(found)
                may_parse -= was_parsed
        return absent

    def _undefined(self, path: str, anchors: list[str], may_parse: bool) -> tuple[list[str], bool]:
        """Those that a file does not define, and whether it was parsed to tell. Lines may be anywhere.

        Until a question has had room to parse it, a name that is left in an import or a call counts.
        """
        name, proof = _id(f"absent {path} {anchors}"), ""
        with suppress(OSError):
            status = os.stat(f"{self._repository.work_tree}/{path}")
            proof = f"{status.st_mtime_ns} {status.st_size}"
        proof = self._mark(path) if path in self._repository.unsaved else proof
        for state, marks in self._run(
            "SELECT state, now FROM verdicts WHERE id = ? AND proof = ?", name, proof
        ):
            if state == "parsed" or not may_parse:
                return [one for one, mark in zip(anchors, marks, strict=True) if mark == "-"], False
        text, inners = self._checkout.text(path) or "", [one[len(path) + 1 :] for one in anchors]
        has = [lines_in(one) is None and may_define(text, one) for one in inners]
        if is_parsed := may_parse and any(has):
            from git_kyb.code.source_file import SourceFile

            file = SourceFile(path, text)
            has = [is_named and bool(file.find(one)) for one, is_named in zip(inners, has, strict=True)]
        marks = "".join("+" if one else "-" for one in has)
        state = "parsed" if may_parse else "searched"
        self._run("REPLACE INTO verdicts VALUES (?, ?, ?, ?)", name, state, marks, proof)
        return [one for one, mark in zip(anchors, marks, strict=True) if mark == "-"], is_parsed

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


def may_share_code(path: str, other: str) -> bool:
    """Code moves only between files of one language. A folder may hold any."""
    endings = [os.path.splitext(one)[1].rstrip("x").replace("ts", "js") for one in (path, other)]
    return endings[1] in ("", endings[0])


def _id(question: str) -> str:
    """A hash, so that the cache keeps no word of an entry that is later scrubbed."""
    return digest(question, 24)


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read().strip()
    except OSError:
        return ""
