"""The files of the work tree, as an editor has them if it has unsaved text."""

import os
import re
from collections.abc import Mapping

from git_kyb.git.repository import Repository
from git_kyb.text.decoding import as_text

_LARGEST_READ = 2 * 1024 * 1024
_DEEPEST = 100


class Checkout:
    """Texts are cached, so use a Checkout for one operation only."""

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
        return not path.startswith("/") and self._exists(path)

    def has(self, anchor: str) -> bool:
        """Whether an anchor's file or folder is there."""
        path = anchor.partition(":")[0]
        is_here = self._exists(path) or (path != anchor and self._exists(anchor))
        return is_here or self._is_outside_sparse_checkout(path)

    def text(self, path: str) -> str | None:
        """The text of a file; None for a folder, a link that leaves the work tree, or too large a file."""
        if path not in self._texts:
            content, typed = self._content(self.real(path)), self._repository.unsaved.get(self.real(path))
            if typed is None:
                self._texts[path] = None if content is None else code_text(content)
            else:
                self._texts[path] = _as_saved(typed, content or b"") if len(typed) <= _LARGEST_READ else None
        return self._texts[path]

    def _content(self, path: str) -> bytes | None:
        full = self._path(path)
        is_readable = os.path.isfile(full) and not os.path.islink(full) and os.access(full, os.R_OK)
        if not (is_readable and os.path.getsize(full) <= _LARGEST_READ):
            return None
        with open(full, "rb") as file:
            return file.read()

    def _exists(self, path: str) -> bool:
        return path in self._repository.unsaved or os.path.lexists(self._path(path))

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


def by_real_path(repository: Repository, texts: Mapping[str, str]) -> dict[str, str]:
    """The texts of those files that lie in the work tree, by their paths from its top."""
    real = Checkout(repository).real
    paths = {repository.path_in_work_tree(name): text for name, text in texts.items()}
    return {real(path): text for path, text in paths.items() if path and repository.work_tree}


def _as_saved(typed: str, content: bytes) -> str:
    """An editor's text as we would read it from the file, so that an untouched buffer is no change.

    An editor hides the byte order mark, and may know an old encoding for which we only have a guess.
    """
    saved = code_text(content)
    typed = "\ufeff" * saved.startswith("\ufeff") + typed.removeprefix("\ufeff")
    typed = typed.encode(errors="replace").decode()
    if b"\0" in content or saved.encode() == content:
        return typed
    from git_kyb.git.line_diff import same_lines

    old, new = (text.replace("\r\n", "\n").split("\n") for text in (saved, typed))
    # The second byte of a character may be an ASCII one, so only the start of a line can be compared.
    starts = ([re.sub(r"[^\0-\x7f].*", "\0", line) for line in side] for side in (old, new))
    for after, before in same_lines(*starts).items():
        new[after - 1] = old[before - 1]
    return "\n".join(new)


def code_text(content: bytes) -> str:
    """The text of a file. A binary one keeps its NULs, which a guess at UTF-16 would hide."""
    is_binary = b"\0" in content and not content.startswith((b"\xff\xfe", b"\xfe\xff"))
    if is_binary:
        return content.decode("latin-1")
    return "\ufeff" * content.startswith(b"\xef\xbb\xbf") + as_text(content)
