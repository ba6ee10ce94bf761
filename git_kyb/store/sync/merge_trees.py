"""Merging two trees of a store, at a cost that depends on the changed files alone."""

import os
import tempfile
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from git_kyb.entry import file
from git_kyb.entry.merge import merge
from git_kyb.entry.model import Entry
from git_kyb.errors import InvalidInput, KybError
from git_kyb.git.objects import FILE_MODE, Node
from git_kyb.git.repository import Repository
from git_kyb.git.trees import TreeView
from git_kyb.store.history import changed_files, files_in
from git_kyb.store.layout import key_at
from git_kyb.store.store import Store

# The prefix of the scratch folders in which texts are merged. A killed merge leaves one behind.
SCRATCH = "merge-"


class Merged(NamedTuple):
    tree: str
    # The keys that now hold a clash, and those whose edit gave way to a retraction.
    clashes: list[str]
    overruled: list[str]


def merge_commits(store: Store, ours: str, theirs: str) -> Merged:
    return merge_trees(store, _base_tree(store, [ours], theirs), ours, theirs)


def _base_tree(store: Store, merged: Sequence[str], other: str) -> str | None:
    """The merge base of `other` and a merge of `merged`. Several bases are themselves merged, in id order."""
    bases = sorted(store.repository.git("merge-base", "--all", other, *merged, check=False).text.split())
    tree = bases[0] if bases else None
    for count, base in enumerate(bases[1:], 1):
        tree = merge_trees(store, _base_tree(store, bases[:count], base), tree or base, base).tree
    return tree


def merge_trees(store: Store, base: str | None, ours: str | None, theirs: str) -> Merged:
    """Merge three ways. Each argument is a tree or a commit; None is the empty tree."""
    repository = store.repository
    incoming = changed_files(repository, base, theirs) if base else {**files_in(repository, theirs)}
    old, view = TreeView(store.objects, base), TreeView(store.objects, ours)
    changes: dict[str, Node | None] = {}
    clashes, overruled = [], []
    for path, their_blob in incoming.items():
        base_blob, our_blob = (node.id if (node := tree.file(path)) else None for tree in (old, view))
        blob: str | None
        if our_blob in (base_blob, their_blob):
            blob = their_blob
        elif not (our_blob and their_blob):
            # An edit beats a deletion.
            blob = our_blob or (their_blob if their_blob != base_blob else None)
        elif key := key_at(path):
            before = _entry(store, key, base_blob) if base_blob else None
            sides = [_entry(store, key, side) for side in (our_blob, their_blob)]
            entry = _merged_entry(store, before, *sides)
            blob = store.objects.write_blobs([file.render(entry).encode()])[0]
            clashes += [key] if entry.conflicts else []
            edits = (
                side
                for side in sides
                if not (side.is_retracted or (before and before.wording == side.wording))
            )
            overruled += [key] if entry.is_retracted and any(edits) else []
        else:
            blob = max(our_blob, their_blob)
        if blob != our_blob:
            changes[path] = Node(FILE_MODE, blob) if blob else None
    return Merged(view.write(changes), sorted(clashes), sorted(overruled))


def _entry(store: Store, key: str, blob: str) -> Entry:
    """The entry in a blob. An unreadable file becomes the body of an entry, so that no text is dropped."""
    content = store.objects.read_blobs([blob])[0]
    try:
        return file.parse(key, content)
    except KybError:
        return _as_text(key, content.decode(errors="replace").replace("\0", ""))


def _as_text(key: str, text: str) -> Entry:
    return Entry.of(key, {"title": key}, text)


def _merged_entry(store: Store, base: Entry | None, ours: Entry, theirs: Entry) -> Entry:
    try:
        entry = merge(base, ours, theirs, partial(merge_lines, store.repository))
        return file.parse(entry.key, file.render(entry))
    except InvalidInput:
        # The fields make no entry together: one may have a shape that the other side's kind forbids.
        if ours.is_retracted:
            return max(ours, theirs, key=file.render)
        first, second = (_as_text(side.key, file.render(side)) for side in (ours, theirs))
        return merge(None, first, second, partial(merge_lines, store.repository))


def merge_lines(repository: Repository, base: str, first: str, second: str) -> str | None:
    repository.make_folder(repository.state_path())
    with tempfile.TemporaryDirectory(prefix=SCRATCH, dir=repository.state_path()) as folder:
        paths = [os.path.join(folder, name) for name in ("first", "base", "second")]
        for path, text in zip(paths, (first, base, second), strict=True):
            with open(path, "wb") as output:
                output.write(f"{text}\n".encode())
        done = repository.git(
            "-c", "merge.conflictStyle=merge", "merge-file", "--stdout", *paths, check=False
        )
    return done.output.decode() if done.ok else None
