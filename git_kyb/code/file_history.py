"""Where a file and its lines come from."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from git_kyb.code.blame import Lines
from git_kyb.code.checkout import code_text
from git_kyb.code.commits import OFFLINE
from git_kyb.code.edits import lines_of
from git_kyb.entry.keys import digest
from git_kyb.git.files import read_text
from git_kyb.git.in_thread import meanwhile
from git_kyb.git.lasting import Lasting
from git_kyb.git.line_diff import changed_ranges, same_lines
from git_kyb.git.objects_plumbing import PlumbingObjects
from git_kyb.git.repository import Repository

_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? |^index (\w+\.\.\w+)", re.MULTILINE)
_PLAIN_DIFF = ("-M", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--no-abbrev")
_files: Lasting[bytes] = Lasting(8)


class Touch(NamedTuple):
    """A commit that changed a file, and the file's name before it."""

    commit: str
    time: int
    old_path: str


class FileChange(NamedTuple):
    old_path: str
    path: str
    old_blob: str
    blob: str
    # Each hunk's first line and number of lines, before and after.
    removed: list[tuple[int, int]]
    added: list[tuple[int, int]]


class HistoryInTheMaking(Sequence[Touch]):
    """A file's history, walked on a thread so that blame can run beside it. Reading it waits for the walk."""

    def __init__(self, repository: Repository, tip: str, path: str) -> None:
        self._touches = meanwhile(lambda: file_history(repository, tip, path))

    def __len__(self) -> int:
        return len(self._touches())

    def __getitem__(self, at: Any) -> Any:
        return self._touches()[at]

    def __iter__(self) -> Iterator[Touch]:
        return iter(self._touches())


def file_history(repository: Repository, tip: str, path: str) -> list[Touch]:
    """The commits that changed a file, newest first and across renames.

    Walking all history is slow, so the answer is saved and later extended.
    """
    name = f"index/paths/{digest(path, 32)}"
    # A shallow clone may be deepened later, so its answer is not saved.
    keeps = not repository.shallow_commits()
    history = None
    with suppress(ValueError, TypeError):
        then, rows = json.loads(repository.read_state(name) if keeps else "")
        earlier = [Touch(str(commit), int(time), str(old)) for commit, time, old in rows]
        if then == tip:
            return earlier
        if str.isalnum(then) and repository.is_ancestor(then, tip):
            later, _ = _walk(repository, f"{then}..{tip}", path)
            history = later + earlier if all(touch.old_path == path for touch in later) else None
    if history is None:
        history, is_whole = _walk(repository, tip, path)
        keeps &= is_whole
    if keeps and history:
        with suppress(OSError):
            repository.write_state(name, json.dumps([tip, history]))
    return history


def as_committed(
    repository: Repository, path: str, lines: Sequence[str], weights: Mapping[int, float]
) -> list[Lines]:
    """Where the last commit has these lines of a file that may have been edited, white space aside.

    During a merge, lines that came with it are found in the other commit. New lines are left out.
    """
    tips = [repository.commit_id("HEAD"), *read_text(f"{repository.git_dir}/MERGE_HEAD").split()]
    found, left = [], dict(weights)
    for tip in filter(None, tips):
        name, content = _committed_file(repository, tip, path) if left else (path, b"")
        sides = (lines_of(code_text(content).removeprefix("\ufeff")), lines)
        if sides[0] == lines:
            numbers = {line: line for line in left}
        else:
            numbers = same_lines(*(["".join(line.split()) for line in side] for side in sides))
        if own := {numbers[line]: left.pop(line) for line in [*left] if line in numbers}:
            found.append(Lines(name, tip, own))
    return found


