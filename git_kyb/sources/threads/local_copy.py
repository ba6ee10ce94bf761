"""The downloaded threads. They lie beside the index, so that rebuilding that needs no network."""

import os
import re
import sqlite3
from collections.abc import Sequence
from typing import Any, NamedTuple

from git_kyb.git.config import BOOLEANS
from git_kyb.git.repository import Repository
from git_kyb.index.database import Database, IndexDamaged, remove_database
from git_kyb.sources.document import masked
from git_kyb.sources.threads.records import Post, Thread

SETTING, FOLDER = "kyb.threads", "threads"
# A copy of another format is not read, and the next download replaces it.
FORMAT = "2"
# `change` rises whenever a thread or one of its posts changes. `lacks` is what remains to be asked for.
_SCHEMA = f"""
CREATE TABLE threads ({", ".join(Thread._fields)}, change, lacks, PRIMARY KEY (name));
CREATE INDEX threads_by_merge ON threads (merge_commit);
CREATE INDEX threads_by_head ON threads (head_commit);
CREATE INDEX threads_by_author ON threads (author);
CREATE TABLE posts ({", ".join(Post._fields)}, PRIMARY KEY (id));
CREATE INDEX posts_by_thread ON posts (thread);
CREATE INDEX posts_by_path ON posts (path);
CREATE TABLE members (name TEXT PRIMARY KEY) WITHOUT ROWID;"""
_ADDRESS = re.compile(
    r"(?P<project>https?://\S+?)(?:/-)?/(?P<kind>pull|issues|work_items|merge_requests)/(?P<number>\d{1,12})\b"
)
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


class WholeThread(NamedTuple):
    thread: Thread
    # Oldest first, beginning with the description if it has one.
    posts: list[Post]


def is_switched_on(repository: Repository) -> bool:
    return BOOLEANS.get((repository.config.get(SETTING) or "").lower(), True)


def copy_path(repository: Repository) -> str:
    return repository.state_path(FOLDER, "threads.sqlite")


def open_database(repository: Repository, *, read_only: bool = False) -> Database:
    return Database(repository, copy_path(repository), _SCHEMA, read_only=read_only)


def thread_in(row: Sequence[Any]) -> Thread:
    return Thread(*row[: len(Thread._fields)])._replace(is_pull_request=bool(row[1]))


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(_DAMAGE)


class LocalCopy:
    """Reads the copy. It is false, and finds nothing, where there is none or `kyb.threads` is off."""

    def __init__(self, repository: Repository, *, read_only: bool = False) -> None:
        self.repository, self.read_only = repository, read_only
        self.exists = os.path.exists(copy_path(repository))
        self._database: Database | None = None
        self.meta: dict[str, str] = {}
        if self.exists and is_switched_on(repository):
            try:
                self._database = open_database(repository, read_only=read_only)
                self.meta = self._database.meta()
            except sqlite3.DatabaseError as error:
                raise self._given_up(error) from None

    def __bool__(self) -> bool:
        return self.meta.get("format") == FORMAT

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database, self.meta = None, {}

    @property
    def stamp(self) -> str:
        """Differs after every change to the copy."""
        return f"{self.meta['id']} {self.meta['change']}" if self else ""

    @property
    def is_complete(self) -> bool:
        """Whether a download has come to its end, and none has been cut short since."""
        return bool(self and self.meta.get("checked") and not self.meta.get("unfinished"))

    def changes(self) -> dict[str, str]:
        """A stamp for each thread, the newest thread first."""
        rows = self._rows("SELECT name, change FROM threads ORDER BY updated DESC")
        return {name: f"{self.meta['id']} {change}" for name, change in rows}

    def counts(self) -> tuple[int, int]:
        """How many pull requests there are, and how many issues."""
        found = dict(self._rows("SELECT is_pull_request, count(*) FROM threads GROUP BY 1"))
        return found.get(1, 0), found.get(0, 0)

    def thread(self, name: str) -> Thread | None:
        return self._first_thread("name = ?", name)

    def merged_as(self, commit: str) -> Thread | None:
        """The pull request whose merge the site recorded with this commit."""
        return self._first_thread("head_commit = ?1 OR merge_commit = ?1 ORDER BY closed", commit)

    def posts(self, name: str, until: int | None = None) -> list[Post]:
        return self._posts("thread = ?", name, until)

    def reviews_of(self, path: str, until: int | None = None) -> list[Post]:
        return self._posts("path = ?", path, until)

    def whole_thread(self, address: str, until: int | None = None) -> WholeThread | None:
        """The thread at its own URL or a comment's, or with a name such as `#12`, as it was at `until`."""
        thread = self.named(address)
        if thread is None or (until is not None and thread.created > until):
            return None
        # The rules for secrets may have grown since the download.
        posts = [post._replace(text=masked(post.text)) for post in self.posts(thread.name, until)]
        return WholeThread(thread.at(until)._replace(title=masked(thread.title)), posts)

    def named(self, address: str) -> Thread | None:
        if not (found := _ADDRESS.match(address := address.strip())):
            return self.thread(address)
        thread = self.thread(f"{'!' if found['kind'] == 'merge_requests' else '#'}{found['number']}")
        own = thread and _ADDRESS.match(thread.url)
        return thread if own and own["project"].lower() == found["project"].lower() else None

    def is_by_insider(self, post: Post) -> bool:
        """Whether a member of the project wrote it, or someone whose pull request has been merged."""
        query = (
            "SELECT 1 FROM members WHERE name = ?1"
            " UNION ALL SELECT 1 FROM threads WHERE author = ?1 AND state = 'merged' LIMIT 1"
        )
        return bool(post.is_insider or (post.author and self._rows(query, post.author)))

    def _first_thread(self, condition: str, value: str) -> Thread | None:
        return next(
            map(thread_in, self._rows(f"SELECT * FROM threads WHERE {condition} LIMIT 1", value)), None
        )

    def _posts(self, condition: str, value: str, until: int | None) -> list[Post]:
        order = "ORDER BY kind != 'description', time, length(id), id"
        posts = (Post(*row) for row in self._rows(f"SELECT * FROM posts WHERE {condition} {order}", value))
        return [post for post in posts if until is None or post.written <= until]

    def _rows(self, sql: str, *values: object) -> Sequence[Any]:
        try:
            return self._database.rows(sql, *values) if self._database and self else []
        except sqlite3.DatabaseError as error:
            raise self._given_up(error) from None
        except UnicodeEncodeError:
            # A path that is not valid text is no path on the site.
            return []

    def _given_up(self, error: sqlite3.DatabaseError) -> Exception:
        """A damaged copy is removed, so that answers go on without it until the next download."""
        self.close()
        if not is_damage(error):
            return error
        remove_database(copy_path(self.repository))
        return IndexDamaged(f"the copy of the threads is damaged: {error}")
