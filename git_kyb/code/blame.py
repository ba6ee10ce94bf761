"""Which commits wrote some lines, looking through white space, moved code and ignored revisions."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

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
    """Some lines of a committed file, each with what it counts for."""

    path: str
    revision: str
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
    repository: Repository, lines: Lines, *, behind: bool = False, whole_file: bool = False
) -> list[Origin]:
    """The origin of each line.

    `behind` looks for moves, and leaves to the revision itself only the lines that match no earlier line.
    `whole_file` takes a few times as long, and then no line of the file needs a blame again.
    """
    path, commit, numbers = lines.path, lines.revision, sorted(lines.weights)
    if behind:
        # What git takes for a move depends on the lines that it is asked about.
        kept = _Kept(repository, commit, path, numbers)
        found = kept.origins(numbers, options=("--ignore-rev", commit, "-M", "-C"))
    elif whole_file:
        found = _of_whole_file(repository, commit, path, numbers)
    else:
        found = origins_of(repository, commit, path, numbers)
    return [one._replace(weight=lines.weights[number]) for number, one in (found or {}).items()]


def origins_of(
    repository: Repository, commit: str, path: str, numbers: Collection[int], timeout: float | None = None
) -> dict[int, Origin] | None:
    """The origin of some lines of a committed file; None if git could not tell, or not in time."""
    return _Kept(repository, commit, path).origins(numbers, timeout=timeout)


def _of_whole_file(
    repository: Repository, commit: str, path: str, numbers: Collection[int]
) -> dict[int, Origin] | None:
    kept, name = _Kept(repository, commit, path), f"index/blame/last-{digest(path, 3)}"
    if kept.lacks(numbers):
        # Most commits leave a file alone, and then its last blame still holds.
        if (last := repository.read_state(name)).isalnum():
            since = (
                "--literal-pathspecs",
                "rev-list",
                "-1",
                "--full-history",
                f"{last}...{commit}",
                "--",
                path,
            )
            touched = repository.git(*since, check=False, environment=OFFLINE)
            if touched.ok and not touched.output:
                kept.add(_Kept(repository, last, path).rows)
        with suppress(OSError):
            repository.write_state(name, commit)
    return kept.origins(numbers, whole_file=True)


class _Kept:
    """Blame is slow, so its answers are kept. Sharing a few thousand file names bounds the folder."""

    def __init__(self, repository: Repository, commit: str, path: str, *question: object) -> None:
        self._repository, self._commit, self._path = repository, commit, path
        passed_over = sorted(ignored_revisions(repository) | repository.shallow_commits())
        self._stamp = digest(ascii([commit, path, passed_over, question]), 32)
        self._name = f"index/blame/{self._stamp[:3]}"
        # By line, the fields of its origin; none where a shallow clone does not reach that.
        self.rows: dict[int, Sequence[Any]] = {}
        with suppress(ValueError, TypeError):
            then, rows = json.loads(repository.read_state(self._name))
            self.rows = {int(line): row for line, row in rows} if then == self._stamp else {}

    def lacks(self, numbers: Collection[int]) -> list[int]:
        return [number for number in numbers if number not in self.rows]

    def add(self, rows: Mapping[int, Sequence[Any]]) -> None:
        self.rows |= rows
        if os.path.isdir(self._repository.state_path()):
            with suppress(OSError):
                self._repository.write_state(self._name, json.dumps([self._stamp, [*self.rows.items()]]))

    def origins(
        self,
        numbers: Collection[int],
        *,
        options: Sequence[str] = (),
        whole_file: bool = False,
        timeout: float | None = None,
    ) -> dict[int, Origin] | None:
        if missing := self.lacks(numbers):
            ranges = [] if whole_file else [f"-L{first},{last}" for first, last in _runs(sorted(missing))]
            found = _blamed(self._repository, self._commit, self._path, [*options, *ranges], timeout)
            if found is None:
                return None
            self.add(found)
        return {number: Origin(*row) for number in numbers if (row := self.rows.get(number))}


def _blamed(
    repository: Repository, revision: str, path: str, options: Sequence[str], timeout: float | None
) -> dict[int, Sequence[Any]] | None:
    own_file = ["--ignore-revs-file", IGNORE_FILE] if _ignored_text(repository) else []
    # The second way is for a file of ignored revisions that is missing or malformed.
    for ignoring in (own_file, ["--no-ignore-revs-file"]):
        done = repository.git(
            *("-c", "core.quotePath=false", "blame", "--incremental", "-w", "--no-textconv"),
            *(*ignoring, *options, revision, "--", path),
            check=False,
            environment=OFFLINE,
            timeout=timeout,
        )
        if done.status != _FATAL:
            break
    # The first commit of a shallow clone is blamed for all that came before it.
    cut = repository.shallow_commits()
    found: dict[int, Sequence[Any]] = {}
    for commit, old, new, count, name in _GROUP.findall(done.output):
        writer, then = commit.decode(), unquoted(os.fsdecode(name))
        for offset in range(int(count)):
            found[int(new) + offset] = () if writer in cut else (writer, then, int(old) + offset)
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