def _committed_file(repository: Repository, commit: str, path: str) -> tuple[str, bytes]:
    """The name and content that a file of the work tree has in a commit. A staged rename is followed."""

    def read(names: list[str]) -> dict[str, bytes]:
        content = PlumbingObjects(repository).read_if_here(names[0])
        return {} if content is None else {names[0]: content}

    def content_of(name: str) -> bytes | None:
        return _files.get(repository, [f"{commit}:{name}"], read).get(f"{commit}:{name}")

    if (content := content_of(path)) is None and repository.work_tree:
        staged = changed_files(repository, ["--cached", commit])
        path = next((one.old_path for one in staged if one.path == path), path)
        content = content_of(path)
    return path, content or b""


def unsaved_change(repository: Repository, base: str, path: str, text: str) -> FileChange | None:
    """How a text differs from the file that a commit has; None if it does not, or git ignores the file."""
    old_path, content = _committed_file(repository, base, path)
    old, new = lines_of(code_text(content)), lines_of(text)
    if old == new or (not content and repository.git("check-ignore", "-q", f"./{path}", check=False).ok):
        return None
    none = "0" * len(base)
    blob = repository.git("rev-parse", f"{base}:{old_path}", environment=OFFLINE).text if content else none
    hunks = changed_ranges(old, new)
    return FileChange(old_path, path, blob, none, [one[:2] for one in hunks], [one[2:] for one in hunks])


def changed_files(repository: Repository, revisions: Sequence[str]) -> list[FileChange]:
    """The files that `git diff` shows for these revisions, without their hunks."""
    raw = ("--raw", "-z", *revisions, "--")
    listing = repository.git("diff", *_PLAIN_DIFF, *raw, check=False, environment=OFFLINE)
    if not listing.ok:
        # Telling a rename takes the files' contents, which a partial clone may lack.
        listing = repository.git("diff", *_PLAIN_DIFF, "--no-renames", *raw, environment=OFFLINE)
    tokens = iter(listing.text.split("\0")[:-1])
    changes = []
    for token in tokens:
        *_, old_blob, blob, status = token.split()
        old_path = next(tokens)
        changes.append(
            FileChange(old_path, next(tokens) if status[0] in "RC" else old_path, old_blob, blob, [], [])
        )
    return changes


def file_changes(repository: Repository, revisions: Sequence[str]) -> list[FileChange]:
    """The same with their hunks."""
    changes = changed_files(repository, revisions)
    # A file of the work tree has no blob yet, so its hunks are known by the old one.
    by_blobs = {
        f"{one.old_blob}..{one.blob}" if one.blob.strip("0") else one.old_blob: one for one in changes
    }
    patch = repository.git(
        "diff", *_PLAIN_DIFF, "-U0", "--full-index", *revisions, "--", check=False, environment=OFFLINE
    ).output
    own = None
    for old, old_count, new, count, blobs in _HUNK.findall(patch):
        if blobs:
            own = by_blobs.get(blobs.decode()) or by_blobs.get(blobs.decode().partition(".")[0])
        elif own:
            own.removed.append((int(old), int(old_count or 1)))
            own.added.append((int(new), int(count or 1)))
    return changes


def _walk(repository: Repository, revisions: str, path: str) -> tuple[list[Touch], bool]:
    done = repository.git(
        *("--literal-pathspecs", "log", "--follow", "--no-show-signature", "--no-notes", *_PLAIN_DIFF),
        *("--format=%x01%H %at", "--name-status", "-z", revisions, "--", path),
        check=False,
        environment=OFFLINE,
    )
    touches = []
    for record in os.fsdecode(done.output).split("\x01")[1:]:
        header, *names = record.split("\0")
        commit, _, time = header.strip().partition(" ")
        touches.append(Touch(commit, int(time or 0), names[1] if len(names) > 1 else path))
        # A copy is a new file, and what was said of the original is not about it.
        if names and names[0].strip().startswith("C"):
            touches[-1] = touches[-1]._replace(old_path=names[2])
            break
    # The first commits of a shallow clone seem to add every file.
    cut = repository.shallow_commits()
    return [one for one in touches if one.commit not in cut], done.ok
