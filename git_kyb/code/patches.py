"""The lines that commits removed and added. A clone's settings do not affect the answer."""

import codecs
import os
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from git_kyb.git.objects_partial import OFFLINE
from git_kyb.git.objects_plumbing import lines
from git_kyb.git.repository import Repository

# Nobody wrote a larger file by hand, and git takes it for binary.
LARGEST_FILE = 1024 * 1024
_DIFF = (
    *("-c", f"core.bigFileThreshold={LARGEST_FILE}", "--literal-pathspecs", "diff-tree", "--stdin", "--root"),
    *("--always", "-r", "-p", "-U0", "--no-renames", "--diff-merges=first-parent", "--diff-algorithm=myers"),
)
_COMMIT = re.compile(r"^([0-9a-f]{40,64})$", re.MULTILINE)
_SIDES = re.compile(r"^--- (.*?)\t?\n\+\+\+ (.*?)\t?$", re.MULTILINE)
_STARTS = re.compile(r"(\d+)\S* \+(\d+)")


class Hunk(NamedTuple):
    # Lines count from 1. A side without lines names the line before the gap.
    old_start: int
    removed: list[str]
    new_start: int
    added: list[str]


class FilePatch(NamedTuple):
    path: str
    hunks: list[Hunk]


def patches_of(
    repository: Repository,
    commits: Collection[str],
    paths: Collection[str] = (),
    *,
    removals_only: bool = False,
    timeout: float | None = None,
) -> dict[str, list[FilePatch]]:
    """What each commit changed against its first parent, in `paths` or everywhere. Nothing is fetched.

    `removals_only` leaves out the files that a commit created.
    """
    if not commits:
        return {}
    options = (*_DIFF, *["--diff-filter=a"] * removals_only, "--", *paths)
    done = repository.git(
        *options, stdin=lines(list(commits)), check=False, environment=OFFLINE, timeout=timeout
    )
    parts = _COMMIT.split(done.output.decode(errors="surrogateescape"))
    # Git stops within the commit for which a partial clone lacks a file.
    parts = parts if done.ok else parts[:-2]
    return {commit: list(_files(text)) for commit, text in zip(parts[1::2], parts[2::2], strict=True)}


def _files(text: str) -> Iterator[FilePatch]:
    for part in text.split("\ndiff --git ")[1:]:
        head, *hunks = part.split("\n@@ -")
        if sides := _SIDES.search(head):
            side = unquoted(sides[1] if sides[2] == "/dev/null" else sides[2])
            yield FilePatch(side[len("a/") :], [*map(_hunk, hunks)])


def _hunk(text: str) -> Hunk:
    head, *rows = text.split("\n")
    starts = _STARTS.match(head)
    assert starts
    removed, added = ([row[1:] for row in rows if row[:1] == sign] for sign in "-+")
    return Hunk(int(starts[1]), removed, int(starts[2]), added)


def unquoted(name: str) -> str:
    """Git quotes an unusual name as C does."""
    return os.fsdecode(codecs.escape_decode(os.fsencode(name[1:-1]))[0]) if name[0] == '"' else name
