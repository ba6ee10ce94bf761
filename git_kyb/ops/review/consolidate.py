"""`consolidate`: tidying a memory. A new kind of finding is a function and a row of `_FINDERS`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from git_kyb.code.missing_anchors import lost_for_good, settled_moves
from git_kyb.code.verdict import Verdict
from git_kyb.entry.code_seen import ABSENT, seen_in, with_seen
from git_kyb.entry.fields import REVIEWED, Value
from git_kyb.entry.model import Entry
from git_kyb.entry.work import is_closed, is_occasion
from git_kyb.errors import KybError, Refused
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import REPO, is_frozen
from git_kyb.ops.decorator import operation
from git_kyb.ops.remember.hints import undo_hint
from git_kyb.ops.remember.supersede import succession
from git_kyb.ops.review.group_candidates import group_candidates
from git_kyb.ops.review.review import is_shared_by_ack
from git_kyb.read.code_judge import records_the_past
from git_kyb.read.corpus import Corpus
from git_kyb.registry.parameters import Arg
from git_kyb.registry.results import Result
from git_kyb.relevance.matchers.alike import alike_pairs
from git_kyb.text.plain import folded
from git_kyb.write.code_records import seen_now
from git_kyb.write.transaction import Draft, write

_OP = "consolidate"
# Of duplicates, the one whose standing comes first here stays. A disputed one is left to a person.
_TRUST = ("verified", "active", "stale", "unreviewed")
_CARRIED = ("tags", "anchors", "commits", "refs", "comments")
# Duplicates may differ in these. With another date, status or rationale, an entry says something else.
_INCIDENTAL = {
    *_CARRIED,
    "title",
    "standing",
    "reason",
    "basis",
    "captured",
    "pin",
    "supersedes",
    "not_secrets",
}


@dataclass
class Proposed:
    # `merge`, `moved` or `stale`, which --apply carries out; any other is for a person.
    action: str
    scope: str
    # For a merge, the one that stays comes first. A key of another scope is given as SCOPE/KEY.
    keys: list[str]
    reason: str
    # What a person would run, if they agree.
    command: str | None = None


@dataclass
class Consolidated(Result):
    applied: bool
    changed: bool
    # The commit of each scope that changed, and the first of them.
    versions: dict[str, str]
    version: str | None
    # What --apply does, or did; and what needs a person's judgement.
    steps: list[Proposed]
    suggestions: list[Proposed]
    hints: list[str]


class Finding(NamedTuple):
    proposed: Proposed
    # Each entry before and after; none where a person must decide.
    changes: Sequence[tuple[Entry, Entry]] = ()


class PlannedEntries:
    """The current entries of each scope, as they would be after the steps found so far."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.entries = {
            scope: {entry.key: entry for _, entry in snapshot.entries(list(snapshot.current_docs))}
            for scope, snapshot in corpus.snapshots.items()
        }

    def __iter__(self) -> Iterator[tuple[str, Entry]]:
        held = [(scope, own[key]) for scope, own in self.entries.items() for key in sorted(own)]
        return (pair for pair in held if pair[1].standing != "superseded")

    def was_made(self, standing: str, scope: str, entry: Entry, same: Callable[[Entry], object]) -> bool:
        """Whether an earlier run gave the entry this standing on the same grounds, and someone undid that."""
        snapshot = self.corpus.snapshots[scope]
        earlier = (snapshot.entry(version) for version in snapshot.history(entry.key) if version.op == _OP)
        return any(old and old.standing == standing and same(old) == same(entry) for old in earlier)

    def was_unmerged(self, scope: str, entry: Entry) -> bool:
        return self.was_made("superseded", scope, entry, lambda one: one.statement_hash)

    def verdicts(self, scope: str, entry: Entry) -> list[Verdict]:
        """The verdicts on the anchors that an entry was written with."""
        snapshot = self.corpus.snapshots[scope]
        version = snapshot.version(entry.key) if "anchors" in entry.fields else None
        written = snapshot.entry(version)
        return self.corpus.judge.verdicts(scope, written, version, diffs=False) if written and version else []


@operation
def consolidate(
    memory: Memory,
    *,
    apply: Annotated[bool, Arg("Carry out the plan, in one commit for each scope.")] = False,
    scope: Annotated[str | None, Arg("Only the entries of this scope.")] = None,
) -> Consolidated:
    """Plan to merge exact duplicates, update moved anchors, and mark entries stale if their code is gone.

    Nothing changes without --apply. Near-duplicates, and entries that three repositories of a group each
    have, are listed for you to decide. `git kyb undo` reverses --apply, and what was undone is not
    proposed again.

    Example:
        git kyb consolidate
        git kyb consolidate --apply
    """
    only = memory.scope(scope) if scope else None
    planned, findings = PlannedEntries(Corpus(memory)), list[Finding]()
    for finding in (finding for find in _FINDERS for finding in find(planned)):
        if only in (None, finding.proposed.scope):
            planned.entries[finding.proposed.scope].update({after.key: after for _, after in finding.changes})
            findings.append(finding)
    result = Consolidated(apply, False, {}, None, [], [], [])
    for name in dict.fromkeys(finding.proposed.scope for finding in findings if finding.changes):
        if is_frozen(memory.repository, name) and not only:
            memory.notice(f"{name} is frozen, and is left as it is")
        else:
            _carry_out(
                memory, name, [one for one in findings if one.changes and one.proposed.scope == name], result
            )
    result.suggestions += [finding.proposed for finding in findings if not finding.changes]
    result.version, result.changed = next(iter(result.versions.values()), None), bool(result.versions)
    result.hints = list(map(undo_hint, result.versions.values()))
    return result


