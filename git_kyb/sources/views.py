"""Working out which documents count at a commit, and indexing those that are new.

A view is made from the last one, so that a commit or a branch switch costs only what it changes.
"""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

from git_kyb.code.commits import OFFLINE
from git_kyb.entry.keys import digest
from git_kyb.errors import KybError
from git_kyb.git.in_thread import meanwhile
from git_kyb.git.locks import locked
from git_kyb.index.docset import DocSet
from git_kyb.index.progress import Progress, no_progress
from git_kyb.sources.source_index import SourceIndex, View
from git_kyb.sources.table import DOCS, SOURCES, source_reading
from git_kyb.sources.tracked_files import DOCS_SETTING, absent_blobs, changed_documents

LOCK = "sources"
# Listing a long history takes seconds, so a caller with a deadline begins with its newest part.
_DEPTHS = (5000, 50_000, -1)
# A caller with a deadline takes small steps. Large ones are quicker in all.
_COMMITS_A_STEP = {True: 500, False: 4000}
_FILES_A_STEP = {True: 25, False: 200}
_SECONDS_FOR_THE_LOCK = 0.3


def view_of(
    index: SourceIndex,
    tip: str,
    *,
    seconds: float = math.inf,
    may_add: bool = True,
    is_past: bool = False,
    until: int | None = None,
    progress: Progress = no_progress,
) -> View:
    """The view of a commit, with the threads as they were at `until`.

    It is incomplete if time ran out, or if what it lacks could not be added.
    """
    deadline = time.monotonic() + seconds
    view = _view_of_code(index, tip, seconds, may_add, is_past, progress)._replace(until=until)
    if not (index.threads or (index.threads_stamp and not index.threads.exists)):
        return view
    from git_kyb.sources.thread_posts import posts_at, take_in_threads

    is_current = index.threads_stamp == index.threads.stamp
    if not is_current:
        with _turn_to_add(index, may_add, is_hurried=seconds < math.inf) as may_add:
            # Another process may have downloaded more while this one waited.
            index.close_threads()
            is_current = may_add and take_in_threads(index, deadline, progress)
            index.refresh()
    posts = DocSet(posts_at(index, until) if index.threads else b"")
    mask = (DocSet(view.mask.ljust(index.size, b"\0")) | posts).mask
    return view._replace(mask=mask, is_complete=view.is_complete and (is_current or not index.threads))


@contextmanager
def _turn_to_add(index: SourceIndex, may_add: bool, *, is_hurried: bool) -> Iterator[bool]:
    """Whether documents may be added, which only one process at a time does."""
    with ExitStack() as stack:
        if may_add and index.database.is_saved:
            try:
                patience = _SECONDS_FOR_THE_LOCK if is_hurried else math.inf
                stack.enter_context(locked(index.repository, LOCK, patience))
            except KybError:
                may_add = False
            index.refresh()
        yield may_add


def _view_of_code(
    index: SourceIndex, tip: str, seconds: float, may_add: bool, is_past: bool, progress: Progress
) -> View:
    repository = index.repository
    index.tip = tip
    settings = digest(repr([repository.config.all(DOCS_SETTING), sorted(repository.shallow_commits())]), 16)
    is_hurried = seconds < math.inf
    # Work without a deadline also looks whether a partial clone has fetched more since.
    if (saved := index.saved_view(settings, tip)) and (is_hurried or not saved.absent):
        return saved
    deadline = time.monotonic() + seconds
    with _turn_to_add(index, may_add, is_hurried=is_hurried) as may_add:
        base = index.saved_view(settings, tip) or index.saved_view(settings)
        view = _Builder(index, tip, deadline, may_add, progress).build(base)
        if view.is_complete and may_add:
            index.save_view(view, settings, is_past=is_past)
        index.refresh()
    return view


