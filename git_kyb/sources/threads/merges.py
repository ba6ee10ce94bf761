"""How each commit came onto the main line: by which merge, or at the head of which rebased series.

Asking git costs a walk of the history for each commit, so one walk is kept in a file of the index.
"""

import re
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from git_kyb.code.commits import OFFLINE
from git_kyb.git.repository import Repository
from git_kyb.index.database import Database

_FORMAT = "1"
_SCHEMA = "CREATE TABLE ways (id TEXT PRIMARY KEY, next TEXT, reference TEXT) WITHOUT ROWID;"
# A site commits a rebased series within moments.
_SECONDS_OF_A_REBASE = 2
_REFERENCE = r"((?:[\w.-]+(?:/[\w.-]+)+)?[#!]\d{1,12})\b"
_NAMED = re.compile(
    rf"\A.*\({_REFERENCE}\)\.?[ \t\r]*$"
    rf"|\A(?:auto |rollup )?merged?(?: pull request| pr| of)? {_REFERENCE}"
    rf"|^see merge request {_REFERENCE}"
    r"|^(?:pr-url|pull[- ]request|merge[- ]request|part-of): *<?(https?://[^\s>]+)",
    re.I | re.M,
)


class Step(NamedTuple):
    commit: str
    # For a merge: the pull request that its message names.
    reference: str


class _Commit(NamedTuple):
    parents: list[str]
    time: int
    is_rewritten: bool
    reference: str


def pull_request_named(message: str) -> str:
    """As in `#12`, `acme/shop!12` or a URL. Empty if the message does not say how it was merged."""
    found = _NAMED.search(message.lstrip()[:100_000])
    return found[found.lastindex or 0] if found else ""


def way_in(repository: Repository, commit: str, *, read_only: bool = False) -> list[Step]:
    """The commit, and then each that carried it further towards HEAD."""
    path = repository.state_path("index", "sources", "merges.sqlite")
    with closing(Database(repository, path, _SCHEMA, read_only=read_only)) as database:
        _catch_up(repository, database)
        steps: dict[str, Step] = {}
        while commit and commit not in steps:
            rows = database.rows("SELECT next, reference FROM ways WHERE id = ?", commit)
            following, reference = rows[0] if rows else ("", "")
            steps[commit], commit = Step(commit, reference), following
        return list(steps.values())


def _catch_up(repository: Repository, database: Database) -> None:
    tip, meta = repository.commit_id("HEAD") or "", database.meta()
    stamp = f"{_FORMAT} {min(repository.shallow_commits(), default='')}"
    before = meta["tip"] if meta.get("stamp") == stamp else None
    if before == tip:
        return
    # Where the main line parts from what was read. A branch that was read may have been merged since.
    base = None
    if before and tip:
        line = _git(repository, "rev-list", "--first-parent", "--parents", tip, f"^{before}")
        if line is not None:
            base = [*line.splitlines()[-1].split(), None][1] if line else tip
    log = _git(repository, "rev-list", "--format=%x00%H %at %ct %P%n%B", tip, *([f"^{base}"] if base else []))
    with database.writing():
        if database.meta().get("stamp") != stamp:
            database.clear()
        database.execute_many("INSERT OR REPLACE INTO ways VALUES (?, ?, ?)", _ways(_commits(log or ""), tip))
        database.set_meta(stamp=stamp, tip=tip)


def _git(repository: Repository, *arguments: str) -> str | None:
    done = repository.git(*arguments, "--", check=False, environment=OFFLINE)
    return done.text if done.ok else None


def _commits(log: str) -> dict[str, _Commit]:
    commits = {}
    for record in log.split("\0")[1:]:
        head, _, message = record.partition("\n")
        commit, authored, time, *parents = head.split(" ")
        reference = pull_request_named(message) if len(parents) > 1 else ""
        commits[commit] = _Commit(parents, int(time) if time.isdigit() else 0, authored != time, reference)
    return commits


def _ways(commits: dict[str, _Commit], tip: str) -> Iterator[tuple[str, str, str]]:
    """Oldest merges first, so that a commit belongs to the first merge that brought it."""
    branches = [(tip, "")]
    while branches:
        commit, merge = branches.pop()
        later, series = None, ""
        while one := commits.pop(commit, None):
            following = merge or (series if later and _rebased_together(one, later) else "")
            if following or one.reference:
                yield commit, following, one.reference
            branches += [(parent, commit) for parent in one.parents[1:]]
            later, series, commit = one, commit, next(iter(one.parents), "")


def _rebased_together(one: _Commit, later: _Commit) -> bool:
    are_plain = all(len(commit.parents) == 1 and commit.is_rewritten for commit in (one, later))
    return are_plain and abs(later.time - one.time) <= _SECONDS_OF_A_REBASE
