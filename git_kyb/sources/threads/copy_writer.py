"""Changing the local copy. Every text is masked and cleaned here, before it reaches the disk."""

import os
import sqlite3
from collections.abc import Collection, Iterable
from functools import cached_property

from git_kyb.git.repository import Repository
from git_kyb.index.database import Database, remove_database
from git_kyb.sources.document import masked
from git_kyb.sources.threads.cleaning import said_in, template_lines
from git_kyb.sources.threads.local_copy import FORMAT, copy_path, is_damage, open_database, thread_in
from git_kyb.sources.threads.records import Post, Thread, Withdrawn

# What a thread lacks: nothing, the posts that no list of the project has, or a look for deleted posts too.
NOTHING, UNLISTED_POSTS, ALL_POSTS = range(3)
_LONGEST_TITLE, _LONGEST_CODE = 300, 2000


class CopyWriter:
    """Make the changes inside `writing()`."""

    def __init__(self, repository: Repository, project: str, *, is_new: bool = False) -> None:
        self._repository = repository
        if is_new:
            remove_database(copy_path(repository))
        self.database: Database = open_database(repository)
        self.database.execute("PRAGMA secure_delete = ON")
        self.writing, self.close = self.database.writing, self.database.close
        if not self.database.meta():
            with self.writing():
                self.database.clear()
                self.database.set_meta(format=FORMAT, project=project, id=os.urandom(8).hex(), change="0")

    @cached_property
    def _templates(self) -> Collection[str]:
        return template_lines(self._repository)

    def put(self, records: Iterable[Thread | Post | Withdrawn]) -> None:
        """A thread comes before its description. One that has not been updated is passed over with it."""
        unchanged = set()
        for one in records:
            if isinstance(one, Withdrawn):
                self._drop_thread(one.name)
            elif isinstance(one, Thread):
                unchanged |= set() if self._put_thread(one) else {one.name}
            elif not (one.kind == "description" and one.thread in unchanged):
                self._put_post(one)

    def replace_posts(self, name: str, kinds: Collection[str], posts: Collection[Post]) -> None:
        """These are all the thread's posts of those kinds, so any other has been deleted."""
        self.put(posts)
        present = {post.id for post in posts}
        for post, kind in self.database.rows("SELECT id, kind FROM posts WHERE thread = ?", name):
            if kind in kinds and post not in present:
                self._drop_post(post, name)
        self.database.execute("UPDATE threads SET lacks = ? WHERE name = ?", NOTHING, name)

    def set_members(self, names: Iterable[str]) -> None:
        self.database.execute("DELETE FROM members")
        self.database.execute_many("INSERT OR IGNORE INTO members VALUES (?)", ([name] for name in names))

    def lacking(self, what: int) -> list[Thread]:
        return [*map(thread_in, self.database.rows("SELECT * FROM threads WHERE lacks = ?", what))]

    def posts(self, name: str) -> list[Post]:
        return [Post(*row) for row in self.database.rows("SELECT * FROM posts WHERE thread = ?", name)]

    def review_counts(self) -> dict[str, int]:
        """How many exchanges each pull request has on its diff."""
        query = "SELECT thread, count(*) FROM posts WHERE path > '' AND answers = '' GROUP BY thread"
        return dict(self.database.rows(query))

    def threads_so_far(self) -> tuple[int, int]:
        """How many there are, and how many there would be with every number up to the highest."""
        rows = self.database.rows(
            "SELECT count(*), max(substr(name, 2) + 0) FROM threads GROUP BY substr(name, 1, 1)"
        )
        return sum(row[0] for row in rows), sum(row[1] for row in rows)

    def _put_thread(self, thread: Thread) -> bool:
        thread = thread._replace(title=" ".join(_masked(thread.title).split())[:_LONGEST_TITLE])
        held = self.database.rows("SELECT * FROM threads WHERE name = ?", thread.name)
        if held and held[0][: len(thread)] == thread:
            return False
        self._insert("threads", (*thread, 0, ALL_POSTS if held else UNLISTED_POSTS))
        self._note_change(thread.name)
        return True

    def _put_post(self, post: Post) -> None:
        is_description = post.kind == "description"
        text = said_in(_masked(post.text), self._templates if is_description else None)
        code, above = (lines and _masked(lines)[-_LONGEST_CODE:] for lines in (post.code, post.above))
        post = post._replace(text=text, code=code, above=above)
        # A description stands for its thread's title too, so it is kept even if it says nothing.
        if not (text or is_description):
            self._drop_post(post.id, post.thread)
        elif self.database.rows("SELECT * FROM posts WHERE id = ?", post.id) != [post]:
            self._insert("posts", post)
            self._note_change(post.thread)

    def _drop_thread(self, name: str) -> None:
        self.database.execute("DELETE FROM posts WHERE thread = ?", name)
        if self.database.execute("DELETE FROM threads WHERE name = ?", name).rowcount:
            self._note_change(name)

    def _drop_post(self, post: str, name: str) -> None:
        if self.database.execute("DELETE FROM posts WHERE id = ?", post).rowcount:
            self._note_change(name)

    def _insert(self, table: str, row: tuple[object, ...]) -> None:
        self.database.execute(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", *row)

    def _note_change(self, name: str) -> None:
        change = int(self.database.value("SELECT value FROM meta WHERE name = 'change'")) + 1
        self.database.set_meta(change=str(change))
        self.database.execute("UPDATE threads SET change = ? WHERE name = ?", change, name)


def _masked(text: str) -> str:
    """JSON can hold half of a character, which SQLite cannot."""
    return masked(text.encode(errors="replace").decode().replace("\0", ""))


def is_copy_of(repository: Repository, project: str, *, checks_for_damage: bool = False) -> bool:
    if not os.path.exists(copy_path(repository)):
        return False
    database = None
    try:
        meta = (database := open_database(repository)).meta()
        is_sound = not checks_for_damage or database.value("PRAGMA quick_check") == "ok"
        return is_sound and (meta.get("format"), meta.get("project")) == (FORMAT, project)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        return False
    finally:
        if database:
            database.close()