def _carry_out(memory: Memory, scope: str, findings: list[Finding], result: Consolidated) -> None:
    def plan(draft: Draft) -> tuple[list[Proposed], list[Proposed]]:
        draft.load(before.key for finding in findings for before, _ in finding.changes)
        done, left = [], []
        for proposed, changes in findings:
            if any(draft.get(before.key, broken_as_none=True) != before for before, _ in changes):
                memory.notice(
                    f"{proposed.keys[0]} has changed since the plan was made, and is left for the next run"
                )
                continue
            try:
                _check(draft, [after for _, after in changes])
            except KybError as error:
                reason = f"{proposed.reason}; {error.message}"
                left.append(Proposed(proposed.action, scope, proposed.keys, reason, proposed.command))
                continue
            for _, after in changes:
                draft.put(after)
            done.append(proposed)
        return done, left

    reason = "merge exact duplicates, follow moved code, mark stale what has lost its code"
    (done, left), version = write(memory, scope, _OP, plan, reason=reason, dry_run=not result.applied)
    result.steps += done
    result.suggestions += left
    result.versions.update({scope: version} if version else {})


def _check(draft: Draft, entries: list[Entry]) -> None:
    """Raise if an entry would be refused or lose its review, so that a step is taken whole or not at all."""
    for entry in entries:
        if draft.checked(entry).standing != entry.standing:
            raise Refused(f"{entry.key} would lose its approval", "ask a person to do it")


def _duplicates(planned: PlannedEntries) -> Iterator[Finding]:
    groups: dict[tuple[str, ...], list[Entry]] = {}
    for scope, entry in planned:
        if entry.standing in _TRUST:
            fields = with_seen(entry, ()).fields
            rest = sorted((name, value) for name, value in fields.items() if name not in _INCIDENTAL)
            title = folded(entry.title) if is_occasion(entry) else ""
            groups.setdefault((scope, entry.statement_hash, title, repr(rest)), []).append(entry)
    for (scope, *_), group in groups.items():
        if len(group) > 1 and len(ranked := _by_precedence(planned, scope, group)) > 1:
            yield _merge(scope, ranked[0], ranked[1:])


def _by_precedence(planned: PlannedEntries, scope: str, group: list[Entry]) -> list[Entry]:
    """Return the duplicates that may be merged, the most trusted first, then the oldest."""
    snapshot = planned.corpus.snapshots[scope]

    def precedence(entry: Entry) -> tuple[bool, int, int, int, str]:
        first = snapshot.history(entry.key)[-1]
        # The one that stays gets the comments of all, which an ack must not then publish.
        may_be_shared = is_shared_by_ack(scope, snapshot, entry)
        return may_be_shared, _TRUST.index(entry.standing), first.time, first.depth, entry.key

    def awaits_review_of_an_edit(entry: Entry) -> bool:
        return entry.standing not in REVIEWED and snapshot.last_reviewed(entry.key) is not None

    free = (one for one in group if not (planned.was_unmerged(scope, one) or awaits_review_of_an_edit(one)))
    return sorted(free, key=precedence)


def _merge(scope: str, kept: Entry, others: list[Entry]) -> Finding:
    group = [kept, *others]
    carried: dict[str, Value | None] = {
        name: [item for one in group for item in one.items(name)] for name in _CARRIED
    }
    carried["pin"] = next(filter(None, (one.fields.get("pin") for one in group)), None)
    survivor, changes = kept.changed(carried), []
    for other in others:
        superseded, survivor = succession(other, survivor)
        changes.append((other, superseded))
    same = "text" if all(folded(other.title) == folded(kept.title) for other in others) else "body"
    keys = [one.key for one in group]
    proposed = Proposed("merge", scope, keys, f"the same {same}", "git kyb consolidate --apply")
    # The anchors that it gains are still judged against the code that their own entries were written for.
    gained = (one for other in others for one in seen_in(other) if one.anchor not in kept.items("anchors"))
    return Finding(proposed, [*changes, (kept, with_seen(survivor, [*seen_in(kept), *gained]))])


