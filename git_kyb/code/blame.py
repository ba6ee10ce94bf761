"""Which commits wrote some lines, looking through white space, moved code and ignored revisions."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from git_kyb.code.commits import OFFLINE
from git_kyb.code.patches import unquoted
from git_kyb.entry.keys import digest
from git_kyb.git.repository import Repository

IGNORE_FILE = ".git-blame-ignore-revs"
_FATAL = 128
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
    weight: float = 1.0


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
    # Looking for moves makes a blame take half as long again, or more.
    options = [*(["--ignore-rev", skip] if skip else []), *(["-M", "-C"] if finds_moves else [])]
    if options or not lines.revision:
        found = _blamed(repository, lines.revision, lines.path, lines.weights, options, None)
    else:
        found = origins_of(repository, lines.revision, lines.path, lines.weights)
    return [one._replace(weight=lines.weights.get(number, 0)) for number, one in (found or {}).items()]


def origins_of(
    repository: Repository, commit: str, path: str, numbers: Collection[int], timeout: float | None = None
) -> dict[int, Origin] | None:
    """The origin of some lines of a committed file; None if git could not tell, or not in time.

    Blame is slow, so its answers are kept. They share a few thousand file names, which bounds the folder.
    """
    passed_over = sorted(ignored_revisions(repository) | repository.shallow_commits())
    stamp = digest(ascii([commit, path, passed_over]), 32)
    name, kept = f"index/blame/{stamp[:3]}", dict[int, Origin]()
    with suppress(ValueError, TypeError):
        then, rows = json.loads(repository.read_state(name))
        kept = {row[0]: Origin(*row[1:]) for row in rows} if then == stamp else {}
    if missing := [number for number in numbers if number not in kept]:
        found = _blamed(repository, commit, path, missing, (), timeout)
        if found is None:
            return None
        kept |= found
        if commit != "HEAD" and os.path.isdir(repository.state_path()):
            with suppress(OSError):
                repository.write_state(name, json.dumps([stamp, [[at, *one] for at, one in kept.items()]]))
    return {number: kept[number] for number in numbers if number in kept}


def _blamed(
    repository: Repository,
    revision: str | None,
    path: str,
    numbers: Collection[int],
    options: Sequence[str],
    timeout: float | None,
) -> dict[int, Origin] | None:
    if not numbers:
        return {}
    ranges = [f"-L{first},{last}" for first, last in _runs(sorted(numbers))]
    own_file = ["--ignore-revs-file", IGNORE_FILE] if _ignored_text(repository) else []
    # The second way is for a file of ignored revisions that is missing or malformed.
    for ignoring in (own_file, ["--no-ignore-revs-file"]):
        done = repository.git(
            *("-c", "core.quotePath=false", "blame", "--incremental", "-w", "--no-textconv"),
            *(*ignoring, *options, *ranges, *filter(None, [revision]), "--", path),
            check=False,
            environment=OFFLINE,
            timeout=timeout,
        )
        if done.status != _FATAL:
            break
    # The first commit of a shallow clone is blamed for all that came before it.
    cut = repository.shallow_commits()
    found = {
        int(new) + offset: Origin(commit.decode(), unquoted(os.fsdecode(name)), int(old) + offset)
        for commit, old, new, count, name in _GROUP.findall(done.output)
        if commit.strip(b"0") and commit.decode() not in cut
        for offset in range(int(count))
    }
    return found if done.ok or found else None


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
