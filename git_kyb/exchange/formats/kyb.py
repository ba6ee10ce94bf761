"""Reading a KYB canon. Closed work and retractions are in its history alone, so all of that is read."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from git_kyb.entry.model import Entry
from git_kyb.entry.validation import check_size
from git_kyb.errors import KybError
from git_kyb.exchange.encodings import refuse_binary
from git_kyb.exchange.formats.kyb_records import PREFIXES, record
from git_kyb.exchange.incoming import History, Incoming, Step
from git_kyb.exchange.source import MAX_NOTE_BYTES, Source
from git_kyb.git.objects_partial import OFFLINE
from git_kyb.git.objects_plumbing import PlumbingObjects, lines, missing_object
from git_kyb.git.repository import Repository
from git_kyb.git.run import GitResult
from git_kyb.store.history import Commit, walk
from git_kyb.text.plain import one_line
from git_kyb.text.times import iso

CANON = "the KYB canon "
_PATH = re.compile(
    r"(?:(?:knowledge|incidents|tasks)/)?([a-z0-9-]+)\.(?i:md)|confident/(conf-[a-z0-9-]+)\.(?i:json)"
)
_SUBJECT = "^kyb: (upsert|archive|delete) "
_UNKNOWN_AUTHOR = "kyb <kyb@local>"
_BY = re.compile(r"^(?:kyb-)?(?:by|author):[ \t]*(\S.*)$", re.IGNORECASE | re.MULTILINE)


class _Canon(Repository):
    """A canon's repository.

    It is not trusted, so its settings may neither run a program nor make git fetch.
    """

    variables = OFFLINE

    def git(self, *arguments: str, **options: Any) -> GitResult:
        return super().git("-c", "core.fsmonitor=", *arguments, **options)


def locate(source: Source) -> Source | None:
    if not source.is_folder:
        return None
    if repository := _repository(source):
        found = repository.git("rev-list", "-1", "-E", f"--grep={_SUBJECT}", "HEAD", "--", check=False)
        if found.output:
            return source
    names = [name for name in source.names if "/" in name and _PATH.fullmatch(name)][:20]
    keyed = sum(bool(re.search(r'(?im)^key:|"gist"', source.peek(name))) for name in names)
    return source if keyed * 2 > len(names) else None


def read(source: Source) -> Iterator[Incoming]:
    """Read the present files of a canon that came without its repository."""
    source.notices.append(
        "this KYB repository has no git history here, so closed work and past versions are missing"
    )
    names = [name for name in source.names if _key_at(name)]
    return source.read_each(names, lambda name, text: _item(name, text, source))


def history(source: Source) -> History | None:
    repository = _repository(source)
    if not (repository and (tip := repository.commit_id("HEAD"))):
        return None
    if repository.shallow_commits():
        source.notices.append("this KYB repository is a shallow clone, so its oldest history is missing")
    commits = walk(repository, tip)
    blobs = _blobs(repository, commits)
    authors = _authors_in_trailers(repository, tip)
    files: dict[str, dict[str, str]] = defaultdict(dict)
    last: dict[str, Incoming] = {}
    broken: dict[str, str] = {}
    steps = []
    for commit in commits:
        changes = {path: (key, blob) for path, blob in commit.changes.items() if (key := _key_at(path))}
        before = {key: _current(files[key]) for key, _ in changes.values()}
        for path, (key, blob) in changes.items():
            files[key].pop(path, None)
            files[key].update({path: blob} if blob else {})
        items = []
        for key, old in before.items():
            new = _current(files[key])
            # A file that was only moved, as when KYB sorted its files into folders, is not a new version.
            if (new and new[1]) == (old and old[1]):
                continue
            item = _version(*new, blobs, source) if new else _removed(last.pop(key, None), commit)
            if item and new and isinstance(item.entry, Entry):
                last[key] = item
            broken.pop(key, None)
            if item:
                items.append(item._replace(place=f"{item.place} at {commit.id[:8]}"))
            if item and isinstance(item.entry, KybError):
                broken[key] = items[-1].place
        author = authors.get(commit.id, commit.author) if commit.author == _UNKNOWN_AUTHOR else commit.author
        name, _, email = author.partition("<")
        # Git refuses a name of nothing but punctuation.
        name = one_line(name) if re.search(r"\w", name) else "kyb"
        steps.append(Step(commit.id, name, email.rstrip("> "), commit.time, items))
    name = f"{CANON}{_root(repository, tip)[:8]}"
    return History(name, [step for step in steps if step.items], set(broken.values()))


def _repository(source: Source) -> Repository | None:
    """The repository whose top this folder is, bare or not."""
    if source.has(".git"):
        git_dir = os.path.join(source.folder, ".git")
        return _Canon(git_dir, git_dir, source.folder)
    return _Canon(source.folder, source.folder) if source.has("HEAD") and source.has("objects") else None


def _root(repository: Repository, tip: str) -> str:
    return repository.git("rev-list", "--first-parent", "--max-parents=0", tip, "--").text


def _key_at(path: str) -> str | None:
    found = _PATH.fullmatch(path)
    return found and (found[1] or found[2])


def _current(files: dict[str, str]) -> tuple[str, str] | None:
    """The path and blob of a key. A file in a folder wins over one left at the top."""
    return max(files.items(), key=lambda file: "/" in file[0], default=None)


def _blobs(repository: Repository, commits: Sequence[Commit]) -> dict[str, bytes | int]:
    """The content of each version, or just its size where that is too large to read."""
    ids = sorted({blob for one in commits for path, blob in one.changes.items() if blob and _key_at(path)})
    rows = repository.git("cat-file", "--batch-check", stdin=lines(ids)).text.splitlines()
    sizes = {row.split()[0]: int(size) for row in rows if (size := row.split()[-1]).isdigit()}
    small = [blob for blob, size in sizes.items() if size <= MAX_NOTE_BYTES]
    return {**sizes, **dict(zip(small, PlumbingObjects(repository).read_blobs(small), strict=True))}


def _authors_in_trailers(repository: Repository, tip: str) -> dict[str, str]:
    listing = repository.git("rev-list", "--format=%x00%H%x00%b%x00", tip, "--").output
    parts = listing.decode(errors="replace").split("\0")
    messages = zip(parts[1::3], parts[2::3], strict=False)
    return {commit: found[1][:200] for commit, message in messages if (found := _BY.search(message))}


def _version(path: str, blob: str, blobs: dict[str, bytes | int], source: Source) -> Incoming | None:
    try:
        content = blobs.get(blob)
        if not isinstance(content, bytes):
            check_size(content or 0)
            raise missing_object(blob)
        refuse_binary(content, "the file")
        return _item(path, source.decode(content, path), source)
    except KybError as error:
        return Incoming(path, error)


def _item(path: str, text: str, source: Source) -> Incoming | None:
    if "/" not in path and not text.lstrip().startswith("---"):
        return None
    return record(_key_at(path) or "", path, text, source.date_order)


def _removed(item: Incoming | None, commit: Commit) -> Incoming | None:
    """Deleted work is archived, and deleted knowledge is retracted."""
    if not (item and isinstance(entry := item.entry, Entry)):
        return None
    if entry.kind not in PREFIXES:
        return item._replace(entry=entry.changed({"standing": "retracted", "reason": "Deleted in KYB."}))
    entry = entry.changed({"archived_at": iso(commit.time)})
    if not entry.text("resolution"):
        entry = entry.changed({"standing": "stale", "reason": "Archived in KYB without being closed."})
    return item._replace(entry=entry)
