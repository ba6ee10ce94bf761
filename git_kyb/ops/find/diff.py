"""`diff`: comparing two versions of an entry."""

from dataclasses import dataclass, field
from typing import Annotated

from git_kyb.entry.model import Entry
from git_kyb.git.line_diff import unified_diff
from git_kyb.memory.memory import Memory
from git_kyb.ops.decorator import operation
from git_kyb.read.as_of import Moment, find_moment
from git_kyb.read.corpus import Corpus, Located
from git_kyb.read.filters import AsOf
from git_kyb.read.for_readers import as_read, without_records
from git_kyb.read.moves import life_of, moved_on, place_at, written_since
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.registry.shared_arguments import Key
from git_kyb.text.plain import paragraphs


@dataclass
class ChangedBy:
    author: str
    agent: str | None


@dataclass
class Difference(Result):
    key: str
    scope: str
    # Each is None if the entry did not exist at that moment.
    old_version: str | None
    new_version: str | None
    fields: list[str]
    diff: str
    # Who wrote the versions between the two, the latest first.
    writers: list[ChangedBy] = field(default_factory=list)


@operation
def diff(
    memory: Memory,
    key: Key,
    old: Annotated[
        str | None, Arg("The earlier moment; by default the version before the last.", metavar="A")
    ] = None,
    new: Annotated[str | None, Arg("The later moment; by default now.", metavar="B")] = None,
    *,
    as_of: AsOf = None,
) -> Difference:
    """Show how an entry changed between two moments, each a version, a time or a code revision.

    An entry that was moved is followed from scope to scope. With --as-of, changes after that moment are
    ignored, unless A lies after it.

    Example:
        git kyb diff retry-limit
        git kyb diff retry-limit v1.2 v1.3
    """
    today = Corpus(memory)
    located = moved_on(today, today.locate(key, deleted=True))
    scope, _, last = located
    end = find_moment(memory, as_of)
    begin, until = (None if text is None else find_moment(memory, text) for text in (old, new))
    if begin and _is_after(begin, end):
        if until is None:
            memory.notice(f"{old} is later than --as-of, so this leads back in time")
    elif until and _is_after(until, end):
        until = None
    later = located if until is None and end.time is None else place_at(today, located, until or end)
    if begin is not None:
        earlier = place_at(today, located, begin)
    else:
        earlier = next(iter(life_of(today, later)[1:]), None) if later else None
    before, after = (one.version if one else None for one in (earlier, later))
    (first, old_text), (second, new_text) = _read(earlier), _read(later)
    names = [f"{last.key}@{version.id[:8]}" if version else "/dev/null" for version in (before, after)]
    lives = ([one.version for one in life_of(today, side)] if side else [] for side in (later, earlier))
    writers = dict.fromkeys((one.author, one.agent) for one in written_since(*lives))
    return Difference(
        last.key,
        scope,
        before.id if before and before.doc is not None else None,
        after.id if after and after.doc is not None else None,
        changed_fields(first, second),
        unified_diff(old_text, new_text, *names),
        [ChangedBy(*one) for one in writers],
    )


def _is_after(moment: Moment, end: Moment) -> bool:
    return end.time is not None and (moment.time is None or moment.time > end.time)


def changed_fields(first: Entry | None, second: Entry | None) -> list[str]:
    old, new = ({**entry.fields, "body": entry.body or None} if entry else {} for entry in (first, second))
    return sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))


def _read(located: Located | None) -> tuple[Entry | None, str]:
    """Return a version's entry and text. A broken file gives only text, which its mender needs to see."""
    if located is None or located.version.doc is None:
        return None, ""
    _, snapshot, version = located
    if entry := snapshot.entry(version):
        return without_records(entry), as_read(entry)
    [content] = snapshot.index.store.objects.read_blobs([snapshot.file(located.version.doc)[0]])
    return None, paragraphs(content.decode(errors="replace")) + "\n"
