"""Keeping an answer of git's for as long as the files that it depends on read the same.

Contents are compared and not times, which are too coarse to show two changes in quick succession.
"""

import os
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

Value = TypeVar("Value")
_MOST_KEPT = 256
# Beside those that start with GIT_, these decide which git runs and which settings it reads.
_VARIABLES = ("PATH", "HOME", "XDG_CONFIG_HOME")


class _Kept(NamedTuple, Generic[Value]):
    value: Value
    files: Sequence[str]
    # None if the files may have changed while git read them.
    contents: list[object] | None


class Remembered(Generic[Value]):
    def __init__(self) -> None:
        self._kept: dict[Hashable, _Kept[Value]] = {}

    def get(
        self,
        question: Hashable,
        ask: Callable[[], tuple[Value, Sequence[str] | None]],
        likely_files: Sequence[str] = (),
    ) -> Value:
        """`ask` gives the answer and the files behind it, or None for them if it must not be kept.

        An answer is kept only if its files were known before: from an earlier call, or as `likely_files`.
        """
        names = [name for name in os.environ if name.startswith("GIT_") or name in _VARIABLES]
        key = (question, *((name, os.environ.get(name)) for name in names))
        kept = self._kept.get(key)
        expected = kept.files if kept else likely_files
        before = [*map(_state, expected)]
        if kept and kept.contents == before:
            return kept.value
        value, files = ask()
        if len(self._kept) >= _MOST_KEPT:
            self._kept.clear()
        if files is not None:
            was_unchanged = files == expected and [*map(_state, files)] == before
            self._kept[key] = _Kept(value, files, before if was_unchanged else None)
        return value


def _state(path: str) -> object:
    """A file's content, a folder's identity and owner, or why there is neither."""
    try:
        found = os.stat(path)
        if not os.path.isfile(path):
            return found.st_dev, found.st_ino, found.st_uid
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except (OSError, ValueError) as error:
        return type(error)
