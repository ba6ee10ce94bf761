"""Objects through git's plumbing: works in every repository, and is the quicker way in bulk."""

import glob
import os
from collections.abc import Sequence
from contextlib import suppress

from git_kyb.errors import KybError
from git_kyb.git.objects import FOLDER_MODE, Node, Tree
from git_kyb.git.objects_partial import OFFLINE, fetch_objects
from git_kyb.git.repository import Repository
from git_kyb.git.run import failure

_TYPES = {FOLDER_MODE: "tree", 0o160000: "commit"}


class PlumbingObjects:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def read_blobs(self, ids: Sequence[str]) -> list[bytes]:
        if len(ids) > 1 and self._repository.promisor and not self._are_here(ids):
            fetch_objects(self._repository, ids)
        contents = []
        for blob, content in zip(ids, self.read_named(ids), strict=True):
            if content is None:
                raise missing_object(blob)
            contents.append(content)
        return contents

    def _are_here(self, ids: Sequence[str]) -> bool:
        found = self._repository.git(
            "cat-file", "--batch-check", "--buffer", stdin=lines(ids), check=False, environment=OFFLINE
        )
        return found.ok and b" missing" not in found.output

    def read_if_here(self, name: str) -> bytes | None:
        """The content behind a name; None where there is none, or a partial clone would have to fetch it."""
        found = self._repository.git("cat-file", "blob", name, check=False, environment=OFFLINE)
        return found.output if found.ok else None

    def read_named(self, names: Sequence[str]) -> list[bytes | None]:
        """The content behind each name, such as `COMMIT:PATH`; None where there is none."""
        if not names:
            return []
        output = self._repository.git("cat-file", "--batch", "--buffer", stdin=lines(names)).output
        contents: list[bytes | None] = []
        position = 0
        for _ in names:
            end = output.index(b"\n", position)
            size = output[position:end].rpartition(b" ")[2]
            position = end + 1
            if size.isdigit():
                contents.append(output[position : position + int(size)])
                position += int(size) + 1
            else:
                contents.append(None)
        return contents

    def write_blobs(self, contents: Sequence[bytes]) -> list[str]:
        if not contents:
            return []
        stream = b"".join(
            b"blob\nmark :%d\ndata %d\n%b\nget-mark :%d\n" % (mark, len(content), content, mark)
            for mark, content in enumerate(contents, 1)
        )
        return fast_import(self._repository, stream, "--depth=0").split()

    def read_tree(self, tree_or_commit: str) -> Tree:
        tree = {}
        for row in self._repository.git("ls-tree", "-z", "--full-tree", tree_or_commit).output.split(b"\0")[
            :-1
        ]:
            details, _, name = row.partition(b"\t")
            mode, _, node_id = details.decode().split()
            tree[os.fsdecode(name)] = Node(int(mode, 8), node_id)
        return tree

    def write_tree(self, tree: Tree) -> str:
        rows = (
            os.fsencode(f"{node.mode:06o} {_TYPES.get(node.mode, 'blob')} {node.id}\t{name}\0")
            for name, node in tree.items()
        )
        return self._repository.git_durably("mktree", "-z", "--missing", stdin=b"".join(rows)).text


def fast_import(repository: Repository, stream: bytes, *options: str) -> str:
    command = ("fast-import", "--quiet", *options)
    done = repository.git_durably(*command, stdin=stream, check=False)
    if b"cannot create keep file" in done.errors:
        # An interrupted import left the .keep file of this very pack, which would stop every retry.
        for mark in glob.glob(os.path.join(glob.escape(repository.common_dir), "objects", "pack", "*.keep")):
            if not os.path.exists(f"{mark.removesuffix('keep')}idx"):
                with suppress(FileNotFoundError):
                    os.unlink(mark)
        done = repository.git_durably(*command, stdin=stream, check=False)
    if not done.ok:
        raise failure(done)
    return done.text


def lines(texts: Sequence[str]) -> bytes:
    return os.fsencode("".join(f"{text}\n" for text in texts))


def missing_object(object_id: str) -> KybError:
    return KybError(
        f"the git object {object_id} is missing or unreadable",
        "run `git fsck`; `git fetch --refetch` brings lost objects back from a remote",
        code="git",
    )
