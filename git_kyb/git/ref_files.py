"""Reading refs from their files, which takes a fraction of the time that starting git does.

Only the plain case is read here. For anything else the answer is None, and the caller asks git.
"""

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

# All worktrees share these refs. A pattern with other wildcards or characters is left to git.
_PLAIN_PATTERN = re.compile(r"refs/(heads|remotes|notes|kyb)(/[\w*][\w.*+-]*)*", re.ASCII)
_PLAIN_NAME = re.compile(r"(?!.*\.\.)refs(/\w[\w.+-]*)+(?<!\.)", re.ASCII)
_ID = re.compile(rb"(?!0+$)[0-9a-f]{40}([0-9a-f]{24})?")
_WILDCARDS = {"/**/": "/(?:.*/)?", "/**": "/.*", "*": "[^/\n]*"}
# Git searches a longer file by halves, and so is quicker.
_MOST_PACKED_BYTES = 1 << 18


class _NotPlain(Exception):
    pass


def listed_refs(common_dir: str, patterns: Sequence[str]) -> dict[str, str] | None:
    """The refs that `git for-each-ref` lists for these patterns, with their values."""
    if (
        not patterns
        or not all(map(_PLAIN_PATTERN.fullmatch, patterns))
        or not _stores_refs_as_files(common_dir)
    ):
        return None
    wanted = _matcher(tuple(patterns))
    try:
        # Loose refs come first, since git packs a ref before it removes its file.
        loose = {
            name: value
            for pattern in patterns
            for name in _names_below(common_dir, _fixed_part(pattern))
            if wanted.fullmatch(f" {name}\n") and (value := _content(f"{common_dir}/{name}")) is not None
        }
        found = dict(_packed(common_dir, wanted)) | loose
    except (OSError, _NotPlain):
        return None
    if all(_PLAIN_NAME.fullmatch(name) and _ID.fullmatch(value) for name, value in found.items()):
        return {name: found[name].decode() for name in sorted(found)}
    return None


def head_value(git_dir: str, common_dir: str) -> str | None:
    """The id that HEAD stands for; empty on a branch with no commits."""
    head = _head(git_dir, common_dir)
    if head is None or _ID.fullmatch(head):
        return None if head is None else head.decode()
    branch = os.fsdecode(head).removeprefix("ref: ")
    refs = listed_refs(common_dir, [branch])
    return None if refs is None else refs.get(branch, "")


def may_be_checked_out(common_dir: str, ref: str) -> bool:
    """False if the HEAD of every worktree plainly names something else."""
    folder = f"{common_dir}/worktrees"
    try:
        others = [f"{folder}/{name}" for name in os.listdir(folder)] if os.path.isdir(folder) else []
    except OSError:
        return True
    for git_dir in (common_dir, *others):
        head = _head(git_dir, common_dir)
        if head is None:
            return True
        # The branch that HEAD names may itself stand for another.
        branch = os.fsdecode(head).removeprefix("ref: ")
        if not _ID.fullmatch(head) and (branch == ref or listed_refs(common_dir, [branch]) is None):
            return True
    return False


def _head(git_dir: str, common_dir: str) -> bytes | None:
    try:
        is_plain = _stores_refs_as_files(common_dir) and not os.path.islink(f"{git_dir}/HEAD")
        return _content(f"{git_dir}/HEAD") if is_plain else None
    except OSError:
        return None


def _stores_refs_as_files(common_dir: str) -> bool:
    """With any other ref storage, git makes refs/heads a file, to keep such readers as this one out."""
    parts = ("refs/heads", "objects")
    return all(os.path.isdir(f"{common_dir}/{part}") for part in parts) and os.path.isfile(
        f"{common_dir}/HEAD"
    )


@lru_cache(maxsize=256)
def _matcher(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """Matches a wanted name as it stands in packed-refs: between a space and the end of the line."""

    def translated(pattern: str) -> str:
        if "*" not in pattern:
            return f"{re.escape(pattern)}(?:/.*)?"
        pieces = re.split(r"(/\*\*/|/\*\*$|\*)", pattern)
        return "".join(_WILDCARDS.get(piece) or re.escape(piece) for piece in pieces)

    return re.compile(f" ({'|'.join(map(translated, patterns))})\n")


def _fixed_part(pattern: str) -> str:
    return pattern.partition("*")[0].rpartition("/")[0] if "*" in pattern else pattern


def _names_below(common_dir: str, name: str) -> Iterator[str]:
    try:
        with os.scandir(f"{common_dir}/{name}") as listing:
            items = [(f"{name}/{item.name}", item.is_dir()) for item in listing if item.name[0] != "."]
    except FileNotFoundError:
        return
    except NotADirectoryError:
        items = [(name, False)]
    for inner, is_folder in items:
        if is_folder:
            yield from _names_below(common_dir, inner)
        elif not inner.endswith(".lock"):
            yield inner


def _content(path: str) -> bytes | None:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read().rstrip()
    except (FileNotFoundError, NotADirectoryError):
        return None


def _packed(common_dir: str, wanted: re.Pattern[str]) -> Iterator[tuple[str, bytes]]:
    try:
        with open(f"{common_dir}/packed-refs", "rb") as file:
            if os.fstat(file.fileno()).st_size > _MOST_PACKED_BYTES:
                raise _NotPlain
            text = file.read().decode("latin-1")
    except FileNotFoundError:
        return
    if not (text.startswith("# pack-refs with:") and text.endswith("\n")) or "\0" in text:
        raise _NotPlain
    for found in wanted.finditer(text):
        yield found[1], text[text.rfind("\n", 0, found.start()) + 1 : found.start()].encode("latin-1")
