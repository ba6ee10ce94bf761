"""Keeping the posts of the local copy in the index of the sources.

They belong to no commit, so they are added to a view after it has been made or loaded.
"""

import json
import math
import time
from array import array
from collections.abc import Iterator, Mapping, Sequence

from git_kyb.entry.keys import digest
from git_kyb.index.columns import Column
from git_kyb.index.database import sealed, unsealed
from git_kyb.index.progress import Progress
from git_kyb.sources.document import Document, masked
from git_kyb.sources.source_index import SourceIndex, packed_numbers
from git_kyb.sources.table import SILENT, THREAD
from git_kyb.sources.threads.records import Post, Thread

# For each document: since when its post has read so, or 0 if it is no present post.
_WRITTEN = "written"
_THREADS_A_STEP = {True: 25, False: 400}
_LONGEST_CONTEXT = 400
# A shorter one would be found by its thread's title alone.
_SHORTEST_POST = 20


def document_of(thread: Thread, post: Post, asked: Post | None = None) -> Document:
    """`asked` is the post that it answers."""
    return Document(
        *(THREAD, post.url, masked(thread.title), masked(post.text), post.time, post.author),
        paths=[post.path] if post.path else [],
        thread=thread.name,
        line=post.line,
        context=masked(asked.text)[:_LONGEST_CONTEXT] if asked else "",
    )


def description_of(thread: Thread, posts: Sequence[Post]) -> Post:
    """An empty one where the thread has none."""
    empty = Post("", thread.name, "description", thread.url, thread.author, thread.created, "")
    return next((post for post in posts if post.kind == "description"), empty)


def posts_at(index: SourceIndex, until: int | None) -> bytes:
    """A byte for each document, which is 1 for a post that had been written by then."""
    written = Column(index.database, _WRITTEN, "I").read(index.size)
    return bytes(map(bool, written) if until is None else (0 < one <= until for one in written))


def docs_of_threads(index: SourceIndex, names: Sequence[str]) -> set[int]:
    rows = index.database.rows_for("SELECT docs FROM threads WHERE name IN (?)", names)
    return {doc for (docs,) in rows for doc in array("I", unsealed(docs, "the posts of a thread"))}


def take_in_threads(index: SourceIndex, deadline: float, progress: Progress) -> bool:
    """Make the index agree with the copy, newest first. False if time ran out. The caller holds the lock."""
    stamp, wanted = index.threads.stamp, index.threads.changes()
    held = dict(index.database.rows("SELECT name, stamp FROM threads"))
    names = [*(held.keys() - wanted.keys()), *(name for name in wanted if held.get(name) != wanted[name])]
    step = _THREADS_A_STEP[deadline < math.inf]
    for start in range(0, len(names), step):
        if start and time.monotonic() > deadline:
            return False
        progress("Indexing threads", start, len(names))
        _replace(index, {name: wanted.get(name) for name in names[start : start + step]})
    if names:
        progress("Indexing threads", len(names), len(names))
    with index.database.writing():
        index.database.set_meta(threads=stamp)
    return True


def _documents(index: SourceIndex, name: str) -> Iterator[tuple[Document, int]]:
    if thread := index.threads.thread(name):
        posts = {post.id: post for post in index.threads.posts(name)}
        for post in posts.values():
            if post.kind == "description" or len(post.text.encode()) >= _SHORTEST_POST:
                yield document_of(thread, post, posts.get(post.answers)), post.written


def _replace(index: SourceIndex, stamps: Mapping[str, str | None]) -> None:
    from git_kyb.sources.source_writer import add_documents

    database = index.database
    # Named by its content, so that a new comment does not index the whole thread again.
    posts = {
        name: {f"post {digest(json.dumps(one[0]), 32)}": one for one in _documents(index, name)}
        for name in stamps
    }
    every = {key: one for own in posts.values() for key, one in own.items()}
    with database.writing():
        before = docs_of_threads(index, list(stamps))
        numbers = index.numbers_of(list(every))
        numbers |= add_documents(index, {key: one for key, (one, _) in every.items() if key not in numbers})
        written, gone = Column(database, _WRITTEN, "I"), before - {*numbers.values()}
        for doc, moment in [*((numbers[key], one[1]) for key, one in every.items()), *((n, 0) for n in gone)]:
            written.set(doc, moment)
        written.save()
        # What its author took back is not kept here either.
        blank = sealed(json.dumps(Document(SILENT, "", "", "")).encode())
        database.execute("PRAGMA secure_delete = ON")
        database.execute_many(
            "UPDATE docs SET name = doc, text_hash = '', content = ? WHERE doc = ?",
            ((blank, doc) for doc in gone),
        )
        database.execute_many("DELETE FROM threads WHERE name = ?", ([name] for name in stamps))
        database.execute_many(
            "INSERT INTO threads VALUES (?, ?, ?)",
            (
                (name, stamp, sealed(packed_numbers(numbers[key] for key in posts[name])))
                for name, stamp in stamps.items()
                if stamp
            ),
        )
