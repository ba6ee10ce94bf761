"""What an answer says of a commit, document, comment or thread. Making such rows takes far more imports."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from git_kyb.registry.results import Result
from git_kyb.sources.threads.records import State

SourceType: TypeAlias = Literal["commit", "doc", "comment", "thread"]


@dataclass
class OtherSource:
    type: SourceType
    id: str
    line: int | None
    open: str


@dataclass
class Source:
    """A commit, a comment or a part of a tracked document. Nobody has reviewed it as an entry is reviewed."""

    type: SourceType
    # The full id of the commit, or the path from the top of the repository.
    id: str
    title: str
    snippet: str
    # Of the commit; for a document, of its release if it gives one, else of the file's last change.
    time: str
    author: str | None
    # Where it starts in the file, and the headings above it.
    line: int | None
    headings: list[str]
    # For an item of a changelog.
    release: str | None
    # `reverted` or `partly reverted` for a commit; for a decision record, the status that it states.
    status: str | None
    # Whether it no longer holds, and the commit or path that took its place if that is known.
    outdated: bool
    replaced_by: str | None
    # A command that shows the whole of it.
    open: str
    marks: list[tuple[int, int]]
    title_marks: list[tuple[int, int]]
    # For a comment: the definition that it documents or stands in.
    symbol: str | None
    # The other sources about the same change.
    also: list[OtherSource]
    # For a post of a thread, whose `id` is its URL. A review comment has `path` and `line` too.
    number: int | None = field(default=None, kw_only=True)
    state: State | None = field(default=None, kw_only=True)
    path: str | None = field(default=None, kw_only=True)


@dataclass
class ShownPost:
    # Its URL.
    id: str
    author: str
    time: str
    text: str
    # For a review comment.
    path: str | None
    line: int | None


@dataclass
class ShownSource(Source, Result):
    # A commit's whole message, a document's section or all of it, or a comment with the code under it.
    text: str = ""
    # The files that a commit changed and, with --patch, how.
    paths: list[str] = field(default_factory=list)
    patch: str | None = None
    # All that was written in a thread, oldest first.
    posts: list[ShownPost] = field(default_factory=list)
