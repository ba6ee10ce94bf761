"""Entries, commits and threads as files, which is the one thing that a link opens in every editor."""

import asyncio
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeAlias

from git_kyb.git.files import replace_file
from git_kyb.lsp.buffers import memory_at
from git_kyb.memory.memory import Memory
from git_kyb.ops.find.show import show
from git_kyb.read.rows import Row
from git_kyb.read.source_types import Source
from git_kyb.registry.results import Result

# Gives the result of a command as a terminal would show it.
Printer: TypeAlias = Callable[[str, Result], str]
_SHORT_ID, _SECONDS_TO_ANSWER = 10, 0.02


class Page(NamedTuple):
    # `entry`, `commit`, `thread` or `reasons`; then its name for a reader, and for `show`.
    type: str
    label: str
    name: str


def entry_page(key: str, scope: str | None = None) -> Page:
    return Page("entry", key, f"{scope}/{key}" if scope else key)


def commit_page(commit: str) -> Page:
    return Page("commit", commit[:_SHORT_ID], commit)


def page_of(row: Row | Source) -> Page:
    if isinstance(row, Row):
        return entry_page(row.key, row.scope)
    return Page("thread", f"#{row.number}", row.id) if row.type == "thread" else commit_page(row.id)


class Pages:
    """They lie in a temporary folder that only the user can read, and go when the server ends."""

    def __init__(self, printer: Printer) -> None:
        self._printer, self._folder = printer, tempfile.mkdtemp(prefix="kyb-")
        self._files: dict[tuple[str | None, str], str] = {}
        self._writer = ThreadPoolExecutor(1)

    def link(self, memory: Memory, page: Page) -> str:
        """The page need not have been written yet."""
        return Path(self._file(memory, page)).as_uri()

    def write(self, memory: Memory, page: Page) -> str:
        """Return the link."""
        if page.type == "commit" and os.path.exists(self._file(memory, page)):
            return self.link(memory, page)
        return self.write_result(memory, page, "show", show(memory, page.name, patch=page.type == "commit"))

    def write_later(self, memory: Memory, pages: Sequence[Page]) -> None:
        """Once the answer that links to them is on its way. They are wanted even if that is cancelled."""

        def write(page: Page) -> None:
            own = memory_at(memory.repository.work_tree or "", memory.agent, threading.Event())
            own.repository.unsaved = memory.repository.unsaved
            self.write(own, page)

        for page in pages:
            asyncio.get_running_loop().call_later(_SECONDS_TO_ANSWER, self._writer.submit, write, page)

    def write_result(self, memory: Memory, page: Page, command: str, result: Result) -> str:
        file = self._file(memory, page)
        # The system may have cleaned up during a long session.
        for folder in (self._folder, os.path.dirname(file)):
            os.makedirs(folder, 0o700, exist_ok=True)
        if os.lstat(self._folder).st_uid != os.getuid():
            raise PermissionError(f"{self._folder} belongs to another user")
        replace_file(file, self._printer(command, result).encode(), 0o400)
        return self.link(memory, page)

    def _file(self, memory: Memory, page: Page) -> str:
        # None of it is Markdown, so that no editor makes anything in it live.
        name = re.sub(r"[^\w.-]+", "-", page.label)[:60].strip("-.") or page.type
        file = f"{self._folder}/{len(self._files)}/{name}.{'diff' if page.type == 'commit' else 'txt'}"
        return self._files.setdefault((memory.repository.work_tree, f"{page.type} {page.name}"), file)

    def close(self) -> None:
        self._writer.shutdown(cancel_futures=True)
        shutil.rmtree(self._folder, ignore_errors=True)
