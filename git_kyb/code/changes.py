"""The paths, symbols and lines that commits changed. A clone's settings do not affect the answer."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from git_kyb.code.commits import OFFLINE, CodeCommit
from git_kyb.code.indentation import SOURCE_ENDINGS, symbols_around
from git_kyb.git.objects_plumbing import PlumbingObjects, lines
from git_kyb.git.repository import Repository

_MOST_ANCHORS = 20
# A commit that changes more files than this is not anchored to symbols.
_MOST_FILES_FOR_SYMBOLS = 8
_COMMITS_AT_ONCE = 150
_GITS_AT_ONCE = 4
_DIFF = ("diff-tree", "--stdin", "-r", "--root", "--no-renames", "--no-abbrev", "--no-ext-diff")
_PATCH = ("-U0", "--text", "--full-index", "--no-textconv", "--diff-algorithm=myers", "--indent-heuristic")
_PATCH_MARKS = re.compile(rb"\n(?:index (\w+\.\.\w+)|@@ -\S+ \+(\d+)(?:,(\d+))? )")
_NEVER_AN_ANCHOR = re.compile(
    r"(?:^|/)(?:(?:change_?-?log|changes|history|news|release[-_]?notes)(?:\.(?:md|rst|txt|adoc))?"
    r"|[^/]*\.lock[b]?|[^/]*[-.]lock\.(?:json|ya?ml|hcl|toml)|go\.sum|npm-shrinkwrap\.json|Package\.resolved"
    r"|[^/]*\.lockfile)$"
    r"|(?:^|/)(?:\.changeset|changelog\.d|changelogs?|newsfragments|news\.d|releasenotes)/"
    # An anchor is one line of text, in which a colon starts the symbol.
    r"|[\x00-\x1f:\ud800-\udfff]|\s\s|^\s|\s$",
    re.IGNORECASE,
)


class _File(NamedTuple):
    path: str
    old: str
    new: str


def anchors_of(repository: Repository, commits: Sequence[CodeCommit]) -> dict[str, list[str]]:
    """The anchors of each commit.

    A commit that lacks its trees is left out; without its blobs it gets no symbols.
    """
    from concurrent.futures import ThreadPoolExecutor

    cut = repository.shallow_commits()
    whole = [commit for commit in commits if commit.id not in cut]
    batches = (whole[start : start + _COMMITS_AT_ONCE] for start in range(0, len(whole), _COMMITS_AT_ONCE))
    anchors: dict[str, list[str]] = {commit.id: [] for commit in commits if commit.id in cut}
    with ThreadPoolExecutor(_GITS_AT_ONCE) as pool:
        for found in pool.map(partial(_anchors, repository), batches):
            anchors.update(found)
    return anchors


def _anchors(repository: Repository, commits: Sequence[CodeCommit]) -> dict[str, list[str]]:
    files = _files(repository, commits)
    narrow = [one for one in commits if 0 < len(files.get(one.id, ())) <= _MOST_FILES_FOR_SYMBOLS]
    symbols = _symbols(repository, narrow, [file for one in narrow for file in files[one.id]])
    anchors = {commit: _few([file.path for file in own]) for commit, own in files.items()}
    for one in narrow:
        anchors[one.id] += (f"{file.path}:{name}" for file in files[one.id] for name in symbols.get(file, ()))
    return {commit: own[:_MOST_ANCHORS] for commit, own in anchors.items()}


def changed_lines(repository: Repository, commit: CodeCommit) -> set[tuple[bytes, bytes]]:
    """Each line that the commit adds or removes, with its file."""
    changed, file = set(), b""
    for line in b"".join(_diffs(repository, [commit], *_PATCH)).split(b"\n"):
        if line.startswith(b"diff --git "):
            file = line
        elif line.startswith((b"+", b"-")) and not line.startswith((b"+++ ", b"--- ")) and line[1:].strip():
            changed.add((file, line))
    return changed


def _few(paths: list[str]) -> list[str]:
    """If there are too many paths, name their folders instead."""
    while len(paths) > _MOST_ANCHORS and (depth := max(path.count("/") for path in paths)):
        paths = sorted({os.path.dirname(path) if path.count("/") == depth else path for path in paths})
    return paths


def _diffs(repository: Repository, commits: Sequence[CodeCommit], *options: str) -> Iterator[bytes]:
    """The diffs of the commits against their first parents. A commit that git cannot read is skipped."""
    if commits:
        pairs = lines([" ".join([commit.id, *commit.parents[:1]]) for commit in commits])
        done = repository.git(*_DIFF, *options, stdin=pairs, check=False, environment=OFFLINE)
        if done.ok:
            yield done.output
        elif half := len(commits) // 2:
            yield from _diffs(repository, commits[:half], *options)
            yield from _diffs(repository, commits[half:], *options)


def _files(repository: Repository, commits: Sequence[CodeCommit]) -> dict[str, list[_File]]:
    files: dict[str, list[_File]] = {}
    tokens = iter(
        os.fsdecode(b"".join(_diffs(repository, commits, "--raw", "-z", "--always"))).split("\0")[:-1]
    )
    own: list[_File] = []
    for token in tokens:
        if not token.startswith(":"):
            own = files[token] = []
            continue
        *_, old, new, status = token.split()
        path = next(tokens)
        if status != "D" and not _NEVER_AN_ANCHOR.search(path):
            own.append(_File(path, old, new))
    return files


def _symbols(
    repository: Repository, commits: Sequence[CodeCommit], files: Sequence[_File]
) -> dict[_File, list[str]]:
    """The symbols that changed in each file. A new file has none, since all of it is new."""
    files = [file for file in files if file.path.endswith(SOURCE_ENDINGS) and file.old.strip("0")]
    if not files:
        return {}
    endings = sorted({f"*.{file.path.rpartition('.')[2]}" for file in files})
    patch = b"".join(_diffs(repository, commits, *_PATCH, "--diff-filter=M", "--", *endings))
    hunks: dict[str, list[tuple[int, int]]] = {}
    own: list[tuple[int, int]] = []
    for blobs, first, count in _PATCH_MARKS.findall(patch):
        if blobs:
            own = hunks[blobs.decode()] = []
        else:
            own.append((int(first), int(count or 1)))
    files = [file for file in files if f"{file.old}..{file.new}" in hunks]
    contents = PlumbingObjects(repository).read_named([file.new for file in files])
    return {
        file: _symbols_changed((content or b"").decode(errors="replace"), hunks[f"{file.old}..{file.new}"])
        for file, content in zip(files, contents, strict=True)
    }


def _symbols_changed(text: str, hunks: Sequence[tuple[int, int]]) -> list[str]:
    """The innermost definition at each hunk, which is given as its first line and its number of lines."""
    code = text.split("\n")
    found: list[str] = []
    for first, count in hunks[:_MOST_ANCHORS]:
        # Blank lines, comments and decorators belong to what follows them.
        numbers = range(first, min(first + max(count, 1), len(code) + 1))
        line = next((at for at in numbers if at and code[at - 1].lstrip()[:1] not in "#/*@"), None)
        found += symbols_around(code, line)[:1] if line else []
    return list(dict.fromkeys(found))
