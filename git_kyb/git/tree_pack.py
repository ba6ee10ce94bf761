"""Writing many trees as one pack, which takes one flush to the disk where loose files take one each."""

import hashlib
import os
import struct
import zlib

from git_kyb.git.objects import FOLDER_MODE, Tree
from git_kyb.git.repository import Repository

_PACK_VERSION, _TREE_TYPE = 2, 2


class TreePack:
    """Gathers trees and tells their ids. They are in the repository only after `save`."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._hash = (repository.config.get("extensions.objectFormat") or "sha1").lower()
        self._contents: dict[str, bytes] = {}

    def write_tree(self, tree: Tree) -> str:
        rows = ((os.fsencode(name), node) for name, node in tree.items())
        # Git sorts a folder as if its name ended in a slash.
        ordered = sorted(rows, key=lambda row: row[0] + b"/" * (row[1].mode == FOLDER_MODE))
        content = b"".join(b"%o %b\0%b" % (node.mode, name, bytes.fromhex(node.id)) for name, node in ordered)
        tree_id = hashlib.new(self._hash, b"tree %d\0%b" % (len(content), content)).hexdigest()
        self._contents[tree_id] = content
        return tree_id

    def save(self) -> None:
        pack = bytearray(b"PACK" + struct.pack(">II", _PACK_VERSION, len(self._contents)))
        for content in self._contents.values():
            pack += _header(len(content)) + zlib.compress(content, 1)
        pack += hashlib.new(self._hash, pack).digest()
        self._repository.git_durably("index-pack", "--stdin", stdin=bytes(pack))


def _header(size: int) -> bytes:
    """An object's type and size: four bits of the size at first and then seven a byte, the lowest first."""
    header, size = [_TREE_TYPE << 4 | size & 0x0F], size >> 4
    while size:
        header[-1] |= 0x80
        header.append(size & 0x7F)
        size >>= 7
    return bytes(header)
