"""`undo`: reversing an operation by a new commit."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Annotated, NamedTuple

from git_kyb.entry.model import Entry
from git_kyb.entry.text import quoted
from git_kyb.errors import Conflict, InvalidInput, NotFound
from git_kyb.index import journal
from git_kyb.index.snapshot import Snapshot, Version
from git_kyb.memory.memory import Memory, require_person
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.hints import undo_hint
from git_kyb.read.as_of import find_version
from git_kyb.read.moves import RELOCATING, SECONDS_APART
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.write.entry_change import Overrides
from git_kyb.write.relocation import tell_what_stays
from git_kyb.write.transaction import Draft, write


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


class _Sides(NamedTuple):
    """A key's entry before and after a commit, and the document of the latter."""

    old: Entry | None
    new: Entry | None
    doc: int | None


@operation
def undo(
    memory: Memory,
    version: Annotated[
        str, Arg("The id of the change, as its command or `git kyb log` printed it.", metavar="VERSION")
    ],
) -> Undone:
    """Reverse one change to the memory with a new commit, as `git revert` does.

    Choose this when the command itself was a mistake, such as an edit, retraction or import that you did
    not mean. If an entry has turned out to be wrong, use `retract`, which tells readers why. An undo that
    would lose a later edit is refused.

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
        raise NotFound(f"{quoted(version)} is not a version of this memory", "`git kyb log` lists them")
    steps = [(moment.scope, change.id, change.keys), *_other_half(memory, moment.scope, change)]
    if len(steps) > 1:
        require_person(memory, "take an entry back to another scope")
    reversals = {scope: _reversal(memory, scope, commit, keys) for scope, commit, keys in steps}

    def plan(draft: Draft) -> list[str]:
        draft.load(reversals[draft.scope])
        for key, (old, new, doc) in reversals[draft.scope].items():
            held, last = draft.get(key, broken_as_none=True), draft.snapshot.version(key)
            is_broken_since = held is None and last is not None and last.doc not in (None, doc)
            if last and (held not in (old, new) or is_broken_since):
                raise Conflict(
                    f"{key} has been changed since ({last.op}, {last.id[:8]}), and that would be lost",
                    "undo that first, or use `git kyb edit`",
                )
            if old is None:
                draft.delete(key)
            else:
                # The key's own retraction is taken back; one of the same statement under another key is not.
                draft.put(old, revive=bool(held and held.is_retracted))
        return draft.keys

    # What comes back is written before its twin is deleted.
    order = sorted(reversals, key=lambda scope: all(one.old is None for one in reversals[scope].values()))
    reason, overrides = f"undoes {change.op} {change.id[:12]}", Overrides(resolve=True)
    for scope in order if len(order) > 1 else ():
        write(memory, scope, "undo", plan, overrides=overrides, dry_run=True)
    receipts = [
        (scope, *write(memory, scope, "undo", plan, reason=reason, overrides=overrides)) for scope in order
    ]
    if change.op == "move" and len(order) == 2:
        tell_what_stays(memory, change.keys[0], order[1], order[0])
    scope, keys, new = next((receipt for receipt in receipts if receipt[2]), receipts[0])
    hints = [undo_hint(new)] if new else []
    return Undone(
        next(iter(change.keys), None), sorted(keys), scope, new or change.id, bool(new), change.op, hints
    )


def _reversal(memory: Memory, scope: str, commit: str, keys: list[str]) -> dict[str, _Sides]:
    index = memory.index(scope)
    parents = index.store.repository.git("rev-parse", f"{commit}^@").text.split()
    if len(parents) > 1:
        raise InvalidInput(
            f"{commit[:8]} is a merge", "undo the writes that it brought; `git kyb log` lists them"
        )
    before, after = (Snapshot.at_commit(index, one) for one in (parents[0] if parents else "", commit))

    def sides(key: str) -> _Sides:
        first, last = (snapshot.version(key) if snapshot else None for snapshot in (before, after))
        old = before.entry(first) if before else None
        if old is None and first and first.doc is not None:
            raise Conflict(
                f"the file of {key} could not be read before {commit[:8]}, so it is not put back",
                f"`git kyb diff {key}` shows what it contained",
            )
        return _Sides(old, after.entry(last) if after else None, last.doc if last else None)

    return {key: sides(key) for key in keys}


def _other_half(memory: Memory, scope: str, change: journal.Change) -> list[tuple[str, str, list[str]]]:
    """Return the commits in other stores that belong to the same move, as (scope, commit, keys).

    Undoing one commit of a move alone would leave the entry in both scopes, or in neither.
    """
    if change.op not in RELOCATING:
        return []
    own = Snapshot.at_commit(memory.index(scope), change.id)
    halves: dict[tuple[str, str], list[str]] = {}
    for key in change.keys if own else ():
        crossing = next(_crossings(own.history(key, 2)), None) if own else None
        if crossing is None or crossing.id != change.id:
            continue
        for other in memory.stores.keys() - {scope}:
            twins = (
                version
                for version in _crossings(Snapshot(memory.index(other)).history(key))
                if version.op == change.op
                and abs(version.time - change.time) < SECONDS_APART
                and (version.doc is None) != (crossing.doc is None)
            )
            if twin := min(twins, key=lambda version: abs(version.time - change.time), default=None):
                halves.setdefault((other, twin.id), []).append(key)
    return [(other, commit, keys) for (other, commit), keys in halves.items()]


def _crossings(history: list[Version]) -> Iterator[Version]:
    """The versions with which a key may have come into a store, or left it. An edit is neither."""
    for version, earlier in zip_longest(history, history[1:]):
        if version.doc is None or earlier is None or earlier.doc is None or version.op != "undo":
            yield version
