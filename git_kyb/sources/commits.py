"""Commits as documents, and which commits say nothing that anyone would search for."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from git_kyb.capture.message import items_of
from git_kyb.code.commits import OFFLINE
from git_kyb.entry.keys import digest
from git_kyb.git.objects_plumbing import lines
from git_kyb.git.repository import Repository
from git_kyb.sources.authors import Mailmap
from git_kyb.sources.document import Document, masked
from git_kyb.sources.table import COMMIT, SILENT
from git_kyb.text.decoding import as_text

_MOST_PATHS = 30
_SECONDS_FOR_A_FILE = 0.1
# More is read than kept, so that a secret is not cut in two before it is masked.
_LONGEST_MESSAGE, _LONGEST_READ = 20_000, 100_000
# A body of fewer words does not turn a routine commit into an explanation.
_WORDS_OF_A_REASON = 8
# The accounts that only update dependencies or make releases.
_BOT = re.compile(
    r"(?:\b(?:dependabot|renovate|greenkeeper|pyup|snyk|depfu|scala[- ]steward|pre-commit-ci"
    r"|semantic-release)(?:[-_ ]?(?:bot|preview|io|lite|app))*"
    r"|\brelease[-_ ]?(?:bot|please|automation|plz))(?:\[bot\])?$",
    re.I,
)
# Workflows commit under one account, be it a release or a coding agent's work, so the subject decides.
_WORKFLOW = re.compile(r"github-actions|GitHub Actions?\b", re.I)
_UPKEEP = re.compile(r"\w+\((?:deps|release)[^)]*\)|(?:\S+: )?(?:release|bump|version packages)\b", re.I)
_VERSION = r"v?\d+(?:\.\d+)+[\w.+-]*"
_ROUTINE = re.compile(
    r"(?:[\w()/.!-]+: *)?(?:"
    rf"(?:bump(?:s|ed|ing)?|upgraded?|updated?|pin)\b.* (?:to|from) (?:version )?{_VERSION}(?: in \S+)?"
    rf"|[\w-]+-{_VERSION}"
    r"|bump(?:s|ed|ing)?\b.*|(?:version|release) bump"
    rf"|(?:(?:prepar\w+|start\w*|tag\w*|set|cut|new|this is|for|the|releas\w+|version"
    rf"|[\w-]+(?= {_VERSION}$)) )*{_VERSION}(?: release)?"
    r"|updated? (?:dev(?:elopment)? )?(?:deps|dependencies|requirements|lock ?file|change\w+|readme)\S*"
    r"|(?:fix(?:e[sd])? )?(?:an? |some |more )?typos?(?: fix(?:es)?)?"
    r"|wip|fix(?:e[sd]|up)?|updated?s?|synced|clean ?up|oops|misc|minor|tweaks?|changes|\W*"
    r")\.?(?: *\([#!]\d+\))?",
    re.I,
)
_CLOSED = re.compile(
    r"(?:\b(?:[Ff]ix(?:e[sd])?|[Cc]lose[sd]?|[Rr]esolve[sd]?|PR-URL|pull request):? +\S*[#/]|\([#!])"
    r"(\d{1,9})\b"
)
_MOST_NUMBERS = 5
_BARE_MERGE = re.compile(r"Merged? (?:branch|tag|commit|remote|pull request|in |'|\S+ into )", re.I)
_LOG = (
    *("-c", "log.showSignature=false", "-c", "log.showRoot=true", "-c", "diff.relative=false"),
    *("log", "--no-walk=unsorted", "--stdin", "-z", "--no-notes", "--no-color", "--encoding=UTF-8"),
    "--format=%x00%x01%H %at %P%x00%aN%x00%an <%ae>%x00%B",
)
_RECORD = re.compile(rb"\0\x01(?=[0-9a-f]{40})")


class ReadCommit(NamedTuple):
    document: Document
    # Every file that it changed, and its message with all trailers.
    paths: list[str]
    message: str


def commits_by_id(repository: Repository, ids: Collection[str]) -> dict[str, ReadCommit]:
    found = commits_in(repository, log_of(repository, sorted(ids))) if ids else ()
    return {one.document.id: one for one in found}


def last_change(repository: Repository, tip: str, path: str) -> Document | None:
    """For a file of which the index knows no commit. None if git cannot tell, or not at once."""
    asked = ("--literal-pathspecs", "rev-list", "-1", tip, "--", path)
    done = repository.git(*asked, check=False, environment=OFFLINE, timeout=_SECONDS_FOR_A_FILE)
    found = commits_by_id(repository, {*done.text.split()} - repository.shallow_commits())
    return next((one.document for one in found.values()), None)


def log_of(repository: Repository, ids: Sequence[str]) -> bytes:
    """What git says of these commits and the files that they changed. Nothing is fetched."""
    done = repository.git(
        *_LOG, "--name-only", "--no-renames", stdin=lines(ids), check=False, environment=OFFLINE
    )
    # A treeless clone has the messages alone.
    return (done if done.ok else repository.git(*_LOG, stdin=lines(ids), environment=OFFLINE)).output


def commits_in(repository: Repository, log: bytes) -> Iterator[ReadCommit]:
    # The first commits of a shallow clone seem to add every file.
    cut, mailmap = repository.shallow_commits(), Mailmap(repository).stamp
    for record in _RECORD.split(log)[1:]:
        head, name, identity, message, *names = record.split(b"\0")
        commit, time, *parents = head.decode().split(" ")
        paths = [] if commit in cut else [as_text(one.removeprefix(b"\n")) for one in names if one.strip()]
        author, said = masked(as_text(name)), masked(as_text(message[:_LONGEST_READ]))[:_LONGEST_MESSAGE]
        title, text = _title_and_text(said)
        is_silent = (
            _says_nothing(title, text, is_merge=len(parents) > 1)
            or _BOT.search(author)
            or (_WORKFLOW.match(author) and _UPKEEP.match(title))
            # The memory's own branch may be checked out.
            or "\nKyb-Op: " in said
        )
        seconds = min(int(time), 2**32 - 1) if time.isdigit() else 0
        kind, text = (SILENT, "") if is_silent else (COMMIT, text)
        document = Document(kind, commit, title, text, seconds, author, paths[:_MOST_PATHS], len(paths))
        numbers = sorted({int(one) for one in _CLOSED.findall(said)})[:_MOST_NUMBERS]
        document = document._replace(numbers=numbers, identity=digest(ascii(identity), 12), mailmap=mailmap)
        yield ReadCommit(document, paths, said)


def _title_and_text(message: str) -> tuple[str, str]:
    """The subject, and the body without sign-offs and ticket numbers. Our own trailers stay."""
    if "\n" not in message.strip():
        return " ".join(message.split()), ""
    own, *squashed = items = items_of(message)
    parts = [own.text, *(part for item in squashed for part in (item.subject, item.text))]
    parts += (trailer.text for item in items for trailer in item.trailers)
    title, text = own.subject, "\n\n".join(filter(None, parts))
    # A forge's merge has the pull request's title as its body.
    if _BARE_MERGE.match(title) and text:
        title, _, text = text.partition("\n")
    return title, text.strip()


def _says_nothing(title: str, text: str, *, is_merge: bool) -> bool:
    if is_merge and _BARE_MERGE.match(title):
        return True
    return len(title) < 200 and len(text.split()) < _WORDS_OF_A_REASON and bool(_ROUTINE.fullmatch(title))
