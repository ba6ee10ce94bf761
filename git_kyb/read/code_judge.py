"""The one judge of an entry's code. Every command that says gone, moved or changed asks it."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

from git_kyb.code.anchors import lines_in, names_in
from git_kyb.code.checkout import Checkout
from git_kyb.code.verdict import Verdict, code_warnings
from git_kyb.entry.code_seen import ABSENT, Seen, seen_in
from git_kyb.entry.fields import NOT_CURRENT, REVIEWED
from git_kyb.entry.model import Entry
from git_kyb.index.facets import ANCHOR_FACET
from git_kyb.index.snapshot import Snapshot, Version
from git_kyb.memory.memory import REPO, Memory
from git_kyb.memory.scopes import PRIVATE

if TYPE_CHECKING:
    from git_kyb.code.baseline import Baselines
    from git_kyb.code.verdict_cache import VerdictCache
    from git_kyb.index.search.bm25 import Part

# These captures say what a commit did, which stays true. A trailer states a rule, which may not.
_RECORDS_OF_A_COMMIT = ("guess", "revert")
_PAST_KINDS = ("commit", "task")
# A listing spends at most this long on verdicts that are not in the cache.
_SECONDS = 3.0
UNFINISHED = "the code of some entries is not checked yet; `git kyb review` checks all of it"
# These write an entry without anyone looking at its code.
_UNSEEING = ("capture", "consolidate", "move", "sync", "undo")
# Where merged records give several verdicts, the one furthest left holds.
_MILDNESS = ("same", "moved", "unknown", "changed", "gone")


class Selected(Protocol):
    @property
    def parts(self) -> Mapping[str, Part]: ...


class Waiting(NamedTuple):
    scope: str
    snapshot: Snapshot
    version: Version
    entry: Entry


class CodeLabels(NamedTuple):
    gone: list[str]
    code_changed: list[str]
    moved: dict[str, str]


def records_the_past(entry: Entry) -> bool:
    """Whether a later change to the entry's code is no reason to doubt it."""
    return entry.kind in _PAST_KINDS or entry.text("captured") in _RECORDS_OF_A_COMMIT


