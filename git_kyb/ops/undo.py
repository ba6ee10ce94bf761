"""Reversing an operation by a new commit."""

from dataclasses import dataclass
from typing import Annotated

from git_kyb.entry.model import Entry
from git_kyb.entry.text import quoted
from git_kyb.errors import Conflict, InvalidInput, NotFound
from git_kyb.index import journal
from git_kyb.index.snapshot import Snapshot
from git_kyb.ops.corpus import Located
from git_kyb.ops.hints import undo_hint
from git_kyb.ops.memory import Memory
from git_kyb.ops.moments import find_version
from git_kyb.ops.operation import operation
from git_kyb.ops.parameters import Arg
from git_kyb.ops.results import Result
from git_kyb.ops.rules import Leave
from git_kyb.ops.write_path import Draft, write

# These may take an entry from one store to another, with a commit in each.
_RELOCATING = ("move", "ack", "undo")
_SECONDS_APART = 600


@dataclass
class Undone(Result):
    # The first of `keys`.
    key: str | None
    keys: list[str]
    scope: str
    version: str
    changed: bool
    # The operation that was reversed.
    op: str
    hints: list[str]


@operation
def undo(
    memory: Memory,
    version: Annotated[
        str, Arg("The operation, as its output or `git kyb log` names it.", metavar="VERSION")
    ],
) -> Undone:
    """Reverse an operation by a new commit. It is refused where that would drop a later edit.

    Example:
        git kyb undo 3f2a9c1e
    """
    moment = find_version(memory, version)
    change = (
        journal.change(memory.index(moment.scope), moment.commit)
        if moment and moment.scope and moment.commit
        else None
    )
    if not (moment and moment.scope and change):
        raise NotFound(f"{quoted(version)} is no version of this memory", "`git kyb log` lists them")
    steps = [(moment.scope, change.id, change.keys), *_other_half(memory, moment.scope, change)]
    reversals = {scope: _reversal(memory, scope, commit, keys) for scope, commit, keys in steps}

    def plan(draft: Draft) -> list[str]:
        draft.load(reversals[draft.scope])
        for key, (old, new) in reversals[draft.scope].items():
            held = draft.get(key, broken_as_none=True)
            if held not in (old, new):
                last = draft.snapshot.version(key)
                later = f" ({last.op}, {last.id[:8]})" if last else ""
                raise Conflict(
                    f"{key} has been changed since{later}, and that would be lost",
                    "undo that first, or use `git kyb edit`",
                )
            if old is None:
                draft.delete(key)
            else:
                draft.put(old)
        return draft.keys

    # What comes back is written before its twin is deleted.
    order = sorted(reversals, key=lambda scope: all(old is None for old, _ in reversals[scope].values()))
    reason, leave = f"undoes {change.op} {change.id[:12]}", Leave(revive=True, resolve=True)
    for scope in order if len(order) > 1 else ():
        write(memory, scope, "undo", plan, leave=leave, dry_run=True)
    receipts = [(scope, *write(memory, scope, "undo", plan, reason=reason, leave=leave)) for scope in order]
    scope, keys, new = receipts[0]
    hints = [undo_hint(new)] if new else []
    return Undone(
        next(iter(change.keys), None), sorted(keys), scope, new or change.id, bool(new), change.op, hints
    )


def _reversal(
    memory: Memory, scope: str, commit: str, keys: list[str]
) -> dict[str, tuple[Entry | None, Entry | None]]:
    """Each key's entry before and after a commit."""
    index = memory.index(scope)
    parents = index.store.repository.git("rev-parse", f"{commit}^@").text.split()
    if len(parents) > 1:
        raise InvalidInput(
            f"{commit[:8]} is a merge", "undo the writes that it brought; `git kyb log` lists them"
        )
    sides = [Snapshot.at_commit(index, parents[0]) if parents else None, Snapshot.at_commit(index, commit)]

    def entry_in(snapshot: Snapshot | None, key: str) -> Entry | None:
        version = snapshot.version(key) if snapshot else None
        return (
            Located(scope, snapshot, version).entry()
            if snapshot and version and version.doc is not None
            else None
        )

    def readable_in(snapshot: Snapshot | None, key: str) -> Entry | None:
        return snapshot.entry(snapshot.version(key)) if snapshot else None

    return {key: (entry_in(sides[0], key), readable_in(sides[1], key)) for key in keys}


def _other_half(memory: Memory, scope: str, change: journal.Change) -> list[tuple[str, str, list[str]]]:
    """Undoing one commit of a move alone would leave the entry in both scopes, or in neither."""
    if change.op not in _RELOCATING:
        return []
    own = Snapshot.at_commit(memory.index(scope), change.id)
    halves: dict[tuple[str, str], list[str]] = {}
    for key in change.keys if own else ():
        here = [version.doc is None for version in own.history(key, 2)] if own else []
        has_arrived, has_left = here in ([False], [False, True]), here[:1] == [True]
        for other in memory.stores.keys() - {scope}:
            there = Snapshot(memory.index(other)).history(key)
            twin = next(
                (
                    version
                    for version in there
                    if version.op == change.op and abs(version.time - change.time) < _SECONDS_APART
                ),
                None,
            )
            if twin and (has_arrived if twin.doc is None else has_left):
                halves.setdefault((other, twin.id), []).append(key)
    return [(other, commit, keys) for (other, commit), keys in halves.items()]
