"""Whether the code that an entry is anchored to is still there."""

import os
import re
from collections.abc import Iterable

from git_kyb.git.repository import Repository

_LARGEST_READ = 2 * 1024 * 1024
_DEEPEST = 100
_WORD = re.compile(r"[^\W\d]\w*")


class Checkout:
    """The files of the work tree. Their texts are cached, so use a Checkout for one operation only."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._texts: dict[str, str | None] = {}
        self._real: dict[str, str] = {"": ""}

    def real(self, path: str) -> str:
        """Where symbolic links lead a path. A link that leaves the work tree is not followed."""
        if path not in self._real and path.count("/") < _DEEPEST:
            folder, _, name = path.rpartition("/")
            real = f"{self.real(folder)}/{name}" if folder else path
            if os.path.islink(full := self._path(real)):
                target = self._repository.path_in_work_tree(os.path.realpath(full))
                real = real if target in (None, ".") or ".git" in f"{target}".split("/") else f"{target}"
            self._real[path] = real
        return self._real.get(path, path)

    def has_path(self, path: str) -> bool:
        return not path.startswith("/") and os.path.lexists(self._path(path))

    def gone(self, anchors: Iterable[str]) -> list[str]:
        return [anchor for anchor in anchors if self._repository.work_tree and not self.has(anchor)]

    def has(self, anchor: str) -> bool:
        if os.path.lexists(self._path(anchor)):
            return True
        path, _, symbol = anchor.partition(":")
        if not os.path.lexists(self._path(path)):
            return self._is_outside_sparse_checkout(path)
        text = self.text(path)
        return text is None or defines(text, symbol)

    def text(self, path: str) -> str | None:
        """The text of a file; None for a folder, a link that leaves the work tree, or too large a file."""
        if path not in self._texts:
            self._texts[path] = None
            full = self._path(self.real(path))
            if (
                os.path.isfile(full)
                and not os.path.islink(full)
                and os.access(full, os.R_OK)
                and os.path.getsize(full) <= _LARGEST_READ
            ):
                with open(full, encoding="utf-8", errors="replace", newline="\n") as file:
                    self._texts[path] = file.read()
        return self._texts[path]

    def _path(self, path: str) -> str:
        """The full path, or an empty one for an anchor that leads out of the work tree."""
        top = self._repository.work_tree
        return f"{top}/{path}" if top and ".." not in path.split("/") else ""

    def _is_outside_sparse_checkout(self, path: str) -> bool:
        repository = self._repository
        return (
            repository.config.flag("core.sparseCheckout")
            and repository.git("cat-file", "-e", f"HEAD:{path}", check=False).ok
        )


def defines(text: str, symbol: str) -> bool:
    return all(_holds(text, word) for word in _WORD.findall(symbol))


def _holds(text: str, word: str) -> bool:
    """Whether the text has the word as a whole word. This is quicker than compiling a pattern for each."""
    start = -1
    while (start := text.find(word, start + 1)) >= 0:
        around = text[max(start - 1, 0) : start] + text[start + len(word) : start + len(word) + 1]
        if not any(character.isalnum() or character == "_" for character in around):
            return True
    return False
