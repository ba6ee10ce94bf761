"""Reading and writing blobs and trees, whichever library can do it in this repository."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias

from git_kyb.git.repository import Repository

FILE_MODE = 0o100644
FOLDER_MODE = 0o040000


class Node(NamedTuple):
    mode: int
    id: str

    @property
    def is_file(self) -> bool:
        return self.mode & 0o170000 == 0o100000


Tree: TypeAlias = dict[str, Node]


class Objects(Protocol):
    def read_blobs(self, ids: Sequence[str]) -> list[bytes]: ...

    def write_blobs(self, contents: Sequence[bytes]) -> list[str]: ...

    def read_tree(self, tree_or_commit: str) -> Tree: ...

    def write_tree(self, tree: Tree) -> str: ...


def open_objects(repository: Repository) -> Objects:
    """pygit2 where libgit2 understands the repository; git's plumbing elsewhere."""
    from git_kyb.git.objects_plumbing import PlumbingObjects

    config = repository.config
    beyond_libgit2 = (
        config.get("extensions.objectFormat") not in (None, "sha1")
        or config.get("extensions.refStorage") not in (None, "files")
        or config.get("core.sharedRepository")
        or repository.promisor
    )
    if not beyond_libgit2:
        from git_kyb.git.objects_libgit2 import open_with_libgit2

        if objects := open_with_libgit2(repository):
            return objects
    return PlumbingObjects(repository)
