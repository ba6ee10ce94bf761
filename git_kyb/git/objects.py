"""The protocol for reading and writing blobs and trees."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias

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

    def read_named(self, names: Sequence[str]) -> list[bytes | None]: ...

    def write_blobs(self, contents: Sequence[bytes]) -> list[str]: ...

    def read_tree(self, tree_or_commit: str) -> Tree: ...

    def write_tree(self, tree: Tree) -> str: ...
