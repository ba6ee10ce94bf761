"""`diff`: comparing two versions of an entry."""

from dataclasses import dataclass
from typing import Annotated

from git_kyb.entry.file import render
from git_kyb.entry.model import Entry
from git_kyb.entry.text import paragraphs
from git_kyb.git.line_diff import unified_diff
from git_kyb.index.snapshot import Snapshot, Version
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.as_of import find_moment
from git_kyb.read.corpus import Corpus
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.registry.shared_arguments import Key


@dataclass
class Difference(Result):
    key: str
    scope: str
    # Each is None if the entry did not exist at that moment.
    old_version: str | None
    new_version: str | None
    fields: list[str]
    diff: str


@operation
def diff(
    memory: Memory,
    key: Key,
    old: Annotated[
        str | None, Arg("The earlier moment; by default the version before the last.", metavar="A")
    ] = None,
    new: Annotated[str | None, Arg("The later moment; by default now.", metavar="B")] = None,
) -> Difference:
    """Show how an entry changed between two moments, each a version, a time or a code revision.

    Example:
        git kyb diff retry-limit
        git kyb diff retry-limit v1.2 v1.3
    """
    scope, _, last = Corpus(memory).locate(key, deleted=True)
    later = find_moment(memory, new).snapshot(memory, scope)
    earlier = later if old is None else find_moment(memory, old).snapshot(memory, scope)
    after = later.version(last.key)
    before = next(iter(later.history(last.key, 2)[1:]), None) if old is None else earlier.version(last.key)
    (first, old_text), (second, new_text) = _read(earlier, before), _read(later, after)
    names = [f"{last.key}@{version.id[:8]}" if version else "/dev/null" for version in (before, after)]
    return Difference(
        last.key,
        scope,
        before.id if before and before.doc is not None else None,
        after.id if after and after.doc is not None else None,
        changed_fields(first, second),
        unified_diff(old_text, new_text, *names),
    )


def changed_fields(first: Entry | None, second: Entry | None) -> list[str]:
    old, new = ({**entry.fields, "body": entry.body or None} if entry else {} for entry in (first, second))
    return sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))


def _read(snapshot: Snapshot, version: Version | None) -> tuple[Entry | None, str]:
    """Return a version's entry and text. A broken file gives only text, which its mender needs to see."""
    if version is None or version.doc is None:
        return None, ""
    if entry := snapshot.entry(version):
        return entry, render(entry)
    [content] = snapshot.index.store.objects.read_blobs([snapshot.file(version.doc)[0]])
    return None, paragraphs(content.decode(errors="replace")) + "\n"
