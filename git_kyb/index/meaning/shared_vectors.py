"""The vectors of commits, comments and documents that all of a user's clones share.

A vector is found by the hash of its text, and no text is kept. Those of entries never come here, so nothing
that is private or has been erased outlives its store.
"""

import os
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress

from git_kyb.index.database import IndexDamaged, unsealed
from git_kyb.index.meaning.model_files import user_cache_folder

MOST_BYTES = 128 * 1024 * 1024
_BUSY_SECONDS = 2
_ROWS_A_QUERY = 900
_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (name TEXT UNIQUE, data BLOB)"


def shared_vectors(model: str, hashes: Collection[str]) -> dict[str, bytes]:
    """Those that are there. A cache that cannot be read has none."""
    found, names = {}, [f"{model} {one}" for one in hashes]
    with suppress(OSError, sqlite3.Error, IndexDamaged), _opened() as cache:
        for start in range(0, len(names), _ROWS_A_QUERY):
            part = names[start : start + _ROWS_A_QUERY]
            query = f"SELECT name, data FROM vectors WHERE name IN ({','.join('?' * len(part))})"
            for name, data in cache.execute(query, part).fetchall():
                unsealed(data, "a shared vector")
                found[name.rpartition(" ")[2]] = data
    return found


def share_vectors(model: str, made: Mapping[str, bytes]) -> None:
    """When the cache is full, the quarter that came first makes room."""
    if not made:
        return
    with suppress(OSError, sqlite3.Error), _opened() as cache, cache:
        rows = ((f"{model} {name}", data) for name, data in made.items())
        cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
        pages, free, size = (
            cache.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
        if (pages - free) * size > MOST_BYTES:
            cache.execute(
                "DELETE FROM vectors WHERE rowid <= (SELECT (3 * min(rowid) + max(rowid)) / 4 FROM vectors)"
            )


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    folder = os.path.join(user_cache_folder(), "vectors")
    os.makedirs(folder, mode=0o700, exist_ok=True)
    path = os.path.join(folder, "shared.sqlite")
    if not os.path.exists(path):
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    try:
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS)) as cache:
            # Each vector has a checksum, and a file that a crash has damaged is begun anew.
            cache.execute("PRAGMA synchronous = OFF")
            cache.execute(_SCHEMA)
            yield cache
    except (sqlite3.DatabaseError, IndexDamaged) as error:
        if not isinstance(error, sqlite3.OperationalError):
            os.unlink(path)
        raise
