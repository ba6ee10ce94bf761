"""Objects through pygit2, which needs no process for each of them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pygit2
from pygit2.enums import RepositoryOpenFlag

from git_kyb.errors import KybError
from git_kyb.git.objects import Node, Objects, Tree
from git_kyb.git.objects_plumbing import PlumbingObjects, missing_object
from git_kyb.git.repository import Repository

# From here up, one pack is quicker to write than a flushed file for each blob.
_BULK = 100


def open_with_libgit2(repository: Repository) -> Objects | None:
    try:
        flags = RepositoryOpenFlag.NO_SEARCH | RepositoryOpenFlag.BARE
        opened = pygit2.Repository(repository.common_dir, flags)
    except (pygit2.GitError, OSError, ValueError):
        return None
    pygit2.settings.enable_fsync_gitdir(repository.config.get("core.fsync") != "none")
    return Libgit2Objects(opened, PlumbingObjects(repository))


class Libgit2Objects:
    def __init__(self, repository: pygit2.Repository, plumbing: PlumbingObjects) -> None:
        self._repository = repository
        self._plumbing = plumbing

    def read_blobs(self, ids: Sequence[str]) -> list[bytes]:
        return [self._object(blob).read_raw() for blob in ids]

    def read_named(self, names: Sequence[str]) -> list[bytes | None]:
        try:
            return [self._repository.revparse_single(name).read_raw() for name in names]
        except (KeyError, ValueError, pygit2.GitError):
            return self._plumbing.read_named(names)

    def write_blobs(self, contents: Sequence[bytes]) -> list[str]:
        if len(contents) >= _BULK:
            return self._plumbing.write_blobs(contents)
        with _writing():
            return [str(self._repository.create_blob(content)) for content in contents]

    def read_tree(self, tree_or_commit: str) -> Tree:
        tree = self._object(tree_or_commit).peel(pygit2.Tree)
        return {_name(node.raw_name): Node(node.filemode, str(node.id)) for node in tree}

    def write_tree(self, tree: Tree) -> str:
        if not all(name.isascii() for name in tree):
            return self._plumbing.write_tree(tree)
        with _writing():
            builder = self._repository.TreeBuilder()
            for name, node in tree.items():
                builder.insert(name, node.id, node.mode)
            return str(builder.write())

    def _object(self, object_id: str) -> pygit2.Object:
        try:
            return self._repository[object_id]
        except (KeyError, pygit2.GitError):
            raise missing_object(object_id) from None


def _name(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="surrogateescape")


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except (pygit2.GitError, OSError, ValueError, KeyError) as error:
        raise KybError(
            f"cannot write to the repository: {error}",
            "check that the disk has room and that you may write to the git folder",
            code="git",
        ) from None
