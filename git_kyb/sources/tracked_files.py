"""Which tracked files are documents, and reading them from a commit."""

import os
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from git_kyb.code.commits import OFFLINE
from git_kyb.code.file_roles import is_ours
from git_kyb.errors import InvalidInput
from git_kyb.git.objects_plumbing import PlumbingObjects, lines
from git_kyb.git.repository import Repository
from git_kyb.sources.table import DOCS, source_reading
from git_kyb.text.decoding import as_text
from git_kyb.text.plain import quoted

DOCS_SETTING = "kyb.docs"
LARGEST_FILE = 2 * 1024 * 1024
_NO_DOCUMENT = re.compile(
    r"(?:^|/)(?:(?:[\w.]+-)?(?:un)?licen[cs]e(?:[-_][\w.-]*)?|copying[\w.-]*|copyright|notices?|patents|authors"
    r"|contributors|thanks|credits|third[-_]party[\w-]*|code[-_]of[-_]conduct|pull_request_template)(?:\.\w+)?$"
    r"|(?:^|/)(?:robots|[\w.-]*requirements[\w.-]*|constraints[\w.-]*|requirements/[^/]*)\.txt$",
    re.I,
)
_MARKED = ("linguist-vendored", "linguist-generated")


class FileChange(NamedTuple):
    """A document that differs between two commits. A side where it is absent has no blob."""

    path: str
    # The path as git takes it, which differs where the name is not UTF-8.
    name: str
    old_blob: str | None
    blob: str | None


def changed_documents(
    repository: Repository, old: str | None, new: str, within: Sequence[str] = ()
) -> list[FileChange] | None:
    """The documents that differ between two commits, or with no `old` all those of `new`.

    With `within`, only those at or under these paths. Gives None where the comparison cannot tell: a tree is
    missing, or .gitattributes has changed.
    """
    chosen = repository.config.all(DOCS_SETTING)
    start = old or repository.git("hash-object", "-t", "tree", "--stdin").text
    compare = ("diff-tree", "-r", "-z", "--raw", "--no-renames", start, new, "--")
    done = repository.git("--literal-pathspecs", *compare, *within, check=False, environment=OFFLINE)
    if not done.ok or (old and b".gitattributes\0" in done.output):
        return None
    narrowed = (
        repository.git(*compare, *filter(None, chosen), check=False, environment=OFFLINE) if chosen else done
    )
    if not narrowed.ok:
        raise InvalidInput(
            f"git refuses the setting {DOCS_SETTING}, {quoted(' '.join(chosen))}: {narrowed.complaint}",
            f"give pathspecs from the top of the repository, as in: git config {DOCS_SETTING} 'docs/*.md'",
        )
    documents = set(narrowed.output.split(b"\0"))
    # What the user names is taken as it is. Pathspecs that only exclude narrow the usual choice.
    named = named_documents(repository)
    tokens, changes, unjudged = done.output.split(b"\0"), [], []
    for header, name in zip(tokens[::2], tokens[1::2], strict=False):
        source = source_reading(path := as_text(name), named)
        if source is None or (source.name == DOCS and name not in documents):
            continue
        is_taken = named and source.name == DOCS
        if is_taken or (is_ours(path) and not (source.name == DOCS and _NO_DOCUMENT.search(path))):
            unjudged += [] if is_taken else [os.fsdecode(name)]
            old_mode, mode, *blobs, _ = header.decode()[1:].split()
            sides = (
                blob if kind.startswith("100") else None
                for kind, blob in zip((old_mode, mode), blobs, strict=True)
            )
            changes.append(FileChange(path, os.fsdecode(name), *sides))
    marked = _marked(repository, unjudged)
    return [one._replace(blob=None) if one.name in marked else one for one in changes]


def named_documents(repository: Repository) -> list[str]:
    """The pathspecs of the setting, less those that exclude."""
    chosen = repository.config.all(DOCS_SETTING)
    return [spec for spec in chosen if spec and not re.match(r":(?:[!^]|\([^)]*exclude)", spec)]


def absent_blobs(repository: Repository, commit: str) -> set[str]:
    """The objects of a commit that a partial clone has not fetched."""
    if not repository.promisor:
        return set()
    listing = ("rev-list", "--objects", "--no-object-names", "--missing=print", "--no-walk", commit, "--")
    rows = repository.git(*listing, check=False, environment=OFFLINE).text.split()
    return {row[1:] for row in rows if row.startswith("?")}


def read_documents(repository: Repository, blobs: Collection[str]) -> dict[str, bytes]:
    """The content of each blob, less those that are too large to be written by hand."""
    sizes = repository.git(
        "cat-file", "--batch-check", "--buffer", stdin=lines(list(blobs)), environment=OFFLINE
    )
    rows = (row.split() for row in sizes.text.splitlines())
    small = [row[0] for row in rows if row[-1].isdigit() and int(row[-1]) <= LARGEST_FILE]
    contents = PlumbingObjects(repository).read_named(small)
    return {blob: content for blob, content in zip(small, contents, strict=True) if content}


def _marked(repository: Repository, names: Sequence[str]) -> set[str]:
    """The files that .gitattributes calls vendored or generated."""
    if not names:
        return set()
    asked = os.fsencode("".join(f"{name}\0" for name in names))
    told = repository.git(
        "check-attr", "-z", "--stdin", *_MARKED, stdin=asked, check=False, environment=OFFLINE
    )
    fields = told.text.split("\0")
    return {name for name, value in zip(fields[::3], fields[2::3], strict=False) if value in ("set", "true")}
