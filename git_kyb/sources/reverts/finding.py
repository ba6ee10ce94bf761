"""Telling a revert by what it says and by what it did.

Each commit has some marks, and may look for the marks of earlier ones. That only proposes a pair. The two
patches then decide.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from git_kyb.code.patches import FilePatch
from git_kyb.git.objects_partial import OFFLINE
from git_kyb.git.objects_plumbing import lines
from git_kyb.git.repository import Repository
from git_kyb.sources.reverts.naming import Claim, claim_in, names_of

_LOG = (
    *("-c", "log.showSignature=false", "-c", "log.showRoot=true", "-c", "diff.relative=false"),
    *("log", "--no-walk=unsorted", "--stdin", "-z", "--no-notes", "--no-color", "--encoding=UTF-8"),
    "--format=%x00%x01%H %P%x00%B",
)
_RECORD = re.compile(r"\0\x01(?=[0-9a-f]{40})")
_LONGEST_MESSAGE = 20_000
# A wider commit is paired only by name, and one that is wider still only by git's own line.
_FILES_OF_A_NARROW_COMMIT, MOST_FILES = 12, 200
# How many of the latest commits with a mark are tried.
_BY_NAME, _BY_FILE, _FILES_TRIED = 2, 3, 4
# A few bytes of growth often match by chance, so how many commits back that counts goes by their number.
_LEAST_REACH, _REACH_A_BYTE = 30, 5
# The share of the attempt that is taken back, or of the revert that does so, by how the pair was proposed.
_LEAST_IF_NAMED, _LEAST_IF_SAID, _LEAST_IF_SILENT = 0.3, 0.6, 0.9
_MOST_OF_IT = 0.5

NAMED, SAID, SILENT = range(3)
# Lines that were added (True) or removed, each with the name of its file.
Changed: TypeAlias = Counter[tuple[bool, str, str]]


class Logged(NamedTuple):
    id: str
    is_merge: bool
    message: str
    files: list[str]
    # The bytes that each file gained. Empty for a wide commit, and where the files are not at hand.
    gains: list[int]


class Wanted(NamedTuple):
    mark: str
    how: int
    most: int
    # How many commits back to look.
    reach: float = math.inf


def read_log(repository: Repository, ids: Sequence[str]) -> list[Logged]:
    done = repository.git(
        *_LOG, "--raw", "--no-abbrev", "--no-renames", stdin=lines(ids), check=False, environment=OFFLINE
    )
    # A treeless clone has the messages alone.
    log = done if done.ok else repository.git(*_LOG, stdin=lines(ids), environment=OFFLINE)
    records = [record.split("\0") for record in _RECORD.split(log.text)[1:]]
    changes = [
        {path: row.split()[2:4] for row, path in zip(one[2::2], one[3::2], strict=False)} for one in records
    ]
    narrow = (one for one in changes if len(one) <= _FILES_OF_A_NARROW_COMMIT)
    sizes = _sizes(repository, list({blob for one in narrow for blobs in one.values() for blob in blobs}))
    return [_logged(one[0], one[1], files, sizes) for one, files in zip(records, changes, strict=True)]


def _logged(head: str, message: str, files: dict[str, list[str]], sizes: dict[str, int]) -> Logged:
    is_measured = sizes and len(files) <= _FILES_OF_A_NARROW_COMMIT
    gains = [sizes[new] - sizes[old] for old, new in files.values()] if is_measured else []
    commit, _, parents = head.partition(" ")
    return Logged(commit, " " in parents, message[:_LONGEST_MESSAGE], list(files), gains)


def _sizes(repository: Repository, blobs: Sequence[str]) -> dict[str, int]:
    # In a partial clone, git would try to fetch each blob that is missing.
    if repository.promisor:
        return {}
    told = repository.git("cat-file", "--batch-check=%(objectsize)", "--buffer", stdin=lines(blobs)).output
    # The side where a file is absent has no size.
    return dict(zip(blobs, (int(row) if row.isdigit() else 0 for row in told.splitlines()), strict=True))


def marks_of(commit: Logged) -> list[str]:
    names = names_of(commit.id, commit.message)
    is_narrow = len(commit.files) <= _FILES_OF_A_NARROW_COMMIT
    return [*names, *commit.files, _growth(commit.files, commit.gains)] if is_narrow else names


def wanted_by(commit: Logged) -> tuple[Claim | None, list[Wanted]]:
    """The marks of the commits that this one may take back. A merge only brings in what others did."""
    claim, wanted = None if commit.is_merge else claim_in(commit.message), []
    if claim:
        wanted += [Wanted(name, NAMED, _BY_NAME) for name in claim.names]
    if claim and claim.is_plain and not claim.ids:
        wanted += [Wanted(path, SAID, _BY_FILE) for path in commit.files[:_FILES_TRIED]]
    if commit.gains:
        reach = (_LEAST_REACH + _REACH_A_BYTE * sum(map(abs, commit.gains))) * len(commit.gains) ** 2
        wanted += [Wanted(_growth(commit.files, [-gain for gain in commit.gains]), SILENT, 1, reach)]
    return claim, wanted


def _growth(files: list[str], gains: list[int]) -> str:
    """A patch and its inverse change the same files by opposite amounts, whatever came between them."""
    return f"{files}{gains}"


def changed_lines(patches: Iterable[FilePatch], *, backwards: bool = False) -> Changed:
    """White space aside, and without those that only moved within their file."""
    changed = Changed()
    for path, hunks in patches:
        added = Counter("".join(line.split()) for hunk in hunks for line in hunk.added)
        removed = Counter("".join(line.split()) for hunk in hunks for line in hunk.removed)
        for side, own in ((not backwards, added - removed), (backwards, removed - added)):
            changed.update(
                {(side, path.rpartition("/")[2], line): count for line, count in own.items() if line}
            )
    return changed


def share_taken_back(attempt: Sequence[FilePatch], revert: Sequence[FilePatch], how: int) -> float:
    """How much of the attempt the other commit took back; 0 if that is too little to call it a revert."""
    done, undone = changed_lines(attempt), changed_lines(revert, backwards=True)
    both = _weight(done & undone)
    if not both:
        return 0.0
    of_attempt, of_revert = both / _weight(done), both / _weight(undone)
    is_revert = {
        NAMED: max(of_attempt, of_revert) >= _LEAST_IF_NAMED,
        SAID: of_revert >= _LEAST_IF_SAID or of_attempt >= _LEAST_IF_SILENT,
        SILENT: min(of_attempt, of_revert) >= _LEAST_IF_SILENT,
    }[how]
    return of_attempt if is_revert else 0.0


def is_whole(share: float, claim: Claim | None, name: str) -> bool:
    """Later commits may have changed the attempt's lines, so a plain statement outweighs the share."""
    if claim and claim.is_partial:
        return share >= _LEAST_IF_SILENT
    return share >= _MOST_OF_IT or bool(claim and name in claim.objects)


def _weight(changed: Changed) -> int:
    """A closing bracket says less than a statement."""
    return sum(min(len(line), 30) * count for (_, _, line), count in changed.items())