def _moved_anchors(planned: PlannedEntries) -> Iterator[Finding]:
    moving = [
        (scope, entry, moved)
        for scope, entry in planned
        if (moved := [one for one in planned.verdicts(scope, entry) if one.has_moved])
    ]
    moves = {(one.anchor, one.now or "") for _, _, moved in moving for one in moved}
    settled = settled_moves(planned.corpus.memory.repository, moves)
    for scope, entry, moved in moving:
        if moved := [one for one in moved if (one.anchor, one.now) in settled]:
            after = _reanchored(planned.corpus, scope, entry, moved)
            if not planned.was_made(after.standing, scope, after, lambda one: one.items("anchors")):
                reason = ", ".join(f"{one.anchor} is now {one.now}" for one in moved)
                proposed = Proposed("moved", scope, [entry.key], reason, "git kyb consolidate --apply")
                yield Finding(proposed, [(entry, after)])


def _reanchored(corpus: Corpus, scope: str, entry: Entry, moved: list[Verdict]) -> Entry:
    """The entry with its new anchors. Code that has changed as well still asks for a second look."""
    places = {one.anchor: one.now or one.anchor for one in moved}
    records = [one for one in seen_in(entry) if one.anchor not in places]
    version = corpus.snapshots[scope].version(entry.key)
    for one in moved if not records_the_past(entry) else ():
        place = places[one.anchor]
        if one.state == "changed" and version:
            records.append(corpus.judge.record_of(scope, entry, version, one.anchor)._replace(anchor=place))
        elif record := seen_now(corpus.judge, place, place, committed=True):
            records.append(record)
    anchors: Value = [places.get(anchor, anchor) for anchor in entry.items("anchors")]
    return with_seen(entry.changed({"anchors": anchors}), records)


def _lost_anchors(planned: PlannedEntries) -> Iterator[Finding]:
    bereft = [
        (scope, entry)
        for scope, entry in planned
        if not records_the_past(entry)
        and entry.standing in (*REVIEWED, "unreviewed")
        and {one.state for one in planned.verdicts(scope, entry)} == {"gone"}
    ]
    gone = {anchor for _, entry in bereft for anchor in entry.items("anchors")}
    lost = lost_for_good(planned.corpus.memory.repository, gone)
    for scope, entry in bereft:
        anchors = entry.items("anchors")
        acked = {one.anchor for one in seen_in(entry) if one.text == ABSENT}
        if (
            lost.issuperset(anchors)
            and not acked.issuperset(anchors)
            and not planned.was_made("stale", scope, entry, lambda one: one.items("anchors"))
        ):
            reason = f"its code is gone: {', '.join(anchors)}"
            proposed = Proposed("stale", scope, [entry.key], reason, "git kyb consolidate --apply")
            yield Finding(proposed, [(entry, entry.changed({"standing": "stale", "reason": reason}))])


def _retracted_statements(planned: PlannedEntries) -> Iterator[Finding]:
    """Find the current entries that say what was retracted.

    A tombstone refuses later writes, but cannot stop a copy that was there, or was written elsewhere.
    """
    tombstones = {
        entry.statement_hash: entry
        for snapshot in planned.corpus.snapshots.values()
        for _, entry in snapshot.entries(list(snapshot.docs & snapshot.with_standing(["retracted"])))
    }
    for scope, entry in planned if tombstones else ():
        tombstone = next(filter(None, map(tombstones.get, entry.statement_hashes)), None)
        if tombstone and entry.standing != "verified":
            reason = f"it says the same as {tombstone.key}, which was retracted: {tombstone.text('reason')}"
            command = f"git kyb retract {entry.key} --reason TEXT"
            yield Finding(Proposed("retracted", scope, [entry.key], reason, command))


def _near_duplicates(planned: PlannedEntries) -> Iterator[Finding]:
    """Find pairs with nearly the same words, except linked ones: a link says that both are meant to stay."""
    held = [(scope, entry) for scope, entry in planned if not is_closed(entry)]
    for one, other, share in sorted(alike_pairs(entry for _, entry in held), key=lambda pair: -pair[2]):
        (scope, first), (other_scope, second) = held[one], held[other]
        is_known = first.key in {second.key, *second.links} or second.key in first.links
        if not (is_known or planned.was_unmerged(*held[one]) or planned.was_unmerged(*held[other])):
            keys = [first.key, second.key if other_scope == scope else f"{other_scope}/{second.key}"]
            command = f"git kyb supersede {' '.join(keys)}" if other_scope == scope else None
            yield Finding(Proposed("alike", scope, keys, f"{share:.0%} of their words are the same", command))


def _widely_held(planned: PlannedEntries) -> Iterator[Finding]:
    for key, scope, others in group_candidates(planned.corpus.memory):
        if planned.entries[REPO][key].standing not in ("superseded", "stale"):
            reason = f"{len(others) + 1} repositories of {scope} have it: this one, {', '.join(others)}"
            yield Finding(Proposed("lift", REPO, [key], reason, f"git kyb move {REPO}/{key} --scope {scope}"))


# The order matters: each finder sees the entries as the earlier ones would leave them.
_FINDERS: tuple[Callable[[PlannedEntries], Iterator[Finding]], ...] = (
    _duplicates,
    _moved_anchors,
    _lost_anchors,
    _retracted_statements,
    _near_duplicates,
    _widely_held,
)
