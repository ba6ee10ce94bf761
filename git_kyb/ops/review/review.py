"""`review`: the entries that wait for a person."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Unpack

from git_kyb.entry.fields import BOOKKEEPING
from git_kyb.entry.kinds import fields_of
from git_kyb.entry.model import Entry
from git_kyb.entry.work_fields import WORK_STATE
from git_kyb.git.line_diff import unified_diff
from git_kyb.index.docset import DocSet
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PRIVATE
from git_kyb.ops.decorator import operation
from git_kyb.ops.review.second_look import SecondLooks
from git_kyb.read.filters import Filters, Selection
from git_kyb.read.for_readers import as_read
from git_kyb.read.rows import Row, check_limit, newest_first, row_of
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.write.private_drafts import is_kept_private

_AWAITING = ("unreviewed", "disputed", "stale")
_SECONDS_FOR_THE_NEXT = 0.1


@dataclass
class Awaiting(Row):
    agent: str | None
    # Why the entry is disputed or stale.
    reason: str | None
    # For an edit: what changed since the last reviewed version.
    diff: str | None
    # Whether `ack` would share the entry, as it does one captured from a commit or an agent's reply.
    shares: bool
    # Why it waits whatever its standing: its code has changed or is gone, or its branch was abandoned.
    second_look: str | None
    # For each such anchor, the diff of its code since a person last wrote or acked the entry.
    code_diffs: dict[str, str]
    # What `dismiss` would do: take back the `edit`, or `retract` the entry. None if it would refuse.
    dismissal: str | None = None
    # VERSION+MARK, for --expect or KEY@: the write is then refused if the entry or its second look changes.
    expect: str = ""


@dataclass
class Queue(Result):
    entries: list[Awaiting]
    total: int
    tips: dict[str, str | None]


@operation
def review(
    memory: Memory,
    *,
    limit: Annotated[int | None, Arg("Show at most this many.", "-n --limit", "N")] = None,
    patch: Annotated[bool, Arg("Show each diff of code in full, however long.", "-p --patch")] = False,
    besides: Sequence[str] | None = None,
    **filters: Unpack[Filters],
) -> Queue:
    """Go through the entries that need a person's decision: unreviewed, disputed and stale ones.

    An entry whose code has changed or is gone is listed too, with that code's diff, and so is one whose
    branch was abandoned. On a terminal, you decide each with one key press. Otherwise they are listed.

    Example:
        git kyb review --kind decision
    """
    check_limit(limit)
    # Who asks for a few, as the console does for its count, should not wait until all code is checked.
    selection, looks = waiting_entries(memory, filters, hurried=limit is not None, besides=besides)
    rows = [
        Awaiting(
            **vars(row_of(selection.corpus, found)),
            agent=selection.corpus.bylines.of(found.snapshot, found.version, found.entry).agent,
            reason=found.entry.dispute or found.entry.text("reason") or None,
            diff=_since_review(found.snapshot, found.entry),
            shares=is_shared_by_ack(found.scope, found.snapshot, found.entry),
            second_look=looks.cause(found),
            code_diffs=looks.code_diffs(found, whole=patch),
            dismissal=_dismissal(found.snapshot, found.entry),
            expect=f"{found.version.id}+{looks.mark(found)}",
        )
        for found in newest_first(selection, limit)
    ]
    return Queue(rows, selection.total, selection.corpus.tips)


def waiting_entries(
    memory: Memory, filters: Filters, *, hurried: bool = False, besides: Sequence[str] | None = None
) -> tuple[Selection, SecondLooks]:
    """Select the entries that wait, whatever their dates, so that none comes into force unseen.

    `besides` has the addresses that a person has been through. Little more code is then checked than it
    takes to find the next entry.
    """
    selection = Selection(memory, {**filters, "all": True})
    needs_one = False
    if besides is not None:
        selection.corpus.judge.seconds = _SECONDS_FOR_THE_NEXT
        for scope, part in selection.parts.items():
            keys = [key for own, key in map(memory.address, besides) if own == scope]
            left = part.candidates - part.snapshot.with_facet("key", keys) if keys else part.candidates
            selection.parts[scope] = part._replace(candidates=left)
        parts = selection.parts.values()
        needs_one = not any(part.candidates & part.snapshot.with_standing(_AWAITING) for part in parts)
    looks = SecondLooks(selection, hurried=hurried, needs_one=needs_one)
    again = {
        snapshot: DocSet.of(looks.docs(scope), snapshot.index.size)
        for scope, snapshot in selection.corpus.snapshots.items()
    }
    selection.keep(lambda snapshot: snapshot.with_standing(_AWAITING) | again[snapshot])
    return selection, looks


def is_capture(scope: str, entry: Entry) -> bool:
    return scope == PRIVATE and bool(entry.text("captured"))


def is_shared_by_ack(scope: str, snapshot: Snapshot, entry: Entry) -> bool:
    return is_capture(scope, entry) and not is_kept_private(snapshot, entry.key)


def as_last_reviewed(snapshot: Snapshot, entry: Entry) -> Entry | None:
    """Return the reviewed wording with the notes and doubts added since, or None if no edit waits."""
    earlier = snapshot.entry(snapshot.before_waiting_changes(entry.key))
    if earlier is None or entry.dispute:
        return None
    if entry.standing != "unreviewed" and earlier.wording == entry.wording:
        return None
    state = WORK_STATE & fields_of(entry.kind).keys() if earlier.kind == entry.kind else set()
    notes = (BOOKKEEPING | state) - ({"standing"} if entry.standing == "unreviewed" else set())
    restored = earlier.changed({name: entry.fields.get(name) for name in notes})
    return None if restored == entry else restored


def _dismissal(snapshot: Snapshot, entry: Entry) -> str | None:
    if entry.standing not in _AWAITING or entry.conflicts:
        return None
    return "edit" if as_last_reviewed(snapshot, entry) else "retract"


def _since_review(snapshot: Snapshot, entry: Entry) -> str | None:
    """Return the diff from the entry's last reviewed version, or None if there is none.

    An entry that was edited and then disputed gets one too, since an ack vouches for that edit as well.
    """
    earlier = as_last_reviewed(snapshot, entry)
    if earlier is None or entry.conflicts:
        return None
    comparable = earlier.changed({"standing": entry.standing})
    return unified_diff(as_read(comparable), as_read(entry), "reviewed", "proposed") or None