class CodeJudge:
    def __init__(
        self, memory: Memory, checkout: Checkout, snapshots: Mapping[str, Snapshot], is_present: bool
    ) -> None:
        self._memory, self._checkout, self._snapshots = memory, checkout, snapshots
        self._can_judge = is_present and bool(memory.repository.work_tree)
        self._spent = 0.0
        # How long a hurried caller waits for verdicts that are not in the cache.
        self.seconds = _SECONDS

    def judges(self, scope: str) -> bool:
        """A wider scope may be about another repository, and a past answer about other code."""
        return self._can_judge and scope in (PRIVATE, REPO)

    def verdicts(self, scope: str, entry: Entry, version: Version, *, diffs: bool = True) -> list[Verdict]:
        """A verdict on each anchor, however long that takes. Without `diffs`, they may lack the code."""
        return [
            self._judged(scope, entry, version, one.anchor)
            if diffs and one.state in ("changed", "gone")
            else one
            for one in self._verdicts(scope, entry, version, hurried=False)
        ]

    def labels(self, scope: str, entry: Entry, version: Version) -> CodeLabels:
        """What a row says of an entry's code. If time runs out, a notice says so."""
        verdicts = list(self._verdicts(scope, entry, version, hurried=True))
        return CodeLabels(
            [one.anchor for one in verdicts if one.state == "gone"],
            [one.anchor for one in verdicts if one.state == "changed"],
            {one.anchor: one.now for one in verdicts if one.now and one.has_moved},
        )

    def warnings(self, scope: str, entry: Entry, version: Version) -> list[str]:
        """The labels for an agent. They stand outside any fence, so they name no anchor."""
        gone, changed, _ = self.labels(scope, entry, version)
        return code_warnings(gone, changed, names=False)

    def waiting(
        self, selection: Selected, *, hurried: bool = False, needs_one: bool = False
    ) -> list[Waiting]:
        """The selected entries whose code has changed or is gone since a person saw it, newest first.

        With `needs_one`, the hurry begins only when one has been found.
        """
        every, found = [], list[Waiting]()
        for scope, part in selection.parts.items():
            snapshot = part.snapshot
            anchored = part.candidates & snapshot.with_facet(ANCHOR_FACET) & snapshot.current_docs
            docs = list(anchored) if self.judges(scope) else []
            versions = snapshot.versions(docs)
            every += [Waiting(scope, snapshot, versions[doc], entry) for doc, entry in snapshot.entries(docs)]
        for one in sorted(every, key=lambda one: (-one.version.time, -one.version.depth, one.version.key)):
            is_hurried = hurried and not (needs_one and not found)
            if not records_the_past(one.entry) and self.doubts(
                one.scope, one.entry, one.version, hurried=is_hurried
            ):
                found.append(one)
        return found

    def doubts(self, scope: str, entry: Entry, version: Version, *, hurried: bool = False) -> list[str]:
        """The anchors that have changed, or that went without a person's ack."""
        known = {one.anchor for one in seen_in(entry) if one.text == ABSENT}
        return [
            one.anchor
            for one in self._verdicts(scope, entry, version, hurried)
            if one.state == "changed" or (one.state == "gone" and one.anchor not in known)
        ]

    def times_changed(self, scope: str, entry: Entry, version: Version, anchor: str) -> int | None:
        """How many commits have changed an anchored symbol; None if that is not known."""
        verdict = self._cached(scope, entry, version, anchor, hurried=True, is_nagged=True)
        if verdict.state in ("same", "moved"):
            return 0
        if verdict.state != "changed" or self._spent > self.seconds:
            return None
        began = time.monotonic()
        records, moment = self._records(scope, entry, version, anchor)
        count = self.baselines.times_changed(records[0], moment, verdict.now or anchor)
        self._spent += time.monotonic() - began
        return count

    def moved_into(self, scope: str, path: str) -> Iterator[tuple[int, str, str]]:
        """Each document whose code has moved to `path` or is lines in it, with its anchor then and now."""
        snapshot = self._snapshots[scope]
        if not (self.judges(scope) and snapshot.has_facet(ANCHOR_FACET) and self._checkout.has(path)):
            return
        text = self._checkout.text(path) or ""
        pairs = snapshot.facets_between(ANCHOR_FACET, "", "\U0010ffff")
        absent = self._cache.absent({anchor for anchor, _ in pairs}, path)
        approved = {*snapshot.unapproved_edits.values()}
        # A name that stays behind in an import or a call does not show that its definition stayed.
        suspects = [
            (anchor, doc)
            for anchor, doc in pairs
            if (anchor in absent or _may_be_in(anchor, path, text))
            and (doc in snapshot.docs or doc in approved)
        ]
        docs = sorted({doc for _, doc in suspects})
        versions, entries = snapshot.versions(docs), dict(snapshot.entries(docs))
        for anchor, doc in sorted(suspects, key=lambda one: not _may_be_in(one[0], path, text)):
            if doc in entries and not entries[doc].is_retracted:
                verdict = self._cached(scope, entries[doc], versions[doc], anchor, hurried=True)
                place, _, inner = (verdict.now or "").partition(":")
                if (
                    verdict.now
                    and (verdict.has_moved or lines_in(inner))
                    and _overlap(place.rstrip("/"), path)
                ):
                    yield doc, anchor, verdict.now

    def verdict_at(self, scope: str, entry: Entry, version: Version, anchor: str, commit: str) -> Verdict:
        """What had become of an anchor at a commit. Code that is gone has a `before` if it was ever there."""
        return self._judged(scope, entry, version, anchor, commit)

    def record_of(self, scope: str, entry: Entry, version: Version, anchor: str) -> Seen:
        """What an anchor is judged against, in a form that outlasts a rewriting of the anchor."""
        records, moment = self._records(scope, entry, version, anchor)
        commit = records[0].commit or self.baselines.base(records[0], moment)[0] or ""
        return records[0]._replace(commit=commit, was=records[0].was or anchor)

    @cached_property
    def baselines(self) -> Baselines:
        from git_kyb.code.baseline import Baselines
        from git_kyb.code.code_state import CodeStates

        return Baselines(CodeStates(self._memory.repository, self._checkout))

    @cached_property
    def _cache(self) -> VerdictCache:
        from git_kyb.code.verdict_cache import VerdictCache

        return VerdictCache(self._memory.repository, self._checkout)

    def _verdicts(self, scope: str, entry: Entry, version: Version, hurried: bool) -> Iterator[Verdict]:
        if "anchors" in entry.fields and self.judges(scope) and not entry.is_retracted:
            is_nagged = not records_the_past(entry) and entry.standing not in NOT_CURRENT
            for anchor in entry.items("anchors"):
                yield self._cached(scope, entry, version, anchor, hurried, is_nagged)

    def _cached(
        self, scope: str, entry: Entry, version: Version, anchor: str, hurried: bool, is_nagged: bool = False
    ) -> Verdict:
        question = f"{version.id} {entry.key} {anchor}"
        verdict = self._cache.get(question, anchor)
        if verdict is None:
            if hurried and self._spent > self.seconds:
                if UNFINISHED not in self._memory.notices:
                    self._memory.notice(UNFINISHED)
                return Verdict(anchor, "unknown", anchor)
            began = time.monotonic()
            verdict = self._judged(scope, entry, version, anchor)
            # Code that only the work tree lacks may turn up in any file, which the cache would not notice.
            if verdict.state != "gone" or self._is_gone_from_head(scope, entry, version, anchor):
                self._cache.put(question, verdict)
            self._spent += time.monotonic() - began
        if verdict.state == "changed" and not is_nagged:
            return Verdict(anchor, "moved" if verdict.has_moved else "unknown", verdict.now)
        return verdict

    def _is_gone_from_head(self, scope: str, entry: Entry, version: Version, anchor: str) -> bool:
        states = self.baselines.states
        return (
            not states.has_edits or self._judged(scope, entry, version, anchor, states.head).state == "gone"
        )

    def _judged(
        self, scope: str, entry: Entry, version: Version, anchor: str, until: str | None = None
    ) -> Verdict:
        records, moment = self._records(scope, entry, version, anchor)
        verdicts = (self.baselines.judged(one, moment, until) for one in records)
        return min(verdicts, key=lambda one: _MILDNESS.index(one.state))

    def _records(self, scope: str, entry: Entry, version: Version, anchor: str) -> tuple[list[Seen], int]:
        """The entry's records for an anchor, else one made from its history; and when it was last seen."""
        look = _last_look(self._snapshots[scope], entry, version, anchor)
        if records := [one for one in seen_in(entry) if one.anchor == anchor]:
            return records, look.time
        commits = entry.items("commits") if look.op == "capture" or entry.kind == "commit" else []
        return [Seen(anchor, one) for one in commits if one.isalnum()][:3] or [Seen(anchor)], look.time


def _last_look(snapshot: Snapshot, entry: Entry, version: Version, anchor: str) -> Version:
    """The last version that a person reworded or acked, else the one that brought the anchor."""
    history = snapshot.history(entry.key)
    history = history[next((at for at, one in enumerate(history) if one.id == version.id), 0) :]
    look, later = version, entry
    for earlier in history[1:]:
        before = snapshot.entry(earlier)
        if before is None or anchor not in before.items("anchors"):
            break
        is_vouched = look.op == "ack" and later.standing in REVIEWED
        # A version with other records was undone.
        is_in_force = seen_in(later) == seen_in(entry)
        is_a_look = (
            not look.agent and look.op not in _UNSEEING and (is_vouched or before.wording != later.wording)
        )
        if is_a_look and is_in_force:
            break
        look, later = earlier, before
    return look


def _may_be_in(anchor: str, path: str, text: str) -> bool:
    own, _, symbol = anchor.partition(":")
    if own == path or lines_in(symbol) is not None:
        return own == path and bool(symbol)
    return any(name in text for name in names_in(symbol)[-1:])


def _overlap(one: str, other: str) -> bool:
    return f"{one}/".startswith(f"{other}/") or f"{other}/".startswith(f"{one}/")
