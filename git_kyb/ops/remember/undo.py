"""`undo`: reversing an operation."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Annotated, NamedTuple

from git_kyb.entry.model import Entry
from git_kyb.errors import Conflict, InvalidInput, NotFound
from git_kyb.index import journal
from git_kyb.index.index import Index
from git_kyb.index.snapshot import Snapshot, Version
from git_kyb.memory.memory import Memory, require_person
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.hints import undo_hint
from git_kyb.read.as_of import find_version, off_the_branch
from git_kyb.read.corpus import RELOCATING
from git_kyb.read.moves import SECONDS_APART
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.store.taken_back import taken_back
from git_kyb.text.plain import quoted
from git_kyb.write.entry_change import Overrides
from git_kyb.write.take_back import tell_what_was_sent, write_taking_back
from git_kyb.write.transaction import Draft, Receipt, write

# These write only what the team has already, and go by the history so as not to repeat what was undone.
_DERIVED = ("consolidate", "capture")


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
    """A key's entry before and after a commit, and the blob of the latter."""

    old: Entry | None
    new: Entry | None
    blob: str | None


class _Step(NamedTuple):
    """One commit to reverse, with an index that has it."""

    scope: str
    history: Index
    commit: str
    keys: list[str]


@operation
def undo(
    memory: Memory,
    version: Annotated[
        str, Arg("The id of the change, as its command or `git kyb log` printed it.", metavar="VERSION")
    ],
) -> Undone:
    """Reverse one change to the memory.

    Choose this when the command itself was a mistake, such as an edit, retraction or import that you did
    not mean. If an entry has turned out to be wrong, use `retract`, which tells readers why. An undo that
    would lose a later edit is refused.

    A change that was not sent yet is erased from the history, so it never is; undoing the undo brings it
    back. Any other is reversed with a new commit, as `git revert` does.

    Example:
        git kyb undo 3f2a9c1e
    """
    moment = find_version(memory, version)
    if not (moment and moment.scope and moment.commit):
        raise NotFound(f"{quoted(version)} is not a version of this memory", "`git kyb log` lists them")
    index = moment.own_index or memory.index(moment.scope)
    change = journal.change(index, moment.commit)
    assert change is not None
    steps = [_Step(moment.scope, index, change.id, change.keys)]
    steps += _other_half(memory, steps[0], change)
    if len(steps) > 1:
        require_person(memory, "take an entry back to another scope")
    reversals = {step.scope: _reversal(memory, step) for step in steps}

    def plan(draft: Draft) -> list[str]:
        draft.load(reversals[draft.scope])
        for key, (old, new, blob) in reversals[draft.scope].items():
            held, last = draft.get(key, broken_as_none=True), draft.snapshot.version(key)
            is_broken_since = held is None and _blob(draft.snapshot, last) not in (None, blob)
            if held not in (old, new) or is_broken_since:
                how = f"changed since ({last.op}, {last.id[:8]})" if last else "taken back since"
                raise Conflict(
                    f"{key} has been {how}, and that would be lost",
                    "undo that first, or use `git kyb edit`",
                )
            if old is None:
                draft.delete(key)
            else:
                # The key's own retraction is taken back; one of the same statement under another key is not.
                draft.put(old, revive=bool(held and held.is_retracted))
        return draft.keys

    def reverse(scope: str, commit: str) -> Receipt[list[str]]:
        reason = f"undoes {change.op} {change.id[:12]}"
        # An agent takes no person's words out of the history.
        if change.op in _DERIVED or (memory.agent and not change.agent):
            return write(memory, scope, "undo", plan, reason=reason, overrides=Overrides(resolve=True))
        receipt, has_erased = write_taking_back(memory, scope, "undo", plan, since=commit, reason=reason)
        if has_erased:
            memory.notice(
                f"it had not been sent, so it is erased from the history of {scope};"
                f" `git kyb undo {(receipt.version or '')[:8]}` brings it back"
            )
        elif receipt.version:
            worded = {key: one for key, one in reversals[scope].items() if _has_added_text(one)}
            tell_what_was_sent(memory, scope, [*worded], are_gone=not any(one.old for one in worded.values()))
        return receipt

    # What comes back is written before its twin is deleted.
    steps.sort(key=lambda step: all(one.old is None for one in reversals[step.scope].values()))
    for step in steps if len(steps) > 1 else ():
        write(memory, step.scope, "undo", plan, overrides=Overrides(resolve=True), dry_run=True)
    receipts = [(step.scope, *reverse(step.scope, step.commit)) for step in steps]
    scope, keys, new = next((receipt for receipt in receipts if receipt[2]), receipts[0])
    hints = [undo_hint(new)] if new else []
    return Undone(
        next(iter(change.keys), None), sorted(keys), scope, new or change.id, bool(new), change.op, hints
    )


def _has_added_text(sides: _Sides) -> bool:
    old, new, _ = sides
    if new is None or new.is_retracted:
        return False
    return old is None or (old.wording, old.items("comments")) != (new.wording, new.items("comments"))


def _blob(snapshot: Snapshot | None, version: Version | None) -> str | None:
    return snapshot.file(version.doc)[0] if snapshot and version and version.doc is not None else None


def _reversal(memory: Memory, step: _Step) -> dict[str, _Sides]:
    scope, index, commit, keys = step
    # A write that took text back had that text before it only as it was first made.
    for record in taken_back(index.store.repository):
        first_made = record.replaced.get(record.commit) == commit and off_the_branch(
            memory, scope, record.commit
        )
        if first_made and first_made.own_index:
            index, commit = first_made.own_index, record.commit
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
        return _Sides(old, after.entry(last) if after else None, _blob(after, last))

    return {key: sides(key) for key in keys}


def _other_half(memory: Memory, step: _Step, change: journal.Change) -> list[_Step]:
    """Return the commits in other stores that belong to the same move.

    Undoing one commit of a move alone would leave the entry in both scopes, or in neither.
    """
    if change.op not in RELOCATING:
        return []
    own = Snapshot.at_commit(step.history, change.id)
    halves: dict[str, _Step] = {}
    for key in change.keys if own else ():
        crossing = next(_crossings(own.history(key, 2)), None) if own else None
        if crossing is None or crossing.id != change.id:
            continue
        for other in memory.stores.keys() - {step.scope}:
            twins = (
                (abs(version.time - change.time), _Step(other, index, version.id, []))
                for index in _histories(memory, other, key)
                for version in _crossings(Snapshot(index).history(key))
                if version.op == change.op and (version.doc is None) != (crossing.doc is None)
            )
            apart, twin = min(twins, key=lambda pair: pair[0], default=(0, None))
            if twin and apart < SECONDS_APART:
                halves.setdefault(twin.commit, twin).keys.append(key)
    return [*halves.values()]


def _histories(memory: Memory, scope: str, key: str) -> Iterator[Index]:
    """The histories from which a key was taken back without a trace, newest first, and then the branch."""
    for record in taken_back(memory.stores[scope].repository)[::-1]:
        is_gone = record.covers(key) and not record.replaced.get(record.commit)
        if is_gone and (moment := off_the_branch(memory, scope, record.commit)) and moment.own_index:
            yield moment.own_index
    yield memory.index(scope)


def _crossings(history: list[Version]) -> Iterator[Version]:
    """The versions with which a key may have come into a store, or left it. An edit is neither."""
    for version, earlier in zip_longest(history, history[1:]):
        if version.doc is None or earlier is None or earlier.doc is None or version.op != "undo":
            yield version
