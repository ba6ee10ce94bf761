"""From commits to entries. An entry is a pure function of its commit, so every clone makes the same."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from git_kyb.capture import guessing
from git_kyb.capture.message import Item, has_our_trailer, items_of, plain_subject, reverted_commits
from git_kyb.code.changes import anchors_of
from git_kyb.code.commits import CodeCommit
from git_kyb.entry.keys import digest, key_from_title, with_suffix
from git_kyb.entry.model import Entry
from git_kyb.entry.validation import MAX_TITLE
from git_kyb.git.repository import Repository
from git_kyb.text.secrets import find_secrets

_LONGEST_MESSAGE = 64 * 1024
_LONGEST_SLUG = 48


class Capture(NamedTuple):
    commit: CodeCommit
    entry: Entry
    # True for a trailer that a squash lacks, and that its pull request is not known to have shown.
    is_unseen: bool = False


class Skip(NamedTuple):
    commit: str
    cause: str


def read_messages(
    commits: Sequence[CodeCommit], guesses: Callable[[CodeCommit], bool], eager: bool = False
) -> tuple[list[Capture], list[Skip]]:
    """The entries that these commits yield, still without anchors.

    `guesses` says of each commit whether to guess an entry from a message that has no trailer.
    """
    captures, skips = list[Capture](), list[Skip]()
    for commit in commits:
        cause = _unreadable(commit.message)
        entries = [] if cause else list(_entries(commit, guesses(commit), eager))
        if entries and (secrets := find_secrets(commit.message)):
            cause = f"its message contains what looks like a secret ({secrets[0].kind})"
        elif entries and not commit.parents and all(one.text("captured") != "trailer" for one in entries):
            cause = "it has no parent to be compared with"
        if cause:
            skips.append(Skip(commit.id, cause))
        else:
            captures += (Capture(commit, entry) for entry in entries)
    return captures, skips


def trailers_of(commit: CodeCommit) -> list[Entry]:
    return [one.entry for one in read_messages([commit], lambda commit: False)[0]]


def anchored(repository: Repository, captures: Sequence[Capture]) -> tuple[list[Capture], list[Skip]]:
    commits = {one.commit.id: one.commit for one in captures}
    anchors = anchors_of(repository, list(commits.values()))
    return [
        one._replace(entry=one.entry.changed({"anchors": [*anchors[one.commit.id]]}))
        for one in captures
        if one.commit.id in anchors
    ], [Skip(commit, "one of its objects is missing") for commit in commits if commit not in anchors]


def _unreadable(message: str) -> str | None:
    if len(message) > _LONGEST_MESSAGE:
        return f"its message is longer than {_LONGEST_MESSAGE:,} characters"
    try:
        message.encode()
    except UnicodeEncodeError:
        return "its message is not UTF-8"
    return None if message.strip() else "its message is empty"


def _entries(commit: CodeCommit, guesses: bool, eager: bool) -> Iterator[Entry]:
    message = commit.message
    guesses = guesses and guessing.is_worth_reading(message) and not guessing.is_bot(commit.author)
    # A commit with a Kyb-Op trailer belongs to a memory, not to the code.
    if not (guesses or has_our_trailer(message)) or "\nKyb-Op: " in message:
        return
    for item in items_of(message):
        for kind, text in item.trailers:
            yield _entry(commit, "trailer", kind, text, f"{item.subject}\n\n{item.text}")
        if guesses and not (item.trailers or item.opts_out) and (guess := _guess(item, eager)):
            yield _entry(commit, *guess, item.subject, item.text)


def _guess(item: Item, eager: bool) -> tuple[str, str] | None:
    if item.subject.lower().startswith("revert") or reverted_commits(item.text):
        return ("revert", "lesson") if guessing.is_reasoned_revert(item) else None
    kind = guessing.guessed_kind(item, eager)
    return ("guess", kind) if kind else None


def _entry(commit: CodeCommit, how: str, kind: str, statement: str, body: str) -> Entry:
    title = statement if how == "trailer" else plain_subject(statement) or statement
    if len(title) > MAX_TITLE:
        body = f"{title}\n\n{body}"
        title = f"{title[: MAX_TITLE - 1].rsplit(' ', 1)[0]}…"
    slug = key_from_title(title)
    slug = slug if len(slug) <= _LONGEST_SLUG else slug[: _LONGEST_SLUG + 1].rsplit("-", 1)[0][:_LONGEST_SLUG]
    return Entry.of(
        with_suffix(slug, digest(f"{commit.identity}\n{title}", 8)),
        {
            "title": title,
            "kind": kind,
            "standing": "unreviewed",
            "basis": "told" if how == "trailer" else "inferred",
            "captured": how,
            "commits": [commit.id],
        },
        body,
    )
