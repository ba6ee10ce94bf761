"""The commits of a store, as its audit log."""

from typing import NamedTuple

from git_kyb.index.index import Index


class Change(NamedTuple):
    id: str
    time: int
    author: str
    op: str
    agent: str | None
    reason: str | None
    keys: list[str]


_COMMITS = "SELECT seq, id, time, author, op, agent, reason FROM commits"


def changes(index: Index, limit: int | None = None, condition: str | None = None) -> list[Change]:
    """The commits, newest first, without merges that changed no entry.

    `condition` selects a past snapshot.
    """
    has_versions = f"EXISTS (SELECT 1 FROM versions v WHERE v.seq = c.seq AND {condition or 1})"
    rows = index.database.execute(
        f"{_COMMITS} c WHERE {'' if condition else 'NOT is_merge OR '}{has_versions}"
        " ORDER BY time DESC, depth DESC, id LIMIT ?",
        -1 if limit is None else limit,
    )
    return [_change(index, *row) for row in rows.fetchall()]


def change(index: Index, commit: str) -> Change | None:
    row = index.database.execute(f"{_COMMITS} WHERE id = ?", commit).fetchone()
    return _change(index, *row) if row else None


def commit_time(index: Index, commit: str) -> int | None:
    time: int | None = index.database.value("SELECT time FROM commits WHERE id = ?", commit)
    return time


def times(index: Index) -> list[int]:
    """Each second at which an entry changed."""
    return index.database.column("SELECT DISTINCT time FROM versions")


def tallies(index: Index, condition: str) -> list[tuple[int, str, str, str | None, int]]:
    """The time, author, operation, agent and number of entries of each write in a snapshot."""
    return index.database.execute(
        "SELECT c.time, author, op, agent, count(*) FROM versions v JOIN commits c USING (seq)"
        f" WHERE NOT is_merge AND {condition} GROUP BY seq"
    ).fetchall()


def versions_since(index: Index, condition: str, time: int) -> list[tuple[int, str, bool]]:
    """Each version in a snapshot from `time` on, oldest first: its time, its key, and if it has a file."""
    return index.database.execute(
        f"SELECT time, key, doc IS NOT NULL FROM versions v WHERE {condition} AND time >= ? ORDER BY rank",
        time,
    ).fetchall()


def commits_starting_with(index: Index, prefix: str) -> list[str]:
    return index.database.column(
        "SELECT id FROM commits WHERE id >= ? AND id < ? LIMIT 2", prefix, prefix + "g"
    )


def commits_after(index: Index, time: int) -> list[Change]:
    return [
        _change(index, *row) for row in index.database.execute(f"{_COMMITS} WHERE time > ?", time).fetchall()
    ]


def _change(
    index: Index,
    seq: int,
    commit: str,
    time: int,
    author: str,
    op: str,
    agent: str | None,
    reason: str | None,
) -> Change:
    keys = index.database.column("SELECT key FROM versions WHERE seq = ? ORDER BY key", seq)
    return Change(commit, time, author, op, agent, reason, keys)
