"""Removing the objects of abandoned commits from disk, and no others.

`git gc --prune=now` would do it, but would also take every dropped stash and commit of the user's.
"""

import glob
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress

from git_kyb.store.plumbing import lines
from git_kyb.store.repository import Repository


def erase_unreachable(repository: Repository, abandoned: Sequence[str], kept: Sequence[str]) -> set[str]:
    """Erase what `abandoned` holds beyond `kept`. Returns those of its objects that a ref still needs."""
    suspects = _objects(repository, "--stdin", stdin=[*abandoned, *(f"^{commit}" for commit in kept)])
    # A full listing: with `--not`, git may name objects that older commits still use.
    needed = suspects & _objects(repository, "--all", "--reflog", "--indexed-objects")
    doomed = suspects - needed
    folder = os.path.join(repository.common_dir, "objects")
    if doomed:
        # Git's caches would go on naming what is gone. It makes them again when it next tidies up.
        for cache in ("info/commit-graph*", "info/packs", "pack/multi-pack-index*"):
            _remove(os.path.join(glob.escape(folder), cache))
    for index in glob.glob(os.path.join(glob.escape(folder), "pack", "*.idx")) if doomed else ():
        _repack_without(repository, index, doomed)
    for object_id in doomed:
        with suppress(FileNotFoundError):
            os.unlink(os.path.join(folder, object_id[:2], object_id[2:]))
    return needed


def _objects(repository: Repository, *arguments: str, stdin: Sequence[str] = ()) -> set[str]:
    options = ("--objects", "--no-object-names", "--missing=allow-promisor")
    return {*repository.git("rev-list", *options, *arguments, stdin=lines(stdin)).text.split()}


def _repack_without(repository: Repository, index: str, doomed: set[str]) -> None:
    with open(index, "rb") as file:
        algorithm = repository.config.get("extensions.objectFormat") or "sha1"
        listing = repository.git("show-index", f"--object-format={algorithm}", stdin=file.read())
    held = [row.split()[1] for row in listing.text.splitlines()]
    rest = [object_id for object_id in held if object_id not in doomed]
    if len(rest) < len(held):
        if rest:
            target = os.path.join(os.path.dirname(index), "pack")
            repository.git_durably(
                "pack-objects", "--quiet", "--delta-base-offset", target, stdin=lines(rest)
            )
        os.unlink(index)
        _remove(glob.escape(index.removesuffix("idx")) + "*")


def _remove(pattern: str) -> None:
    for path in glob.glob(pattern):
        (shutil.rmtree if os.path.isdir(path) else os.unlink)(path)
