"""Commits and sections of documents as the rows of an answer."""

import os
import posixpath
import re
import shlex
from collections.abc import Callable, Collection
from functools import cached_property
from typing import cast

from git_kyb.index.words.snippets import marks, snippet
from git_kyb.read.source_types import Source, SourceType
from git_kyb.sources.authors import Mailmap
from git_kyb.sources.document import Document
from git_kyb.sources.reverts.revert_index import Revert, Reverts
from git_kyb.sources.source_index import SourceIndex, View
from git_kyb.sources.table import CHANGELOG_ITEM, COMMENT, COMMIT, SECTION, SILENT, SOURCE_OF_KIND, THREAD
from git_kyb.text.markup import without_markup
from git_kyb.text.page_markup import page_text, without_directives
from git_kyb.text.reasons import telling_part
from git_kyb.text.secrets import redact
from git_kyb.text.times import iso

_SHORT_ID = 10
_REVERTED = {True: "reverted", False: "partly reverted"}
_LONGEST_TITLE = 300
# Of the first results' snippets, in characters. The last holds for all that follow.
_WIDTHS = (600, 480, 380, 220)
_READABLE: dict[int, Callable[[str], str]] = {
    SECTION: page_text,
    COMMENT: without_directives,
    THREAD: without_markup,
}


def source_row(
    document: Document, terms: Collection[str] = (), rank: int = 0, *, revert: Revert | None = None
) -> Source:
    """The row of a document. For a part of a file, `SourceRows` adds the place."""
    text = _READABLE.get(document.kind, str)(document.text)
    # The source was masked as a whole, but joining its lines may have put a value beside its name.
    title, text = redact(document.title)[:_LONGEST_TITLE], redact(text)
    if document.kind == CHANGELOG_ITEM:
        # Its title is its first sentence, or the start of that.
        text = "…" * title.endswith("…") + text.removeprefix(title.removesuffix("…"))
    width = _WIDTHS[min(rank, len(_WIDTHS) - 1)]
    excerpt = snippet(telling_part(text, title, terms, width), terms, width + width // 4)
    return Source(
        type=cast(SourceType, SOURCE_OF_KIND[document.kind].type),
        id=document.id,
        title=title,
        snippet=excerpt.text,
        time=iso(document.time),
        author=document.author or None,
        line=None,
        headings=list(map(redact, document.headings)),
        release=document.release or None,
        status=_REVERTED[revert.is_whole] if revert else redact(document.status) or None,
        outdated=revert.is_whole if revert else document.is_outdated,
        replaced_by=revert and revert.id,
        open=f"git show {document.id[:_SHORT_ID]}",
        marks=excerpt.marks,
        title_marks=marks(title, terms) if terms else [],
        symbol=document.symbol or None,
        also=[],
    )


class SourceRows:
    """Makes rows of the documents of one view."""

    def __init__(
        self, index: SourceIndex, view: View, reverts: Callable[[], Reverts], *, is_head: bool
    ) -> None:
        self._reverts = reverts
        self._index, self._view, self._is_head = index, view, is_head
        self._database, self._mailmap = index.database, Mailmap(index.repository)
        self._last_changes: dict[str, Document | None] = {}

    def row(
        self, doc: int | None, document: Document, line: int | None, terms: Collection[str], rank: int
    ) -> Source:
        if document.kind in (COMMIT, SILENT):
            document = document._replace(author=self._mailmap.author(document))
            return source_row(document, terms, rank, revert=self._reverts().of(document.id))
        if document.kind == THREAD:
            thread = self._index.threads.thread(document.thread)
            merges = filter(None, (thread.merge_commit, thread.head_commit)) if thread else ()
            revert = next(filter(None, map(self._reverts().of, merges)), None)
            row = source_row(document, terms, rank, revert=revert)
            row.number, row.state = int(document.thread[1:]), thread and thread.at(self._view.until).state
            row.path, row.line = next(iter(document.paths), None), document.line
            row.open = f"git kyb show {shlex.quote(document.id)}"
            return row
        row = source_row(document, terms, rank)
        blob, places = self._file(document.id)
        row.line = line or next((start for own, start in places if own == doc), 1)
        row.replaced_by = self._successor_id(document)
        row.open = self._command_to_open(document.id, blob, row.line)
        if last := self._last_change(document.id):
            row.time = iso(document.time or last.time)
            # Whoever last changed a changelog or some code seldom wrote this part of it.
            row.author = self._mailmap.author(last) if document.kind == SECTION else None
        elif not document.time:
            row.time = iso(self._index.repository.commit_time(self._view.tip))
        return row

    def _successor_id(self, document: Document) -> str | None:
        doc = self.successor(document)
        return None if doc is None else self._index.documents([doc])[doc].id

    def successor(self, document: Document) -> int | None:
        """The revert of a commit, or the first section of the decision record that supersedes one."""
        if document.kind == COMMIT:
            revert = self._reverts().of(document.id)
            return self._index.numbers_of([revert.id]).get(revert.id) if revert and revert.is_whole else None
        if not document.replaced_by:
            return None
        path = self._record_named(document.replaced_by, posixpath.dirname(document.id))
        return next((doc for doc, _ in self._file(path)[1]), None) if path != document.id else None

    @cached_property
    def _files(self) -> set[int]:
        return set(self._view.files)

    def _file(self, path: str) -> tuple[str, list[tuple[int, int]]]:
        """The blob that the view has at a path, and its documents with their lines."""
        for (_, blob), file in self._index.versions_of([path]).items():
            if file in self._files:
                return blob, list(self._index.places_in([file]))
        return "", []

    def _record_named(self, name: str, folder: str) -> str:
        """The path of a decision record, which another names by a link or by its number."""
        number = re.fullmatch(r"adr-(\d+)", name)
        if number is None:
            return posixpath.normpath(posixpath.join(folder, name))
        start = posixpath.join(folder, "")
        query = "SELECT path, file FROM files WHERE path BETWEEN ? AND ? ORDER BY path"
        for path, file in self._database.execute(query, start, f"{start}\U0010ffff").fetchall():
            own = re.match(r"[^\d/]*(\d{1,9})", path[len(start) :])
            if own and int(own[1]) == int(number[1]) and file in self._files:
                return str(path)
        return ""

    def _last_change(self, path: str) -> Document | None:
        if path not in self._last_changes:
            touches = filter(
                self._view.holds, self._database.column("SELECT doc FROM touches WHERE path = ?", path)
            )
            last = max(touches, key=self._index.times.__getitem__, default=None)
            if last is None:
                from git_kyb.sources.commits import last_change

                self._last_changes[path] = last_change(self._index.repository, self._view.tip, path)
            else:
                self._last_changes[path] = self._index.documents([last])[last]
        return self._last_changes[path]

    def _command_to_open(self, path: str, blob: str, line: int) -> str:
        repository = self._index.repository
        if (
            self._is_head
            and path.isprintable()
            and repository.work_tree
            and os.path.isfile(f"{repository.work_tree}/{path}")
        ):
            near = os.path.relpath(f"/{path}", f"/{repository.prefix}")
            return f"less +{line} {shlex.quote(f'./{near}' if near.startswith(('-', '+')) else near)}"
        # A name that is not UTF-8 cannot be typed as it is shown.
        name = (
            f"{self._view.tip[:_SHORT_ID]}:{path}"
            if path.isascii() and path.isprintable()
            else blob[:_SHORT_ID]
        )
        return f"git show {shlex.quote(name)}"
