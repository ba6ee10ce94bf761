"""Whether what the checkout shows of some code holds for the team: it may still be on another branch."""

import os
from collections.abc import Collection, Iterator
from typing import NamedTuple

from git_kyb.code.anchors import lines_in, may_define
from git_kyb.code.checkout import Checkout, code_text
from git_kyb.code.default_branch import DefaultBranch
from git_kyb.code.source_file import SourceFile
from git_kyb.git.objects_plumbing import PlumbingObjects
from git_kyb.git.repository import Repository
from git_kyb.store.remote import chosen_remote

_LOG = ("log", "--format=%H %ct", "-z", "--raw", "--no-abbrev", "--no-renames", "--no-show-signature")
# Beyond this many, git is quicker without a list of paths, which might not fit a command line either.
_PATHS_NAMED = 200


class _Change(NamedTuple):
    commit: str
    time: int
    path: str
    blob: str


def lost_for_good(repository: Repository, anchors: Collection[str]) -> set[str]:
    """Of the anchors that are gone here, those that are gone for everyone.

    A stale mark reaches the whole team, so an anchor counts as lost only if neither the default branch nor
    any unmerged work in this clone has it.
    """
    if not anchors:
        return set()
    history = _History(repository)
    tips = list(filter(None, {history.mainline, repository.commit_id("HEAD")}))
    held = history.held(anchors, tips)
    missing = [anchor for anchor in anchors if anchor not in held]
    history.look_up({anchor.partition(":")[0] for anchor in missing})
    return {anchor for anchor in missing if history.is_lost(anchor, tips)}


def settled_moves(repository: Repository, moves: Collection[tuple[str, str]]) -> set[tuple[str, str]]:
    """The moves, each an old and a new anchor, that the default branch has made too."""
    history = _History(repository) if moves else None
    if not (history and history.mainline):
        return set()
    held = history.held({one for move in moves for one in (*move, _path(move[1]))}, [history.mainline])
    # The numbers of lines hold for the team only where the file is the same for it as here.
    numbered = {new for _, new in moves if lines_in(new.partition(":")[2])}
    unsure = history.held(numbered, [history.mainline, "HEAD"])
    return {
        (old, new)
        for old, new in moves
        if old not in held and (_path(new) in held and new not in unsure if new in numbered else new in held)
    }


class _History:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._objects = PlumbingObjects(repository)
        self._checkout = Checkout(repository)
        self.mainline = _mainline(repository)
        self._deletions: dict[str, _Change] = {}
        self._unmerged: dict[str, list[_Change]] = {}
        self._renames: dict[str, dict[str, str]] = {}

    def held(self, anchors: Collection[str], tips: list[str]) -> set[str]:
        inside = (anchor for anchor in anchors if _is_inside(_path(anchor)))
        wanted = [(anchor, f"{tip}:{_path(anchor)}") for anchor in inside for tip in tips]
        contents = self._objects.read_named([name for _, name in wanted])
        return {
            anchor
            for (anchor, _), content in zip(wanted, contents, strict=True)
            if self._has(content, anchor)
        }

    def look_up(self, paths: Collection[str]) -> None:
        if not (paths and self.mainline):
            return
        for change in self._changes(paths, "--diff-filter=D", self.mainline):
            for path in _with_folders(change.path):
                self._deletions.setdefault(path, change)
        for change in self._changes(
            paths, "--diff-filter=AM", "--branches", "--remotes", "--not", self.mainline
        ):
            for path in _with_folders(change.path):
                self._unmerged.setdefault(path, []).append(change)

    def is_lost(self, anchor: str, tips: list[str], passed: tuple[str, ...] = ()) -> bool:
        path = _path(anchor)
        deletion = self._deletions.get(path)
        # A squashed branch still looks unmerged, so only changes made after the deletion count.
        later = [one.blob for one in self._unmerged.get(path, ()) if not deletion or one.time > deletion.time]
        if later and (
            ":" not in anchor or any(self._has(one, anchor) for one in self._objects.read_named(later))
        ):
            return False
        if deletion is None:
            return not self._repository.shallow_commits()
        target = self._new_name(deletion.commit, path)
        if target is None or target in passed:
            return True
        moved = target + "".join(anchor.partition(":")[1:])
        if self.held([moved], tips):
            return False
        self.look_up([target])
        return self.is_lost(moved, tips, (*passed, path))

    def _has(self, content: bytes | None, anchor: str) -> bool:
        """Whether a file may have the code. Lines that are not here may be in any other version of it."""
        text, inner = code_text(content or b""), anchor.partition(":")[2]
        if content is None or not inner:
            return content is not None
        file = SourceFile(_path(anchor), text)
        if lines_in(inner) is not None:
            return file.text != SourceFile(file.path, self._checkout.text(file.path) or "").text
        return bool(file.find(inner)) or (may_define(text, inner) and not file.is_understood)

    def _new_name(self, commit: str, path: str) -> str | None:
        if commit not in self._renames:
            options = ("-r", "-z", "-M", "--diff-filter=R", "--name-status", "--no-commit-id")
            words = self._repository.git("diff-tree", *options, commit, check=False).text.split("\0")
            self._renames[commit] = dict(zip(words[1::3], words[2::3], strict=False))
        renames = self._renames[commit]
        inside = (
            new.removesuffix(old.removeprefix(path))
            for old, new in renames.items()
            if old.startswith(f"{path}/")
        )
        return renames.get(path) or next(inside, None)

    def _changes(self, paths: Collection[str], *revisions: str) -> Iterator[_Change]:
        """The changes to these paths in the given revisions, newest first."""
        named = list(filter(_is_inside, paths))
        listing = self._repository.git(
            "--literal-pathspecs", *_LOG, *revisions, "--", *(named if len(named) <= _PATHS_NAMED else ())
        )
        words, commit, time = iter(listing.text.split("\0")), "", ""
        for word in filter(None, map(str.strip, words)):
            if word.startswith(":"):
                yield _Change(commit, int(time), next(words), word.split()[3])
            else:
                commit, time = word.split()


def _mainline(repository: Repository) -> str | None:
    """The tip of the default branch in this clone, else on the remote, else the commit checked out."""
    remote = chosen_remote(repository, "")
    default = DefaultBranch(repository, remote.name if remote else "origin")
    return default.local_tip() or default.remote_tip() or repository.commit_id("HEAD")


def _path(anchor: str) -> str:
    return anchor.partition(":")[0].rstrip("/")


def _is_inside(path: str) -> bool:
    """Whether a path stays inside the repository. Git fails when it is asked about any other."""
    return bool(path) and not os.path.isabs(path) and ".." not in path.split("/")


def _with_folders(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
