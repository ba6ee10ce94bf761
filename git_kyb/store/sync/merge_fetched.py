"""Taking other people's commits into the local branch. The caller holds the write lock."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from git_kyb.errors import Conflict
from git_kyb.git.gc_guard import despite_gc
from git_kyb.git.objects_partial import download, not_downloaded
from git_kyb.git.refs import read_ref
from git_kyb.git.trees import TreeView
from git_kyb.store.backups import keep_backup
from git_kyb.store.commit_message import Audit, compose
from git_kyb.store.divergence import find_position, pushed_by_hand
from git_kyb.store.history import changed_files
from git_kyb.store.layout import key_at
from git_kyb.store.remote import Remote
from git_kyb.store.store import Store
from git_kyb.store.sync.published import as_one_commit
from git_kyb.store.synced import note_synced, read_synced
from git_kyb.store.taken_back import taken_back

# In the reflog, this tells what came from elsewhere from what was written here.
MERGE = "merge"
_ATTEMPTS = 20


class MergeOutcome(NamedTuple):
    clashes: tuple[str, ...] = ()
    overruled: tuple[str, ...] = ()
    # The keys whose text was taken back here as unsent, and that the remote turns out to have.
    sent_after_all: tuple[str, ...] = ()


def take_in_fetched(store: Store, may_write: Callable[[], object] = lambda: None) -> MergeOutcome:
    """Merge what the last fetch brought, unless something stands in the way."""
    position = find_position(store) if store.remote else None
    if position and position.synced and position.obstacle in ("rewritten", "deleted"):
        # A reset may have taken sent writes off the branch, and the remote cannot give them back now.
        return take_in(store, position.synced, may_write)
    if not (position and store.remote and position.fetched) or position.obstacle:
        return MergeOutcome()
    if position.unsent.commits and position.unmerged.commits and not position.is_repointed:
        pushed = pushed_by_hand(store.remote, position.local, position.synced)
        if pushed and not store.repository.is_ancestor(pushed, position.fetched):
            # The remote has dropped it since. Recording it makes that an obstacle for every command.
            may_write()
            note_synced(store.remote, pushed)
            return MergeOutcome()
    merged_in = MergeOutcome()
    if position.local is None or position.unmerged.commits:
        merged_in = take_in(store, position.fetched, may_write)
    known = read_synced(store.remote)
    if not (position.is_repointed or (known.is_noted and known.tip == position.fetched)):
        may_write()
        accept_tip(store, store.remote, position.synced, position.fetched)
    return merged_in


def accept_tip(store: Store, remote: Remote, old: str | None, new: str | None) -> None:
    """Record the remote's tip. After a rewrite, the old one must still tell lost writes from purged ones."""
    if old and old != new:
        local = store.local_tip()
        if {*store.written.values()} - {local} and not (new and store.repository.is_ancestor(old, new)):
            keep_backup(store.repository, old)
    note_synced(remote, new)


def note_had(store: Store, remote: Remote, commits: Sequence[str]) -> str:
    """Record that a remote's memory has had these commits too, and return the commit that now says so."""
    known = read_synced(remote).tip
    had = as_one_commit(store, [*commits, *filter(None, [known])])
    note_synced(remote, had)
    return had


def note_pushes_elsewhere(store: Store, remote: Remote, local: str | None) -> None:
    """Record what plain git pushed to the other remotes, since `git remote remove` erases git's own log."""
    for other in remote.all_remotes():
        if other != remote:
            known = read_synced(other)
            if not known.is_repointed and (pushed := pushed_by_hand(other, local, known.tip)):
                accept_tip(store, other, known.tip, pushed)


def take_in(store: Store, theirs: str, may_write: Callable[[], object] = lambda: None) -> MergeOutcome:
    """Merge `theirs` into the branch.

    `may_write` is called just before it moves, and may raise to stop that.
    """
    if store.repository.promisor and not download(store.repository, theirs, store.local_tip()):
        raise not_downloaded("the memory's latest entries, so nothing was written")
    store.check_format(theirs, "the incoming memory")
    fetched = store.remote and read_ref(store.repository, store.remote.tracking_ref)

    def attempt() -> MergeOutcome | None:
        ours = store.local_tip()
        new, merged_in = combine(store, ours, theirs)
        may_write()
        return merged_in if new == ours or store.advance(ours, new, MERGE, fetched) else None

    for _ in range(_ATTEMPTS):
        if (merged_in := despite_gc(store.repository, attempt)) is not None:
            return merged_in
    raise Conflict(
        f"{store.branch} keeps being changed by other processes, so nothing was merged",
        "try again in a moment",
    )


def combine(store: Store, ours: str | None, theirs: str) -> tuple[str, MergeOutcome]:
    """A commit that contains `ours` and `theirs`, with a merge if need be. No ref moves."""
    if ours is None:
        return theirs, MergeOutcome()
    ours, sent = _taken_back_again(store, ours, theirs)
    if store.repository.is_ancestor(ours, theirs):
        return theirs, MergeOutcome()
    if store.repository.is_ancestor(theirs, ours):
        return ours, MergeOutcome(sent_after_all=sent)
    from git_kyb.store.sync.merge_trees import merge_commits

    merged = merge_commits(store, ours, theirs)
    message = compose(Audit(MERGE), sorted([*merged.clashes, *merged.overruled]))
    merged_in = MergeOutcome(tuple(merged.clashes), tuple(merged.overruled), sent)
    return store.commit(merged.tree, [ours, theirs], message), merged_in


def _taken_back_again(store: Store, ours: str, theirs: str) -> tuple[str, tuple[str, ...]]:
    """Merge the commits of `theirs` that were rewritten here, so that what was taken back stays away."""
    repository, sent = store.repository, set[str]()
    records = taken_back(repository)
    incoming = repository.git("rev-list", "--topo-order", theirs, f"^{ours}", "--").text if records else ""
    for record in records:
        for commit in (one for one in incoming.split() if one in record.replaced):
            if not repository.is_ancestor(commit, ours):
                from git_kyb.store.sync.merge_trees import merge_commits

                merged, own = merge_commits(store, ours, commit).tree, TreeView(store.objects, ours)
                changed = {path: key_at(path) or "" for path in changed_files(repository, ours, merged)}
                back = {path: key for path, key in changed.items() if record.covers(key)}
                tree = TreeView(store.objects, merged).write({path: own.file(path) for path in back})
                ours = store.commit(tree, [ours, commit], compose(Audit(MERGE), sorted(back.values())))
                sent.update(back.values())
    return ours, tuple(sorted(sent))
