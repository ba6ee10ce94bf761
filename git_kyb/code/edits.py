"""A change as the texts before and after it: committed, in the work tree, or in an editor's buffer."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from git_kyb.code.checkout import code_text
from git_kyb.code.patches import LARGEST_FILE, FilePatch, Hunk
from git_kyb.git.objects_partial import OFFLINE
from git_kyb.git.objects_plumbing import PlumbingObjects
from git_kyb.git.repository import Repository

MOST_FILES = 200
_MOST_CHANGED_LINES = 20_000


class Edit(NamedTuple):
    old_path: str
    path: str
    # The lines of each side; none where the file is absent.
    old: list[str]
    new: list[str]
    hunks: list[Hunk]

    @property
    def patch(self) -> FilePatch:
        return FilePatch(self.path, self.hunks)

    def line_of(self, hunk: Hunk) -> range:
        """The hunk's first line or, if it only removes, the line that now stands in its place."""
        line = max(min(hunk.new_start + (not hunk.added), len(self.new)), 1)
        return range(line, line + 1)


class Edits:
    """The changed files that were asked about. Nothing is read until it is needed."""

    def __init__(
        self,
        repository: Repository,
        base: str,
        tip: str | None,
        paths: Sequence[tuple[str, str]],
        text_of: Callable[[str], str | None] = lambda path: None,
    ) -> None:
        """`paths` has each file's old and new name. Without a tip, `text_of` gives the new texts."""
        self.repository, self.base, self.tip = repository, base, tip
        self.paths, self._text_of = paths, text_of
        # How many files were left out, since the change is too large.
        self.left_out = 0

    @cached_property
    def files(self) -> list[Edit]:
        found = self._read(self.paths[:MOST_FILES])
        # Small edits come first, since a large one is seldom written by hand.
        found.sort(key=_size)
        room, kept = _MOST_CHANGED_LINES, []
        for edit in found:
            if (room := room - _size(edit)) >= 0:
                kept.append(edit)
        self.left_out = len(found) - len(kept) + len(self.paths[MOST_FILES:])
        return kept

    @cached_property
    def others(self) -> list[Edit]:
        """The other files that differ in the work tree, tracked or not. Code may have moved to them."""
        if self.tip:
            return []
        listings = (
            ("diff", "--name-only", "--no-renames", "--no-relative", "-z", self.base, "--"),
            ("ls-files", "--others", "--exclude-standard", "--full-name", "-z"),
        )
        names = (self.repository.git(*one, check=False, environment=OFFLINE).text for one in listings)
        asked = {path for _, path in self.paths}
        saved = (path for text in names for path in text.split("\0")[:-1])
        paths = [path for path in dict.fromkeys([*self.repository.unsaved, *saved]) if path not in asked]
        return self._read([(path, path) for path in paths[:MOST_FILES]])

    def _read(self, paths: Sequence[tuple[str, str]]) -> list[Edit]:
        olds = texts_at(self.repository, self.base, [old for old, _ in paths])
        news = texts_at(self.repository, self.tip, [new for _, new in paths]) if self.tip else {}
        edits = []
        for old_path, path in paths:
            new = news.get(path) if self.tip else self._new_text(path)
            if old_path in olds and new is not None and "\0" not in new:
                sides = lines_of(olds[old_path]), lines_of(new)
                if sides[0] != sides[1]:
                    edits.append(Edit(old_path, path, *sides, _hunks(*sides)))
        return edits

    def _new_text(self, path: str) -> str | None:
        text = self._text_of(path)
        return "" if text is None and not os.path.lexists(f"{self.repository.work_tree}/{path}") else text


def texts_at(repository: Repository, commit: str, paths: Sequence[str]) -> dict[str, str]:
    """The text of each file, empty if it is absent. One that is binary, huge or not fetched is left out."""
    listing = ("--literal-pathspecs", "ls-tree", "-z", "--long", "--full-tree", commit, "--", *paths)
    done = repository.git(*listing, check=False, environment=OFFLINE) if paths else None
    if not (done and done.ok):
        return {}
    rows = {path: row.split() for row, _, path in (one.partition("\t") for one in done.text.split("\0")[:-1])}
    small = {
        path: blob
        for path, (mode, _, blob, size) in rows.items()
        if mode.startswith("100") and size.isdigit() and int(size) <= LARGEST_FILE
    }
    contents = zip(small, PlumbingObjects(repository).read_named(list(small.values())), strict=True)
    texts = {path: code_text(one) for path, one in contents if one is not None and b"\0" not in one}
    return texts | {path: "" for path in paths if path not in rows}


def lines_of(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _size(edit: Edit) -> int:
    return sum(len(hunk.added) + len(hunk.removed) for hunk in edit.hunks)


def _hunks(old: list[str], new: list[str]) -> list[Hunk]:
    from git_kyb.git.line_diff import changed_ranges

    return [
        Hunk(start, old[max(start - 1, 0) :][:count], new_start, new[max(new_start - 1, 0) :][:new_count])
        for start, count, new_start, new_count in changed_ranges(old, new)
    ]
