"""Bringing the memory in line with some commits: new entries, moved links, reverts and old drafts."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from git_kyb.capture.drafts import Capture, Skip, anchored
from git_kyb.capture.message import reverted_commits
from git_kyb.capture.progress import Tips
from git_kyb.capture.rewrites import Rewrite
from git_kyb.code.commits import CodeCommit, abandoned, full_ids, unreached
from git_kyb.entry.model import Entry
from git_kyb.entry.work import DAY
from git_kyb.errors import KybError
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PRIVATE, REPO, is_frozen
from git_kyb.text.plain import counted, quoted
from git_kyb.write.merge_review import MergeReview
from git_kyb.write.notes import is_untouched
from git_kyb.write.private_drafts import withheld_trailers
from git_kyb.write.transaction import Draft, write

_DRAFT_DAYS = 30
_MOST_NAMED = 5
# A revert does not bear on what has been withdrawn or doubted already.
_CAN_GO_STALE = ("unreviewed", "active", "verified")


@dataclass
class Tally:
    """What a capture changes in one store."""

    created: list[Entry] = field(default_factory=list)
    updated: set[str] = field(default_factory=set)
    dropped: set[str] = field(default_factory=set)
    # The trailers whose text no other entry has, with the cause for which each is dropped.
    orphans: dict[str, str] = field(default_factory=dict)
    skips: list[Skip] = field(default_factory=list)
    version: str | None = None


def linked_commits(memory: Memory) -> set[str]:
    snapshots = (Snapshot(memory.index(scope)) for scope in (PRIVATE, REPO) if scope in memory.stores)
    return {
        commit
        for snapshot in snapshots
        for commit, doc in snapshot.facets_between("commits", "", "g")
        if doc in snapshot.docs
    }


class CommitApplier:
    """Applies the captures, rewrites and reverts of some commits to the repo and private stores."""

    def __init__(
        self,
        memory: Memory,
        tips: Tips,
        commits: Sequence[CodeCommit],
        captures: Sequence[Capture],
        rewrites: Sequence[Rewrite],
        *,
        again: bool = False,
    ) -> None:
        self._review = MergeReview(memory, tips, again=again)
        self._memory, self._repository, self._tips = memory, memory.repository, tips
        self._rewrites = rewrites
        withheld = withheld_trailers(memory) if captures else set()
        captures = [one for one in captures if not (_is_trailer(one.entry) and one.entry.title in withheld)]
        self._captures, self.skips = anchored(self._repository, captures)
        # Oldest first, so that of two reverts every clone names the same.
        reverts = [(old, one) for one in reversed(commits) for old in reverted_commits(one.message)]
        whole = full_ids(self._repository, [old for old, _ in reverts])
        self._reverts = [(whole.get(old, old), revert.id) for old, revert in reverts]
        asked = {*(one.commit.id for one in captures), *whole.values(), *(new for _, new in self._reverts)}
        self._unlanded = tips.not_landed(self._repository, asked)

    def run(
        self, *, dry_run: bool = False, may_write: Callable[[], object] = lambda: None
    ) -> dict[str, Tally]:
        """Make one commit for each store: the shared one first, so that a draft is dropped only after it."""
        memory, tallies = self._memory, dict[str, Tally]()
        # An agent may not widen a scope; the hooks do that later.
        is_open = not (memory.agent or is_frozen(self._repository, REPO))
        shared = self._review.of_new([*filter(self._is_for_everyone, self._captures)] if is_open else [])
        for scope, captures in ((REPO, shared), (PRIVATE, self._captures)):
            if scope == REPO and not is_open:
                continue
            arrived = {entry.key for tally in tallies.values() for entry in tally.created}

            def plan(
                draft: Draft, captures: Sequence[Capture] = captures, arrived: set[str] = arrived
            ) -> Tally:
                return self._plan(draft, [one for one in captures if one.entry.key not in arrived], arrived)

            # Most commits change nothing, and should not make a store or wait for its lock.
            if captures or self._has_upkeep(scope):
                tally, version = write(memory, scope, "capture", plan, dry_run=dry_run, may_write=may_write)
                tally.version, tallies[scope] = version, tally
                if tally.orphans and not dry_run:
                    self._drop_orphans(tally, may_write)
        if not dry_run:
            may_write()
            self._review.remember()
        return tallies

    def _drop_orphans(self, tally: Tally, may_write: Callable[[], object]) -> None:
        """Drop these trailers in a commit of their own, so that an undo brings back just them."""

        def plan(draft: Draft) -> list[str]:
            told = []
            for key, cause in tally.orphans.items():
                if (entry := draft.get(key, broken_as_none=True)) and is_untouched(draft.snapshot, key):
                    draft.delete(key)
                    told.append(f"{quoted(entry.title)} ({cause})")
            return told

        told, version = write(self._memory, PRIVATE, "capture", plan, may_write=may_write)
        if version:
            tally.version = tally.version or version
            named = ", ".join(told[:_MOST_NAMED]) + (", and more" if told[_MOST_NAMED:] else "")
            self._memory.notice(
                f"dropped {counted(len(told), 'unshared entry', 'unshared entries')} captured from commit"
                f" trailers: {named}; `git kyb undo {version[:8]}` brings the text back, privately"
            )

    def _is_for_everyone(self, capture: Capture) -> bool:
        return _is_trailer(capture.entry) and capture.commit.id not in self._unlanded

    def _has_upkeep(self, scope: str) -> bool:
        if scope not in self._memory.stores:
            return False
        snapshot = Snapshot(self._memory.index(scope))
        olds = [*(one.old for one in self._rewrites), *(old for old, _ in self._reverts)]
        return bool(
            snapshot.holders("commits", olds)
            or (snapshot.has_facet("captured") and (scope == PRIVATE or self._review.of_stored(snapshot, {})))
        )

    def _plan(self, draft: Draft, captures: Sequence[Capture], arrived: Collection[str]) -> Tally:
        tally = Tally()
        draft.load(one.entry.key for one in captures)
        fresh = {one.entry.key for one in captures}
        replaced = self._follow_rewrites(draft, tally, fresh)
        judged = self._judged_titles(draft)
        for capture in reversed(captures):
            if (capture.commit.id, capture.entry.title) not in judged:
                self._take(draft, tally, capture)
        if draft.scope == REPO:
            changed = {key: entry for key in tally.updated if (entry := draft.get(key))}
            for entry in self._review.of_stored(draft.snapshot, changed):
                _put(draft, tally, entry.items("commits")[0], entry)
        self._mark_reverted(draft, tally)
        if draft.scope == PRIVATE:
            spent = [(entry, "its commit was rewritten without it") for entry in replaced]
            self._drop(draft, tally, [*spent, *self._spent_drafts(draft)], arrived)
        tally.created = [entry for made in tally.created if (entry := draft.get(made.key))]
        tally.updated -= {entry.key for entry in tally.created} | tally.dropped
        return tally

    def _drop(
        self, draft: Draft, tally: Tally, spent: Sequence[tuple[Entry, str]], arrived: Collection[str]
    ) -> None:
        """Delete the spent drafts, except trailers that nothing stands in for: those are noted as orphans."""
        shared, leaving = draft.corpus.snapshots[REPO], {entry.key for entry, _ in spent}
        carried_on = {
            entry.title
            for _, entry, _ in (self._captures if spent else ())
            if entry.key in arrived
            or shared.version(entry.key)
            or (entry.key not in leaving and draft.get(entry.key, broken_as_none=True))
        }
        for entry, cause in spent:
            tally.dropped.add(entry.key)
            if _is_trailer(entry) and entry.title not in carried_on and not shared.version(entry.key):
                tally.orphans.setdefault(entry.key, cause)
            else:
                draft.delete(entry.key)

    def _follow_rewrites(self, draft: Draft, tally: Tally, fresh: Collection[str]) -> list[Entry]:
        """Move the links, and return the untouched drafts whose commits have been replaced."""
        replaced = []
        for old, new, is_copy, _ in self._rewrites:
            for entry in _linking(draft, [old]):
                if draft.scope == PRIVATE and not is_copy and is_untouched(draft.snapshot, entry.key):
                    if entry.key in fresh:
                        draft.delete(entry.key)
                        tally.updated.add(entry.key)
                    else:
                        replaced.append(entry)
                elif not entry.is_retracted:
                    commits = {*entry.items("commits"), new} - self._abandoned
                    _put(draft, tally, new, entry.changed({"commits": [*commits]}))
        return replaced

    @cached_property
    def _abandoned(self) -> set[str]:
        """The rewritten commits that nothing leads to any more. Others keep their links."""
        return abandoned(self._repository, {one.old for one in self._rewrites})

    def _judged_titles(self, draft: Draft) -> set[tuple[str, str]]:
        """The (new commit, title) of what was shared, edited or dismissed: it is not proposed again."""
        return {
            (one.new, entry.title)
            for one in self._rewrites
            for scope, snapshot in draft.corpus.snapshots.items()
            for _, entry in snapshot.entries(snapshot.holders("commits", [one.old]))
            if entry.text("captured")
            and (scope != PRIVATE or not is_untouched(snapshot, entry.key))
            # A private edit of a trailer's entry does not keep the trailer from being shared.
            and (scope != PRIVATE or draft.scope == PRIVATE or entry.is_retracted)
        }

    def _take(self, draft: Draft, tally: Tally, capture: Capture) -> None:
        entry = capture.entry
        held = draft.get(entry.key, broken_as_none=True)
        if held and not held.is_retracted and (held.title, held.body) == (entry.title, entry.body):
            commits = [*held.items("commits"), capture.commit.id]
            _put(draft, tally, capture.commit.id, held.changed({"commits": [*commits]}))
        elif held is None and not self._is_known(draft, entry.key):
            was_there = entry.key in tally.updated
            if _put(draft, tally, capture.commit.id, entry) and not was_there:
                tally.created.append(entry)

    def _is_known(self, draft: Draft, key: str) -> bool:
        """Whether the key is taken outside the private scope, is retracted, or was ever in the repo scope.

        A shared entry that is gone was undone, moved or deleted by someone, and must stay gone.
        """
        return any(
            (last := snapshot.version(key))
            and (
                scope == REPO
                or (last.doc is not None and scope != PRIVATE)
                or snapshot.standing(last.doc) == "retracted"
            )
            for scope, snapshot in draft.corpus.snapshots.items()
        )

    def _mark_reverted(self, draft: Draft, tally: Tally) -> None:
        made: dict[str, list[str]] = {}
        for entry in tally.created:
            for commit in entry.items("commits"):
                made.setdefault(commit, []).append(entry.key)
        for old, revert in self._reverts:
            # A revert that has not landed is not yet the team's news.
            if draft.scope == REPO and revert in self._unlanded and old not in self._unlanded:
                continue
            for entry in _linking(draft, [old], made.get(old, ())):
                past = draft.snapshot.history(entry.key)
                was_marked = any(
                    one.op == "capture" and draft.snapshot.standing(one.doc) == "stale" for one in past
                )
                is_new = entry.key in made.get(old, ())
                if entry.text("captured") and entry.standing in _CAN_GO_STALE and (is_new or not was_marked):
                    reason = f"its commit was reverted by {revert[:12]}"
                    _put(draft, tally, revert, entry.changed({"standing": "stale", "reason": reason}))

    def _spent_drafts(self, draft: Draft) -> Iterator[tuple[Entry, str]]:
        """Untouched drafts that have been shared meanwhile, or whose commit has not landed in time."""
        snapshot, repository = draft.snapshot, self._repository
        drafts = snapshot.with_facet("captured") - snapshot.with_facet("captured", ["proposal"])
        versions = snapshot.versions(list(snapshot.current_docs & drafts)).values()
        shared = draft.corpus.snapshots[REPO]
        spent = list(shared.keys(shared.holders("key", [one.key for one in versions])).values())
        days = repository.config.number("kyb.draftDays", _DRAFT_DAYS)
        old = [one.doc or 0 for one in versions if days and one.time < time.time() - days * DAY]
        entries = [entry for _, entry in snapshot.entries(old)]
        present = full_ids(repository, {commit for entry in entries for commit in entry.items("commits")})
        landed = present.keys() - unreached(
            repository, list(present), "--tags", self._tips.landed or "--branches"
        )
        spent += (entry.key for entry in entries if landed.isdisjoint(entry.items("commits")))
        for key in dict.fromkeys(spent):
            if is_untouched(snapshot, key) and (entry := draft.get(key, broken_as_none=True)):
                yield entry, f"its commit has not landed in {counted(int(days), 'day')}"


def _is_trailer(entry: Entry) -> bool:
    return entry.text("captured") == "trailer"


def _linking(draft: Draft, commits: Sequence[str], also: Iterable[str] = ()) -> Iterator[Entry]:
    """The entries that link to these commits, as the draft has them by now."""
    keys = draft.snapshot.keys(draft.snapshot.holders("commits", commits)).values()
    return filter(None, (draft.get(key, broken_as_none=True) for key in sorted({*keys, *also})))


def _put(draft: Draft, tally: Tally, commit: str, entry: Entry) -> bool:
    try:
        is_written = draft.put(entry)
    except KybError as error:
        # What a person has dismissed or retracted is meant to stay out.
        if error.code != "tombstone":
            tally.skips.append(Skip(commit, error.message.partition("\n")[0]))
        return False
    tally.updated |= {entry.key} if is_written else set()
    return is_written
