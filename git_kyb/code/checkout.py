"""The files of the work tree."""

import os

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
        return not path.startswith("/") and os.path.lexists(self._path(path))

    def has(self, anchor: str) -> bool:
        """Whether an anchor's file or folder is there."""
        path = anchor.partition(":")[0]
        is_here = os.path.lexists(self._path(path)) or (
            path != anchor and os.path.lexists(self._path(anchor))
        )
        return is_here or self._is_outside_sparse_checkout(path)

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
                with open(full, "rb") as file:
                    self._texts[path] = code_text(file.read())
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


def code_text(content: bytes) -> str:
    """The text of a file. A binary one keeps its NULs, which a guess at UTF-16 would hide."""
    is_binary = b"\0" in content and not content.startswith((b"\xff\xfe", b"\xfe\xff"))
    if is_binary:
        return content.decode("latin-1")
    return "\ufeff" * content.startswith(b"\xef\xbb\xbf") + as_text(content)
