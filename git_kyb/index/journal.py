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


def changes(index: Index, limit: int | None = None) -> list[Change]:
    """Newest first, without the merges that changed no entry."""
    rows = index.database.execute(
        f"{_COMMITS} c WHERE NOT is_merge OR EXISTS (SELECT 1 FROM versions v WHERE v.seq = c.seq)"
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
