"""What each conversation has been given, so that recall says nothing twice.

A conversation is a file with a line for each item. Its name and its lines are hashes, so it holds no text.
An item is any string that changes when the thing that it names does.
"""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from git_kyb.entry.keys import digest
from git_kyb.git.repository import Repository
from git_kyb.git.state_files import held

_FOLDER = "conversations"
_KEPT_SECONDS = 30 * 86400


class Given:
    """The items of one conversation."""

    def __init__(self, lines: Iterable[str] = ()) -> None:
        self._lines = set(lines)
        self.new_lines: list[str] = []

    def __contains__(self, item: str) -> bool:
        return _hashed(item) in self._lines

    def add(self, item: str) -> None:
        if (line := _hashed(item)) not in self._lines:
            self._lines.add(line)
            self.new_lines.append(line)


@contextmanager
def given_in(repository: Repository, conversation: str | None) -> Iterator[Given]:
    """What a conversation has had. Other processes wait meanwhile; additions are saved if they can be."""
    if not conversation:
        yield Given()
        return
    path = _path(repository, conversation)
    with held(repository, path) as file:
        given = Given(file.text.split())
        yield given
        if given.new_lines:
            file.append("".join(f"\n{line}" for line in given.new_lines))
    if not file.text:
        _remove_old(os.path.dirname(path))


def note_given(repository: Repository, conversation: str | None, items: Iterable[str]) -> None:
    """Count these as given. For the entries of a brief, `ops.agents.recall.note_briefed` names the items."""
    with given_in(repository, conversation) as given:
        for item in items:
            given.add(item)


def forget(repository: Repository, conversation: str | None) -> None:
    """Let everything be given again, as after a compaction."""
    if conversation and os.path.exists(path := _path(repository, conversation)):
        with held(repository, path) as file:
            file.replace("")


def _hashed(text: str) -> str:
    return digest(ascii(text), 32)


def _path(repository: Repository, conversation: str) -> str:
    return repository.state_path(_FOLDER, _hashed(conversation))


def _remove_old(folder: str) -> None:
    with suppress(OSError), os.scandir(folder) as files:
        for file in files:
            if time.time() - file.stat(follow_symlinks=False).st_mtime > _KEPT_SECONDS:
                os.unlink(file.path)
