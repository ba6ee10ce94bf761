"""The files that an editor has open, and the memory as it is with their text."""

import os
import threading
import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple

from git_kyb.code.anchors import lines_as_text
from git_kyb.code.patches import LARGEST_FILE
from git_kyb.errors import InvalidInput, KybError
from git_kyb.git.repository import Repository
from git_kyb.git.run import GitResult
from git_kyb.memory.memory import Memory


class Cancelled(Exception):
    """Nobody waits for the answer any more."""


class Buffer:
    def __init__(self, uri: str, file: str) -> None:
        self.uri, self.file = uri, os.path.realpath(file)
        self.text, self.version = "", 0
        # Whether the editor has changed it since it was opened or saved.
        self.is_edited = False
        # The top of its work tree, once that has been looked up.
        self.top: str | None = None
        # Hovers take turns, so that the second finds the blame of the first.
        self.turn = threading.Lock()
        self._on_disk = 0

    def take(self, text: str, version: int, *, is_edited: bool) -> None:
        self.text, self.version, self.is_edited, self._on_disk = text, version, is_edited, self._checksum()

    @property
    def is_outdated(self) -> bool:
        """Whether the file has changed behind the editor's back, as in a branch switch."""
        return self._on_disk != self._checksum()

    def _checksum(self) -> int:
        if not (os.path.isfile(self.file) and os.access(self.file, os.R_OK)):
            return -1
        with open(self.file, "rb") as file:
            return zlib.crc32(file.read(LARGEST_FILE))


class Asked(NamedTuple):
    """A buffer at the moment of a request."""

    buffer: Buffer
    memory: Memory
    # From the top of the work tree.
    path: str
    text: str

    @property
    def lines(self) -> list[str]:
        return self.text.replace("\r\n", "\n").split("\n")

    def written(self, first: int, last: int) -> range:
        """These lines, without the blank ones at the edges."""
        numbers = [at for at, line in enumerate(self.lines[:last], 1) if at >= first and line.strip()]
        return range(numbers[0], numbers[-1] + 1) if numbers else range(0)

    def place(self, first: int, last: int) -> str:
        if not (numbers := self.written(first, last)):
            raise InvalidInput("the selection is blank", "select some lines of code")
        return f"{self.path}:{lines_as_text(numbers)}"


class _Cancellable(Repository):
    """A git that has started is left to finish, since its answer is kept for the next question."""

    cancelled: threading.Event

    def git(self, *arguments: str, **options: Any) -> GitResult:
        if self.cancelled.is_set():
            raise Cancelled
        return super().git(*arguments, **options)


def memory_at(folder: str, agent: str | None, cancelled: threading.Event | None = None) -> Memory:
    """With `cancelled`, it is for work that the editor asks for by itself, and may lose interest in."""
    found = Repository.discover(folder)
    repository = _Cancellable(found.git_dir, found.common_dir, found.work_tree)
    repository.cancelled = cancelled or threading.Event()
    memory = Memory(repository, agent)
    memory.may_sync, memory.is_unasked = False, cancelled is not None
    return memory


def asked_about(
    buffer: Buffer, others: Iterable[Buffer], agent: str | None, cancelled: threading.Event | None
) -> Asked | None:
    """None for a file that is in no work tree, or is no text of a fair size."""
    text, folder = buffer.text, os.path.dirname(buffer.file)
    if len(text) > LARGEST_FILE or "\0" in text:
        return None
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    try:
        memory = memory_at(folder, agent, cancelled)
    except KybError as error:
        if error.code != "not_a_repository":
            raise
        return None
    buffer.top = top = memory.repository.work_tree
    if not top:
        return None
    texts = {one.file: one.text for one in others if one.is_edited and one.top == top and not one.is_outdated}
    texts[buffer.file] = text
    memory.repository.unsaved = {os.path.relpath(file, top): own for file, own in texts.items()}
    return Asked(buffer, memory, os.path.relpath(buffer.file, top), text)
