"""Which hunk of which commit wrote a line. A commit that only moved or reformatted it is looked through."""

import re
import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from git_kyb.code.blame import Origin, origins_of
from git_kyb.code.patches import FilePatch, Hunk, patches_of
from git_kyb.git.lasting import Lasting
from git_kyb.git.repository import Repository

_MOST_STEPS = 4
_LINES_OF_A_BLOCK, _SECONDS_FOR_PATCHES = 3, 2
_LAYOUT = str.maketrans("", "", " \t\r,;'\"{}()\\")
_COMMENT = re.compile(r"//|/\*|#|--")
# Fewer characters are found anywhere by chance.
_LEAST_MOVED, _MOST_OF_IT = 12, 0.7
_changes: Lasting[tuple[list[FilePatch], "_Removed"]] = Lasting(32)


class Written(NamedTuple):
    commit: str
    # The commit's patch of the file, under its name at that time, and the hunk with the line.
    patch: FilePatch
    hunk: Hunk


# A commit and a path, and for each of its lines the numbers that were asked about.
_Asked = dict[tuple[str, str], dict[int, set[int]]]


def writers_of(
    repository: Repository, commit: str, path: str, numbers: Iterable[int], deadline: float
) -> dict[int, list[Written]] | None:
    """None if git could not tell by the deadline. A line that was joined from several has several writers."""
    found: dict[int, list[Written]] = defaultdict(list)
    asked: _Asked = {(commit, path): {number: {number} for number in numbers}}
    for step in range(_MOST_STEPS):
        origins: dict[Origin, set[int]] = {}
        for (revision, name), lines in asked.items():
            own = origins_of(repository, revision, name, lines, max(deadline - time.monotonic(), 0.01))
            if own is None and not step:
                return None
            origins |= {origin: lines[number] for number, origin in (own or {}).items()}
        asked = _sort_out(repository, origins, found, max(deadline - time.monotonic(), 0.1))
        if not asked:
            break
    return found


def _sort_out(
    repository: Repository,
    origins: Mapping[Origin, set[int]],
    found: dict[int, list[Written]],
    seconds: float,
) -> _Asked:
    """Put into `found` the lines that their commit wrote, and return where the others stood before it."""
    paths = {one.path for one in origins}
    patches = patches_of(repository, {one.commit for one in origins}, paths, timeout=seconds)
    groups: dict[tuple[str, str, int], tuple[Written, list[Origin]]] = {}
    for origin in origins:
        if written := _written(origin, patches):
            groups.setdefault((origin.commit, origin.path, written.hunk.new_start), (written, []))[1].append(
                origin
            )
    # Only a hunk that grows can hold code from another file.
    growing = {
        one.commit for one, _ in groups.values() if len(one.hunk.added) > 2 * len(one.hunk.removed) + 1
    }
    patches |= patches_of(repository, growing, removals_only=True, timeout=seconds)
    earlier: _Asked = defaultdict(lambda: defaultdict(set))
    removed = {commit: _Removed(own) for commit, own in patches.items()}
    for written, own in groups.values():
        if places := removed[written.commit].places_of(written, own):
            for origin, path, line in places:
                earlier[f"{written.commit}^", path][line] |= origins[origin]
        else:
            for number in (number for origin in own for number in origins[origin]):
                found[number].append(written)
    return earlier


def moved_in_blocks(repository: Repository, origins: Collection[Origin]) -> set[Origin]:
    """The lines that their commit moved along with those around them. Moving a few is a choice of order."""

    def read(commits: list[str]) -> dict[str, tuple[list[FilePatch], _Removed]]:
        found = patches_of(repository, commits, timeout=_SECONDS_FOR_PATCHES)
        return {commit: (own, _Removed(own)) for commit, own in found.items()}

    changes = _changes.get(repository, {one.commit for one in origins}, read)
    patches = {commit: own for commit, (own, _) in changes.items()}
    return {
        origin
        for origin in origins
        if (written := _written(origin, patches)) and changes[origin.commit][1].has_block(written, origin)
    }


def _written(origin: Origin, patches: Mapping[str, Sequence[FilePatch]]) -> Written | None:
    own = (one for one in patches.get(origin.commit, ()) if one.path == origin.path)
    hunks = (
        (patch, one)
        for patch in own
        for one in patch.hunks
        if 0 <= origin.line - one.new_start < len(one.added)
    )
    return next((Written(origin.commit, *pair) for pair in hunks), None)


class _Removed:
    """All that a commit removed, as one text without layout."""

    def __init__(self, patches: Sequence[FilePatch]) -> None:
        hunks = [(path, hunk) for path, own in patches for hunk in own]
        texts = [line.translate(_LAYOUT) for _, hunk in hunks for line in hunk.removed]
        self._places = [
            (path, hunk.old_start + at) for path, hunk in hunks for at in range(len(hunk.removed))
        ]
        self._text, self._starts = "".join(texts), [0, *accumulate(map(len, texts))]

    def has_block(self, written: Written, origin: Origin) -> bool:
        added, at = written.hunk.added, origin.line - written.hunk.new_start
        starts = range(max(at - _LINES_OF_A_BLOCK + 1, 0), min(at, len(added) - _LINES_OF_A_BLOCK) + 1)
        blocks = ("".join(added[start : start + _LINES_OF_A_BLOCK]).translate(_LAYOUT) for start in starts)
        return any(len(block) >= _LEAST_MOVED * 2 and block in self._text for block in blocks)

    def places_of(self, written: Written, origins: Sequence[Origin]) -> list[tuple[Origin, str, int]]:
        """Where each of these lines stood before, if most of them were there."""
        added, first = [line.translate(_LAYOUT) for line in written.hunk.added], written.hunk.new_start
        places, length, whole = [], 0, 0
        for origin in origins:
            at = origin.line - first
            whole += len(added[at])
            # With its neighbours, a line that is common is found at the right place.
            for reach in (2, 1, 0):
                before, after = "".join(added[max(at - reach, 0) : at]), "".join(added[at : at + reach + 1])
                if len(before + after) >= _LEAST_MOVED and (start := self._text.find(before + after)) >= 0:
                    ends = (start + len(before), start + len(before) + max(len(added[at]), 1) - 1)
                    low, high = (bisect_right(self._starts, end) - 1 for end in ends)
                    # Taking code out of a comment is writing it.
                    if _COMMENT.match(self._text, self._starts[low]) and not _COMMENT.match(added[at]):
                        continue
                    places += [(origin, *place) for place in self._places[low : high + 1]]
                    length += len(added[at])
                    break
        return places if length >= _MOST_OF_IT * whole else []