class _Builder:
    def __init__(
        self, index: SourceIndex, tip: str, deadline: float, may_add: bool, progress: Progress
    ) -> None:
        self._index, self._repository, self._tip = index, index.repository, tip
        self._deadline, self._is_hurried = deadline, deadline < math.inf
        self._may_add, self._progress = may_add, progress
        self._mask = bytearray()
        self._files: set[int] = set()
        self._absent = 0
        self._is_complete = True

    def build(self, base: View | None) -> View:
        new_commits = self._commits_since(base) if base else None
        if base is None or new_commits is None:
            base, self._mask, self._files = None, bytearray(), set()
        # Commits and documents take turns, so that an answer in a hurry has some of both.
        work = [
            self._all_commits() if new_commits is None else self._take_commits(new_commits),
            self._documents(base),
        ]
        while work:
            turn = work.pop(0)
            work += [turn] if next(turn, False) else []
        return View(self._tip, bytes(self._mask), sorted(self._files), self._absent, self._is_complete)

    def _commits_since(self, base: View) -> list[str] | None:
        """Start from another view, less the commits that only it has. Returns those that it lacks."""
        rows = self._list_commits("--left-right", f"{base.tip}...{self._tip}")
        if rows is None:
            return None
        self._mask, self._files = bytearray(base.mask), set(base.files)
        self._mark(list(self._index.numbers_of([row[1:] for row in rows if row[0] == "<"]).values()), 0)
        return [row[1:] for row in rows if row[0] == ">"]

    def _all_commits(self) -> Iterator[bool]:
        done = 0
        for depth in _DEPTHS if self._is_hurried else _DEPTHS[-1:]:
            ids = self._list_commits(f"--max-count={depth}", self._tip)
            yield from self._take_commits((ids or [])[done:])
            if ids is None or (len(ids) == depth and time.monotonic() > self._deadline):
                self._is_complete = False
            if ids is None or len(ids) != depth or not self._is_complete:
                return
            done = depth

    def _take_commits(self, ids: Sequence[str]) -> Iterator[bool]:
        known = self._index.numbers_of(ids)
        self._mark(list(known.values()))
        new = [commit for commit in ids if commit not in known]
        step, reading = _COMMITS_A_STEP[self._is_hurried], None
        for part in self._steps("Indexing commits", len(new), step):
            from git_kyb.sources.commits import commits_in, log_of
            from git_kyb.sources.source_writer import add_commits

            log = reading() if reading else log_of(self._repository, new[part])
            # Git reads the next commits while these are indexed.
            following = new[part.stop : part.stop + step]
            reading = meanwhile(partial(log_of, self._repository, following)) if following else None
            self._mark(list(add_commits(self._index, list(commits_in(self._repository, log))).values()))
            yield True

    def _documents(self, base: View | None) -> Iterator[bool]:
        changes = (
            changed_documents(self._repository, base.tip, self._tip) if base and not base.absent else None
        )
        if changes is None:
            self._set_files(list(self._files), 0)
            changes = changed_documents(self._repository, None, self._tip)
        if changes is None:
            self._absent = 1
            return
        known = self._index.versions_of([one.path for one in changes])
        olds = (known.get((one.path, one.old_blob or "")) for one in changes)
        self._set_files([file for file in olds if file is not None], 0)
        wanted = [(known.get((one.path, one.blob)), one) for one in changes if one.blob]
        self._set_files([file for file, _ in wanted if file is not None], 1)
        new = [one for file, one in wanted if file is None]
        absent = absent_blobs(self._repository, self._tip) if new else set()
        self._absent = sum(one.blob in absent for one in new)
        # Documents come before code, and those near the top, such as the README, first.
        new = sorted(
            (one for one in new if one.blob not in absent),
            key=lambda one: (source_reading(one.path) != SOURCES[DOCS], one.path.count("/")),
        )
        for part in self._steps("Indexing documents", len(new), _FILES_A_STEP[self._is_hurried]):
            from git_kyb.sources.source_writer import add_files

            self._set_files(add_files(self._index, new[part]), 1)
            yield True

    def _steps(self, label: str, total: int, step: int) -> Iterator[slice]:
        """Slices of some work, for as long as there is time. The first is always done."""
        for start in range(0, total, step):
            if not self._may_add or (start and time.monotonic() > self._deadline):
                self._is_complete = False
                return
            self._progress(label, start, total)
            yield slice(start, start + step)
        if total:
            self._progress(label, total, total)

    def _list_commits(self, *arguments: str) -> list[str] | None:
        """None if git fails, as for a commit that has been pruned, or takes too long."""
        patience = max(self._deadline - time.monotonic(), 0.5) if self._is_hurried else None
        done = self._repository.git(
            "rev-list", *arguments, "--", check=False, environment=OFFLINE, timeout=patience
        )
        return done.text.split() if done.ok else None

    def _set_files(self, files: Sequence[int], value: int) -> None:
        self._mark([doc for doc, _ in self._index.places_in(files)], value)
        self._files = self._files.union(files) if value else self._files.difference(files)

    def _mark(self, docs: Sequence[int], value: int = 1) -> None:
        self._mask += bytes(self._index.size - len(self._mask))
        for doc in docs:
            self._mask[doc] = value
