"""The place in the work tree that a typed path means."""

import os
import re
from collections.abc import Iterator, Sequence

from git_kyb.code.anchors import LINES
from git_kyb.errors import NotFound
from git_kyb.git.repository import Repository
from git_kyb.read.corpus import Corpus
from git_kyb.relevance.question import CodeLocation
from git_kyb.text.plain import quoted

_WITH_LINES = re.compile(rf"(.+?):{LINES.pattern}", re.DOTALL)
# No anchor has a NUL, or a name that is not UTF-8.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_MOST_FILES, _MOST_OFFERED = 50, 3


def path_meant(corpus: Corpus, name: str) -> str | None:
    """The path from the top of the work tree; None if it lies outside."""
    repository, has = corpus.memory.repository, corpus.checkout.has
    path = repository.path_from_top(name)
    if path is None or has(path):
        return path
    # Anchors are written from the top, so a path copied from one should work anywhere.
    return os.path.normpath(name) if has(name) and not os.path.isabs(name) else path


def no_such_file(repository: Repository, path: str, typed: str) -> NotFound:
    """It offers the tracked files whose paths end in what was typed."""
    tracked = repository.git("ls-tree", "-rz", "--name-only", "--full-tree", "HEAD", check=False).text
    ending = f"/{typed.removeprefix('./')}".casefold()
    paths = [one for one in tracked.split("\0") if f"/{one}".casefold().endswith(ending)]
    more = f", or one of {len(paths) - _MOST_OFFERED:,} more" * (len(paths) > _MOST_OFFERED)
    hint = f"did you mean {' or '.join(paths[:_MOST_OFFERED])}{more}?" if paths else "check the path"
    return NotFound(f"there is no file {quoted(path)}, and never was", hint)


def touched_places(corpus: Corpus, files: Sequence[str]) -> Iterator[CodeLocation]:
    """The places of the files that an agent reads or edits. No file is opened, and no history read."""
    for typed in files[:_MOST_FILES]:
        name, lines = typed, range(0)
        if numbered := _WITH_LINES.fullmatch(typed):
            name, lines = numbered[1], range(int(numbered[2]), int(numbered[3] or numbered[2]) + 1)
        path = path_meant(corpus, name) if typed.strip() and not _NOT_TEXT.search(typed) else None
        if path and path != ".":
            yield CodeLocation(path, lines=lines)
