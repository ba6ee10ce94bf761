"""A SQLite file that may be thrown away, and that may lie where nothing can be written."""

import os
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from weakref import WeakSet

from git_kyb.git.repository import Repository
from git_kyb.index import kept_connections

# A rebuild of a large store holds the write lock this long at the very most.
_BUSY_SECONDS = 900.0
_ROWS_A_QUERY = 900
_CANNOT_WRITE = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_PERM")
# Damaged files that this process could not remove, each with the time of its last change.
_damaged_files: set[tuple[str, int]] = set()

_CLOSED = sqlite3.connect(":memory:", check_same_thread=False)
_CLOSED.close()


class IndexDamaged(Exception):
    """The index contradicts itself."""


def cannot_write(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(_CANNOT_WRITE)


def literal(text: str) -> str:
    """Any text as SQL, for a query of `rows_for`, which takes no other values."""
    return f"CAST(x'{text.encode().hex()}' AS TEXT)"


def sealed(data: bytes) -> bytes:
    """The data with a checksum appended: SQLite notices damage to its own structure, but not to a value."""
    return data + zlib.crc32(data).to_bytes(4, "little")


def unsealed(stored: object, what: str) -> bytes:
    """The data that `sealed` was given. Raises IndexDamaged if the checksum is wrong."""
    if not isinstance(stored, bytes) or zlib.crc32(data := stored[:-4]).to_bytes(4, "little") != stored[-4:]:
        raise IndexDamaged(f"{what} is missing or garbled")
    return data


class Database:
    """A SQLite connection. With no path, or an unwritable file, changes go to a copy in memory."""

    def __init__(
        self, repository: Repository, path: str | None, schema: str, *, read_only: bool = False
    ) -> None:
        self._schema = "CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;" + schema
        writable = None if path is None or read_only else _open_for_writing(repository, path)
        self._file = kept_connections.identity(path) if writable and path else None
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()
        self.is_saved = writable is not None
        self._is_read_only_file = not writable and path is not None and _can_read(path)
        if writable:
            self._connection = writable
        elif self._is_read_only_file and path:
            self._connection = _open_for_reading(path)
        else:
            self._connection = _connect(":memory:")

    def close(self) -> None:
        if self._file is None:
            self._connection.close()
            return
        # A cursor that was not read to its end would hold the next user to today's state of the file.
        for cursor in list(self._cursors):
            cursor.close()
        self.end_reading()
        kept_connections.release(self._file, self._connection)
        self._file, self._connection = None, _CLOSED

    def execute(self, sql: str, *values: object) -> sqlite3.Cursor:
        cursor = self._connection.execute(sql, values)
        self._cursors.add(cursor)
        return cursor

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(sql, rows)

    def value(self, sql: str, *values: object) -> Any:
        row = self.execute(sql, *values).fetchone()
        return row[0] if row else None

    def rows(self, sql: str, *values: object) -> list[Any]:
        return self._connection.execute(sql, values).fetchall()

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.execute(sql, *values)]

    def rows_for(self, sql: str, wanted: Sequence[object]) -> Iterator[Any]:
        """The rows of a query whose `(?)` stands for any number of values."""
        for start in range(0, len(wanted), _ROWS_A_QUERY):
            part = wanted[start : start + _ROWS_A_QUERY]
            yield from self.execute(sql.replace("(?)", f"({','.join('?' * len(part))})"), *part)

    def meta(self) -> dict[str, str]:
        if not self.value("SELECT 1 FROM sqlite_master WHERE name = 'meta'"):
            return {}
        return dict(self.execute("SELECT name, value FROM meta"))

    def set_meta(self, **values: str) -> None:
        self.execute_many("INSERT OR REPLACE INTO meta VALUES (?, ?)", values.items())

    def clear(self) -> None:
        """Drop every table, and create this release's tables empty."""
        for table in self.column("SELECT name FROM sqlite_master WHERE type = 'table'"):
            self.execute(f'DROP TABLE "{table}"')
        for statement in self._schema.split(";"):
            self.execute(statement)

    def begin_reading(self) -> None:
        """Start a read transaction, which sees one state of the file whatever others write."""
        self.end_reading()
        self.execute("BEGIN")

    def end_reading(self) -> None:
        self._connection.rollback()

    @contextmanager
    def writing(self) -> Iterator[None]:
        self.end_reading()
        if self._is_read_only_file:
            copy = _connect(":memory:")
            self._connection.backup(copy)
            self._connection.close()
            self._connection, self._is_read_only_file = copy, False
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self._connection.commit()
        finally:
            self._connection.rollback()


def remove_database(path: str) -> None:
    kept_connections.close_all()
    for suffix in ("", "-wal", "-shm"):
        with suppress(OSError):
            os.unlink(path + suffix)
    with suppress(OSError):
        _damaged_files.add((path, os.stat(path).st_mtime_ns))


def _can_read(path: str) -> bool:
    try:
        return os.access(path, os.R_OK) and (path, os.stat(path).st_mtime_ns) not in _damaged_files
    except OSError:
        return False


def _connect(target: str, *, uri: bool = False) -> sqlite3.Connection:
    connection = sqlite3.connect(
        target, timeout=_BUSY_SECONDS, isolation_level=None, uri=uri, check_same_thread=False
    )
    connection.create_function("crc32", 2, zlib.crc32, deterministic=True)
    return connection


def _open_for_writing(repository: Repository, path: str) -> sqlite3.Connection | None:
    try:
        repository.make_folder(os.path.dirname(path))
        if not os.path.exists(path):
            # Not opened here: closing any descriptor of a file drops this process's locks on it.
            _connect(path).close()
            repository.share(path)
    except (OSError, sqlite3.OperationalError):
        return None
    if not os.access(os.path.dirname(path), os.W_OK) or not os.access(path, os.W_OK):
        return None
    if kept := kept_connections.take(path):
        return kept
    connection = _connect(path)
    # The switch to WAL does not wait for a busy file by itself.
    for pause in (0.001 * 2**attempt for attempt in range(14)):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise
            time.sleep(pause)
    connection.execute("PRAGMA synchronous = NORMAL")
    return connection


def _open_for_reading(path: str) -> sqlite3.Connection:
    """Open without making SQLite's side files."""
    escaped = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    mode = "mode=ro" if os.path.exists(f"{path}-wal") else "immutable=1"
    return _connect(f"file:{escaped}?{mode}", uri=True)
