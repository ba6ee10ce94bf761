"""Keeping what was read of commits, in a process that serves one request after another. They never change."""

import threading
from collections.abc import Callable, Collection, Mapping
from typing import Generic, TypeVar

from git_kyb.git.files import read_text
from git_kyb.git.repository import Repository

Value = TypeVar("Value")


class Lasting(Generic[Value]):
    def __init__(self, most: int) -> None:
        self._most, self._lock = most, threading.Lock()
        self._kept: dict[tuple[object, str], Value] = {}

    def get(
        self, repository: Repository, names: Collection[str], read: Callable[[list[str]], Mapping[str, Value]]
    ) -> dict[str, Value]:
        """`read` is given the names that are not kept. What it leaves out is asked for again next time."""
        # These give a commit other parents, and its author another name.
        settings = (f"{repository.common_dir}/shallow", f"{repository.work_tree}/.mailmap")
        place = hash((repository.common_dir, *map(read_text, settings)))
        with self._lock:
            found = {name: self._kept.pop((place, name)) for name in names if (place, name) in self._kept}
        if missing := [name for name in names if name not in found]:
            found |= read(missing)
        with self._lock:
            self._kept |= {(place, name): value for name, value in found.items()}
            for oldest in list(self._kept)[: -self._most]:
                del self._kept[oldest]
        return found
