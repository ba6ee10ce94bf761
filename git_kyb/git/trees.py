"""Looking into and rewriting a tree by path, touching only the folders on the way."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import TypeAlias

from git_kyb.git.objects import FOLDER_MODE, Node, Objects, Tree

_Writer: TypeAlias = Callable[[Tree], str]


class TreeView:
    def __init__(self, objects: Objects, commit: str | None) -> None:
        self._objects = objects
        self._folders: dict[str, Tree] = {"": objects.read_tree(commit) if commit else {}}

    def file(self, path: str) -> Node | None:
        folder, _, name = path.rpartition("/")
        node = self._folder(folder).get(name)
        return node if node and node.is_file else None

    def write(self, changes: Mapping[str, Node | None], write_tree: _Writer | None = None) -> str:
        """The id of this tree with files replaced, added or (None) removed."""
        write_tree = write_tree or self._objects.write_tree
        return self._write("", changes, write_tree) or write_tree({})

    def _folder(self, path: str) -> Tree:
        if path not in self._folders:
            parent, _, name = path.rpartition("/")
            node = self._folder(parent).get(name)
            self._folders[path] = (
                self._objects.read_tree(node.id) if node and node.mode == FOLDER_MODE else {}
            )
        return self._folders[path]

    def _write(self, folder: str, changes: Mapping[str, Node | None], write_tree: _Writer) -> str | None:
        nodes: dict[str, Node | None] = dict(self._folder(folder))
        below: dict[str, dict[str, Node | None]] = defaultdict(dict)
        for path, node in changes.items():
            name, _, rest = path.partition("/")
            if rest:
                below[name][rest] = node
            else:
                nodes[name] = node
        for name, inner in below.items():
            if written := self._write(f"{folder}/{name}" if folder else name, inner, write_tree):
                nodes[name] = Node(FOLDER_MODE, written)
            elif not changes.get(name):
                nodes[name] = None
        tree = {name: node for name, node in nodes.items() if node}
        return write_tree(tree) if tree else None
