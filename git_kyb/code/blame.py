"""Which commits wrote some lines, looking through white space, moved code and ignored revisions."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from git_kyb.code.commits import OFFLINE
from git_kyb.git.repository import Repository

IGNORE_FILE = ".git-blame-ignore-revs"
_GROUP = re.compile(rb"^([0-9a-f]{40,64}) (\d+) (\d+) (\d+)\n(?:.*\n)*?filename (.*)$", re.MULTILINE)
_ID = re.compile(r"^\s*([0-9a-f]{40,64})\b", re.MULTILINE)
# What a line counts for, by its distance from the lines that were asked about.
NEARBY = 0.4
_WEIGHTS = (1.0, NEARBY, 0.25, 0.15)


class Lines(NamedTuple):
    """Some lines of a file, each with what it counts for. Without a revision they are the work tree's."""

    path: str
    revision: str | None
    weights: Mapping[int, float]


class Origin(NamedTuple):
    """A line as the commit that wrote it had it."""

    commit: str
    path: str
    line: int
    weight: float


def with_surroundings(ranges: Iterable[tuple[int, int]], length: int) -> dict[int, float]:
    """Weigh the lines of these ranges and those around them.

    A range is a first line and a count. As in a diff, a count of 0 means the gap after that line.
    """
    weights: dict[int, float] = {}
    reach = len(_WEIGHTS) - 1
    for start, count in ranges:
        first, last = (start, start + count - 1) if count else (start + 1, start)
        for line in range(max(1, first - reach), min(length, last + reach) + 1):
            weights[line] = max(weights.get(line, 0), _WEIGHTS[max(first - line, line - last, 0)])
    return weights


def blame(
    repository: Repository, lines: Lines, *, finds_moves: bool, skip: str | None = None
) -> list[Origin]:
    """The origin of each line. The commit `skip` keeps only those that git can match to no earlier line."""
    options = [f"-L{first},{last}" for first, last in _runs(sorted(lines.weights))]
    if not options:
        return []
    options += ["--ignore-rev", skip] if skip else []
    # These make a blame take half as long again, or more.
    options += ["-M", "-C"] if finds_moves else []
    own_file = ["--ignore-revs-file", IGNORE_FILE] if _ignored_text(repository) else []
    # The second way is for a file of ignored revisions that is missing or malformed.
    for ignoring in (own_file, ["--no-ignore-revs-file"]):
        done = repository.git(
            *("-c", "core.quotePath=false", "blame", "--incremental", "-w", "--no-textconv"),
            *(*ignoring, *options, *filter(None, [lines.revision]), "--", lines.path),
            check=False,
            environment=OFFLINE,
        )
        if done.ok:
            break
    # The first commit of a shallow clone is blamed for all that came before it.
    cut = repository.shallow_commits()
    return [
        Origin(commit.decode(), os.fsdecode(path), int(old) + offset, lines.weights.get(int(new) + offset, 0))
        for commit, old, new, count, path in _GROUP.findall(done.output)
        if commit.strip(b"0") and commit.decode() not in cut
        for offset in range(int(count))
    ]


def ignored_revisions(repository: Repository) -> set[str]:
    return set(_ID.findall(_ignored_text(repository)))


def _ignored_text(repository: Repository) -> str:
    path = f"{repository.work_tree}/{IGNORE_FILE}"
    if not (repository.work_tree and os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(1 << 20)


def _runs(numbers: Sequence[int]) -> Iterator[tuple[int, int]]:
    start = 0
    for position, number in enumerate(numbers):
        if position + 1 == len(numbers) or numbers[position + 1] != number + 1:
            yield numbers[start], number
            start = position + 1
