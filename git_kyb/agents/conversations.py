"""What each conversation has been given, so that recall says nothing twice.

A conversation is a file with a line for each item. Its name and its lines are hashes, so it holds no text.
An item is any string that changes when the thing that it names does. A line with `@TIME` reserves its item
for a hook until then, and counts no longer if the hook fails to deliver it.
"""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from git_kyb.entry.keys import digest
from git_kyb.git.files import read_text
from git_kyb.git.repository import Repository
from git_kyb.git.state_files import held

_FOLDER = "conversations"
_KEPT_SECONDS = 30 * 86400
_SECONDS_TO_PRINT = 0.5
# The reverted commits that its prompts came close to, and the files that it read or edited.
CLOSE, OPENED = "close", "opened"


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


class Delivery:
    """The items of one hook's answer. The process that prints the answer appends `receipt` to `path`."""

    def __init__(self, repository: Repository, conversation: str, deadline: float) -> None:
        self.repository = repository
        self.path = _path(repository, conversation)
        # It also tells this hook's reservations from those of others.
        self.until = deadline + _SECONDS_TO_PRINT
        self.lines: list[str] = []

    @property
    def receipt(self) -> str:
        return _text(self.lines)


@contextmanager
def given_in(
    repository: Repository, conversation: str | None, delivery: Delivery | None = None
) -> Iterator[Given]:
    """What a conversation has had. Other processes wait meanwhile; additions are saved if they can be.

    With a `delivery`, they are only reserved.
    """
    if not conversation:
        yield Given()
        return
    path = delivery.path if delivery else _path(repository, conversation)
    with held(delivery.repository if delivery else repository, path) as file:
        given = Given([*_in_force(file.text, delivery), *(delivery.lines if delivery else ())])
        yield given
        if delivery:
            delivery.lines += given.new_lines
        if given.new_lines:
            file.append(_text(f"{line}@{delivery.until}" if delivery else line for line in given.new_lines))
    if not file.text:
        remove_old(os.path.dirname(path))


def _in_force(text: str, own: Delivery | None) -> Iterator[str]:
    now = time.time()
    for line, _, until in (word.partition("@") for word in text.split()):
        with suppress(ValueError):
            if not until or (now < float(until) and not (own and float(until) == own.until)):
                yield line


def _text(lines: Iterable[str]) -> str:
    return "".join(f"\n{line}" for line in lines)


def note(repository: Repository, conversation: str | None, what: str, names: Sequence[str]) -> None:
    """Keep hashes of what a conversation has met, such as the files that it opened."""
    if conversation and names:
        with given_in(repository, conversation) as given:
            for item in (what, *(f"{what} {name}" for name in names)):
                given.add(item)


class Noted:
    """What was noted of one kind. It is false if there is nothing."""

    def __init__(self, repository: Repository, conversation: str | None, what: str) -> None:
        self._given = Given(read_text(_path(repository, conversation)).split() if conversation else ())
        self._what = what

    def __bool__(self) -> bool:
        return self._what in self._given

    def __contains__(self, name: object) -> bool:
        return f"{self._what} {name}" in self._given


def forget(repository: Repository, conversation: str | None) -> None:
    """Let everything be given again, as after a compaction."""
    if conversation and os.path.exists(path := _path(repository, conversation)):
        with held(repository, path) as file:
            file.replace("")


def _hashed(text: str) -> str:
    return digest(ascii(text), 32)


def _path(repository: Repository, conversation: str) -> str:
    return repository.state_path(_FOLDER, _hashed(conversation))


def remove_old(folder: str) -> None:
    """Remove the files of the conversations that ended long ago."""
    with suppress(OSError), os.scandir(folder) as files:
        for file in files:
            if time.time() - file.stat(follow_symlinks=False).st_mtime > _KEPT_SECONDS:
                os.unlink(file.path)
