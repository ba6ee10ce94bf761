"""Joining a private capture with the copy of it that a hook or a teammate has shared already."""

from git_kyb.entry.fields import REVIEWED
from git_kyb.entry.merge import merge
from git_kyb.entry.model import Entry
from git_kyb.index.snapshot import Snapshot

_NO_TEXT = {"standing": None, "reason": None, "commits": None}


def joined(private: Snapshot, own: Entry, shared: Entry) -> Entry | None:
    """Return the shared entry with what was written in the private one, or None if it cannot take that."""
    first = private.history(own.key)[-1]
    base = private.entry(first) if first.op == "capture" else None
    if own.changed(_NO_TEXT) in (shared.changed(_NO_TEXT), base and base.changed(_NO_TEXT)):
        return shared
    if shared.standing not in ("unreviewed", *REVIEWED):
        return None
    merged = merge(base, own, shared, lambda *sides: None)
    if merged.conflicts:
        return None
    return merged.changed({name: shared.fields.get(name) for name in _NO_TEXT})
