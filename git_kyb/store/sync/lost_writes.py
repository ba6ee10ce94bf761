"""Bringing back, or giving up, the writes that the branch lost. The caller holds the write lock."""

from collections.abc import Collection

from git_kyb.errors import Conflict
from git_kyb.git.refs import set_ref
from git_kyb.store.backups import keep_backup
from git_kyb.store.divergence import count_writes
from git_kyb.store.store import Store
from git_kyb.store.sync.merge_fetched import combine
from git_kyb.store.sync.rewrite import Replayed, replay, without_versions
from git_kyb.store.written import Loss, written_folder


def bring_back(store: Store) -> list[Replayed]:
    tip, position = store.tip(), store.position
    loss, steps = position.loss, []
    for lost in loss.tips.values():
        if count_writes(store.repository, lost, tip) == count_writes(
            store.repository, lost, tip, *loss.known
        ):
            steps.append(Replayed(*combine(store, tip, lost), {}))
        else:
            # A merge would also bring back a history that was purged.
            steps.append(replay(store, lost, loss.known, tip))
        tip = steps[-1].tip
    if tip and loss.writes:
        if not store.advance(position.local, tip, "doctor", position.fetched):
            raise Conflict(f"{store.branch} was changed by another process", "run the command again")
        if any(step.held for step in steps):
            give_up(store)
        _forget(store, loss)
    return steps


def give_up(store: Store) -> list[str]:
    """Turn the lost tips into ordinary backups, and return the names of those."""
    store.tip()
    loss = store.position.loss
    backups = [keep_backup(store.repository, commit) for commit in loss.tips.values()]
    _forget(store, loss)
    return backups


def move_lost(
    store: Store, loss: Loss, onto: str | None, held: dict[str, list[str]], scrubbed: Collection[str] = ()
) -> list[str]:
    """Make the lost writes anew on a rewritten branch, without `scrubbed` keys. Returns the old tips.

    The text of those that cannot be made anew, since they touch what was erased, is added to `held`.
    """
    for lost in loss.tips.values():
        clean = without_versions(store, lost, loss.known, scrubbed).tip
        tip, _, texts = replay(store, clean, loss.known, onto)
        for other in sorted(texts.keys() - {*scrubbed}):
            held.setdefault(other, []).extend(texts[other])
        if tip and tip != onto:
            set_ref(store.repository, f"{written_folder(store.branch)}/{tip}", tip)
        if tip != lost:
            _forget(store, Loss(tips={"": lost}))
    return [*loss.tips.values()]


def _forget(store: Store, loss: Loss) -> None:
    local = store.local_tip()
    for name, commit in store.written.items():
        if commit in loss.tips.values() and not (commit == local and name.endswith("/last")):
            set_ref(store.repository, name, None)
