"""Adding commits to the index of reverts, and pairing each with those that it takes back."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple
from zlib import crc32

from git_kyb.code.patches import FilePatch, patches_of
from git_kyb.code.token_runs import sample_of
from git_kyb.git.in_thread import meanwhile
from git_kyb.git.objects_partial import OFFLINE
from git_kyb.git.repository import Repository
from git_kyb.index.database import Database
from git_kyb.sources.reverts import finding
from git_kyb.sources.reverts.finding import Logged, Wanted
from git_kyb.sources.reverts.naming import Claim

_COMMITS_A_STEP = 2000
_MOST_MERGED = 100
# In the column `files`. Git lists no files for a merge.
_MERGE = -1


class _Proposal(NamedTuple):
    attempt: str
    files: int
    revert: Logged
    claim: Claim | None
    wanted: Wanted

    @property
    def is_believed(self) -> bool:
        return bool(self.claim and self.attempt.startswith(self.claim.ids))


def add_commits(repository: Repository, database: Database, ids: Sequence[str], mask: bytearray) -> None:
    """Add commits, oldest first. `mask` has the earlier ones that they reach, and gains these."""
    first = database.value("SELECT coalesce(max(number) + 1, 0) FROM commits")
    mask += bytes(first - len(mask)) + b"\1" * len(ids)
    steps = [ids[start : start + _COMMITS_A_STEP] for start in range(0, len(ids), _COMMITS_A_STEP)]
    # Git reads the next commits while these are paired.
    reading = [meanwhile(partial(finding.read_log, repository, step)) for step in steps[:1]]
    for at in range(len(steps)):
        numbered = list(enumerate(reading.pop()(), first + at * _COMMITS_A_STEP))
        reading += [meanwhile(partial(finding.read_log, repository, step)) for step in steps[at + 1 : at + 2]]
        database.execute_many(
            "INSERT INTO commits VALUES (?, ?, ?)",
            ((number, one.id, _MERGE if one.is_merge else len(one.files)) for number, one in numbered),
        )
        marks = [(_hashed(mark), number) for number, one in numbered for mark in finding.marks_of(one)]
        database.execute_many("INSERT OR IGNORE INTO marks VALUES (?, ?)", marks)
        proposals = [one for number, commit in numbered for one in _proposals(database, mask, number, commit)]
        _keep_pairs(repository, database, proposals)


def _hashed(mark: str) -> int:
    return crc32(mark.encode(errors="replace"))


def _proposals(database: Database, mask: bytearray, number: int, commit: Logged) -> Iterator[_Proposal]:
    claim, wanted = finding.wanted_by(commit)
    query = (
        "SELECT number, id, files FROM marks JOIN commits USING (number)"
        " WHERE mark = ? AND number BETWEEN ? AND ? ORDER BY number DESC LIMIT 20"
    )
    seen = set()
    for one in wanted:
        rows = database.rows(query, _hashed(one.mark), number - one.reach, number - 1)
        for _, attempt, files in [row for row in rows if mask[row[0]]][: one.most]:
            if attempt not in seen:
                seen.add(attempt)
                yield _Proposal(attempt, files, commit, claim, one)


def _keep_pairs(repository: Repository, database: Database, proposals: Sequence[_Proposal]) -> None:
    small = [one for one in proposals if max(one.files, len(one.revert.files)) <= finding.MOST_FILES]
    patches = patches_of(repository, {commit for one in small for commit in (one.attempt, one.revert.id)})
    for one in proposals:
        undone = patches.get(one.revert.id, [])
        share = finding.share_taken_back(patches.get(one.attempt, []), undone, one.wanted.how)
        if not (share or one.is_believed):
            continue
        is_whole = finding.is_whole(share, one.claim, one.wanted.mark)
        taken = [(one.attempt, is_whole, patches.get(one.attempt, []))]
        if one.files == _MERGE:
            merged = _brought_by(repository, one.attempt)
            own = patches_of(repository, merged) if undone else {}
            taken += [
                (commit, is_whole, own.get(commit, []))
                for commit in merged
                if is_whole or finding.share_taken_back(own.get(commit, []), undone, finding.NAMED)
            ]
        for attempt, whole, done in taken:
            _keep(database, attempt, one.revert, done, undone, is_whole=whole)


def _brought_by(repository: Repository, merge: str) -> list[str]:
    listing = ("rev-list", "--no-merges", f"--max-count={_MOST_MERGED}", f"{merge}^..{merge}", "--")
    return repository.git(*listing, check=False, environment=OFFLINE).text.split()


def _keep(
    database: Database,
    attempt: str,
    revert: Logged,
    done: Sequence[FilePatch],
    undone: Sequence[FilePatch],
    *,
    is_whole: bool,
) -> None:
    paths = [one.path for one in done if one.path in revert.files] or revert.files[: finding.MOST_FILES]
    added = database.execute(
        "INSERT INTO pairs SELECT NULL, a.number, r.number, ?, ? FROM commits a, commits r"
        " WHERE a.id = ? AND r.id = ?",
        *(is_whole, os.fsencode("".join(f"{path}\0" for path in paths)), attempt, revert.id),
    )
    if added.rowcount > 0:
        samples = sample_of(done, undone)
        database.execute_many(
            "INSERT INTO samples VALUES (?, ?)", ((one, added.lastrowid) for one in samples)
        )
