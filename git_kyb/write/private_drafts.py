"""What the history of the private store says about captures: which are kept private, and which wait."""

from collections.abc import Iterator

from git_kyb.entry.model import Entry
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PRIVATE, REPO
from git_kyb.write.rights import was_reviewed


def is_kept_private(snapshot: Snapshot, key: str) -> bool:
    """Whether this private entry was ever reviewed in place or moved here. Only `move` shares it then."""
    return was_reviewed(snapshot, key) or any(
        version.op == "move" and version.doc is not None for version in snapshot.history(key)
    )


def withheld_trailers(memory: Memory) -> set[str]:
    """The texts of the trailers that were kept private or dismissed.

    They are known by their text, since a reworded or squashed commit gives a trailer another key.
    """
    return {
        past.title
        for snapshot, entry in _trailers(memory)
        if _is_withheld(snapshot, entry)
        for version in snapshot.history(entry.key)
        if (past := snapshot.entry(version))
    }


def dismissed_trailers(memory: Memory) -> set[str]:
    return {entry.title for _, entry in _trailers(memory) if entry.is_retracted}


def waiting_trailers(memory: Memory) -> list[Entry]:
    """The private entries of the trailers that are to be shared once their commits land."""
    return [
        entry
        for snapshot, entry in _trailers(memory)
        if not (_is_withheld(snapshot, entry) or Snapshot(memory.index(REPO)).version(entry.key))
    ]


def _is_withheld(snapshot: Snapshot, entry: Entry) -> bool:
    return entry.is_retracted or is_kept_private(snapshot, entry.key)


def _trailers(memory: Memory) -> Iterator[tuple[Snapshot, Entry]]:
    if PRIVATE in memory.stores:
        snapshot = Snapshot(memory.index(PRIVATE))
        # An edit may have removed the field, so past versions count too.
        for key in sorted({*snapshot.keys(list(snapshot.with_facet("captured", ["trailer"]))).values()}):
            if entry := snapshot.entry(snapshot.version(key)):
                yield snapshot, entry
