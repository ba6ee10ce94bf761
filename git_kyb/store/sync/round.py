"""One round with a remote: fetch, merge, push. It never rebases what is published, and never forces."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from git_kyb.errors import Conflict, Refused
from git_kyb.git.locks import locked
from git_kyb.git.refs import set_ref
from git_kyb.store.backups import hide_plain_backups, keep_backup
from git_kyb.store.divergence import (
    Obstacle,
    count_writes,
    explain,
    inherited,
    judge,
    once_published,
    pushed_by_hand,
)
from git_kyb.store.history import changed_files
from git_kyb.store.layout import key_at
from git_kyb.store.remote import SENT_REFS, Remote
from git_kyb.store.store import Store
from git_kyb.store.sync.merge_fetched import MergeOutcome, accept_tip, combine, note_pushes_elsewhere, take_in
from git_kyb.store.sync.published import as_one_commit, dropped_by_remote, note_offered
from git_kyb.store.sync.purged import note_abandoned, refuse_abandoned
from git_kyb.store.sync.rewrite import replay
from git_kyb.store.sync.secret_scan import refuse_secrets
from git_kyb.store.sync.transport import Transport
from git_kyb.store.synced import forget_history, note_pushed, push_urls_had_it, read_synced

_ATTEMPTS = 12


class SyncOptions(NamedTuple):
    mode: Literal["plain", "publish", "restore", "adopt"] = "plain"
    dry_run: bool = False
    # Push here, not to the memory's own branch.
    to: Remote | None = None
    # Merge this commit as well.
    also: str | None = None
    allow_secret: bool = False
    attended: bool = True
    # Called just before anything is written or sent, and stops that by raising.
    may_write: Callable[[], object] = lambda: None
    # Given the writes that adopting held back, once the locks are released and even if the push failed.
    keep_held: Callable[[dict[str, list[str]]], object] = lambda held: None


@dataclass
class Outcome:
    received: int = 0
    sent: int = 0
    published: bool = False
    backup: str | None = None
    clashes: set[str] = field(default_factory=set)
    overruled: set[str] = field(default_factory=set)
    sent_after_all: set[str] = field(default_factory=set)
    # Whether the remote's history replaced ours, the keys that went with it, and the writes held back.
    adopted: bool = False
    removed: list[str] = field(default_factory=list)
    held: dict[str, list[str]] = field(default_factory=dict)


class Round:
    """One sync of a store with a remote. `outcome` tells what was done, even if `run` raises."""

    def __init__(self, store: Store, remote: Remote, options: SyncOptions) -> None:
        self.outcome = Outcome()
        self._store = store
        self._repository = store.repository
        self._remote = remote
        self._options = options
        # The local tip; in a dry run, the one that there would be.
        self._tip: str | None = None
        # The last tip of this remote that was accepted; None if it is not known to have had the memory.
        self._synced: str | None = None

    def run(self) -> None:
        with locked(self._repository, "sync"):
            self._tip = self._store.local_tip()
            if self._tip:
                self._store.check_format(self._tip)
            for attempt in range(_ATTEMPTS):
                fetched = self._receive()
                lost_race = self._send(fetched)
                if lost_race is None:
                    return
                if attempt == _ATTEMPTS - 1:
                    raise lost_race
                time.sleep(random.uniform(0, 0.05 * attempt))

    def _receive(self) -> str | None:
        options, store, remote = self._options, self._store, self._remote
        transport = Transport(remote, attended=options.attended)
        options.may_write()
        if not options.dry_run:
            hide_plain_backups(self._repository)
            note_pushes_elsewhere(store, remote, self._tip)
        # Read first: only what was accepted before the fetch began can prove a rewrite.
        known = read_synced(remote)
        self._synced = known.tip
        if not known.is_repointed and (pushed := pushed_by_hand(remote, self._tip, known.tip)):
            self._note_synced(pushed)
        guessed = once_published(remote, self._tip) if self._tip and not known.tip else None
        # Noted before the fetch, which drops the tracking ref of a deleted branch.
        if guessed and not (known.is_repointed or known.former):
            self._note_synced(guessed)
        fetched = transport.peek() if options.dry_run else transport.fetch()
        if fetched:
            store.check_format(fetched, f"{remote.branch} on {remote.label}")
        elif guessed and not known.is_repointed:
            self._note_synced(guessed)
        synced = self._synced or (fetched and (inherited(self._repository, known, fetched) or guessed))
        if fetched and self._tip and (dropped := dropped_by_remote(store, transport, self._tip, fetched)):
            self._note_synced(synced := as_one_commit(store, [*dropped, *filter(None, [synced])]))
        if obstacle := judge(store, self._tip, fetched, synced).obstacle:
            self._overcome(obstacle, fetched, synced)
        if self.outcome.adopted and synced and not options.dry_run:
            forget_history(remote, known, synced)
        if fetched:
            self._merge(fetched)
            if options.mode != "restore" or not obstacle:
                self._note_synced(fetched)
        if options.also:
            store.check_format(options.also, "the commit to merge")
            refuse_abandoned(store, options.also, self._tip, "the commit to merge")
            self._check_for_secrets(options.also, [self._tip, fetched])
            if not options.dry_run:
                # A host may keep the commits of a fork and of its origin together.
                note_offered(self._repository, options.also)
            self._merge(options.also)
        return fetched

    def _overcome(self, obstacle: Obstacle, fetched: str | None, synced: str | None) -> None:
        options, store = self._options, self._store
        if obstacle == "shallow" and fetched and not self._repository.is_ancestor(synced or fetched, fetched):
            obstacle = "rewritten"
        if obstacle == "shallow":
            return
        if options.mode not in ("restore", "adopt"):
            raise Conflict(*explain(obstacle, self._remote), code="rewritten")
        with store.writing():
            local = self._tip if options.dry_run else store.local_tip()
            old = local or synced
            if old and not options.dry_run:
                self.outcome.backup = keep_backup(self._repository, old)
            if options.mode == "adopt" and old:
                self._tip, merged_in, held = replay(
                    store, old, [commit for commit in (synced, fetched) if commit], fetched
                )
                self._record(merged_in)
                self.outcome.received += count_writes(self._repository, fetched, old) if fetched else 0
                self._tip = self._tip or store.commit_empty()
                if not options.dry_run and not store.advance(local, self._tip, "adopt"):
                    raise Conflict(f"{store.branch} was changed by another process", "run the command again")
                self._record_adoption(old, self._tip, held)
                if synced and fetched and not options.dry_run:
                    note_abandoned(store, synced, fetched)
                self._note_synced(fetched)
            elif synced:
                self._merge_unlocked(synced)

    def _record_adoption(self, old: str, new: str, held: dict[str, list[str]]) -> None:
        changes = changed_files(self._repository, old, new)
        self.outcome.adopted = True
        self.outcome.removed = sorted(
            key for path, blob in changes.items() if not blob and (key := key_at(path))
        )
        self.outcome.held.update(held)

    def _merge(self, theirs: str) -> None:
        with self._store.writing():
            self._merge_unlocked(theirs)

    def _merge_unlocked(self, theirs: str) -> None:
        if not self._options.dry_run:
            self._tip = self._store.local_tip()
        if self._tip == theirs:
            return
        self.outcome.received += count_writes(self._repository, theirs, self._tip)
        if self._options.dry_run:
            self._tip, merged_in = combine(self._store, self._tip, theirs)
        else:
            merged_in = take_in(self._store, theirs, self._options.may_write)
            self._tip = self._store.local_tip()
        self._record(merged_in)

    def _send(self, fetched: str | None) -> Exception | None:
        """Push the local tip if the remote lacks it. If another push won the race, return that error."""
        options = self._options
        target = options.to or self._remote
        transport = Transport(target, attended=options.attended)
        there = fetched
        if options.to and (there := transport.peek()):
            self._store.check_format(there, f"{target.branch} on {target.label}")
            refuse_abandoned(self._store, there, self._tip, f"{target.branch} on {target.label}")
            self._merge(there)
        tip = self._tip
        if tip is None or tip in (there, fetched) or (there is None and self.outcome.adopted):
            if tip == fetched and options.mode == "restore":
                self._note_synced(tip)
            return None
        # Where a push goes elsewhere than a fetch, as with `pushurl`, the fetch says nothing of it.
        is_direct = target.name == self._remote.name and target.urls(push=True) == target.urls(push=False)
        is_first = not (there or fetched)
        if not is_direct:
            held = transport.list_refs(target.ref, self._remote.ref, at_push_url=True)
            if held.get(target.ref) == tip:
                return None
            is_first = not held
        may_restore = options.mode == "restore" and self._synced and push_urls_had_it(target)
        if is_first and options.mode != "publish" and not may_restore:
            raise _unpublished(target, self._remote)
        self._check_for_secrets(tip, [there, fetched])
        if not options.dry_run:
            options.may_write()
            note_offered(self._repository, tip)
            if lost_race := transport.push(tip):
                return lost_race
            self._note_sent(transport, tip, is_direct)
            note_offered(self._repository, None)
        self.outcome.sent = count_writes(self._repository, tip, there, fetched)
        self.outcome.published = is_first
        return None

    def _note_sent(self, transport: Transport, tip: str, is_direct: bool) -> None:
        target = transport.remote
        if not is_direct:
            note_pushed(target)
        # Git has moved the tracking ref as if the push had gone where fetches go; a fetch finds out.
        if not self._options.to and (is_direct or transport.fetch() == tip):
            set_ref(self._repository, target.tracking_ref, tip)
            self._note_synced(tip)
        else:
            set_ref(self._repository, f"{SENT_REFS}/{target.name}/{target.branch}", tip)

    def _check_for_secrets(self, tip: str, known: list[str | None]) -> None:
        if not self._options.allow_secret:
            way_round = (
                f"if it is not a secret, a person can run `{self._repository.sync_command('allow-secret')}`"
            )
            refuse_secrets(self._repository, tip, [commit for commit in known if commit], way_round)

    def _note_synced(self, commit: str | None) -> None:
        if not self._options.dry_run:
            accept_tip(self._store, self._remote, self._synced, commit)
        self._synced = commit

    def _record(self, merged_in: MergeOutcome) -> None:
        self.outcome.clashes.update(merged_in.clashes)
        self.outcome.overruled.update(merged_in.overruled)
        self.outcome.sent_after_all.update(merged_in.sent_after_all)


def _unpublished(remote: Remote, usual: Remote) -> Refused:
    detour = "" if remote == usual else f" --to {remote.name}/{remote.branch}"
    return Refused(
        f"{remote.label} has no memory yet, so nothing was sent",
        "to share it for the first time, a person can run"
        f" `{remote.repository.sync_command('publish')}{detour}`;"
        f" whoever can read {remote.label} can then read all of it",
        code="unpublished",
    )
