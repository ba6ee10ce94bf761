"""Landing a write that takes text back, so that the unsent commits no longer hold that text."""

from dataclasses import dataclass, field

from git_kyb.store.backups import TAKEN_BACK_REFS, keep_backup
from git_kyb.store.store import Store
from git_kyb.store.sync.lost_writes import move_lost
from git_kyb.store.sync.published import published_tips
from git_kyb.store.sync.rewrite import taking_back
from git_kyb.store.taken_back import note_taken_back


@dataclass
class TakeBack:
    """The caller holds the locks of writing and of syncing, so that no push is under way."""

    # The first version to erase; None for every unsent version of the entries that the write changes.
    since: str | None = None
    # Afterwards: whether there was any, and the text of the lost writes that built on it.
    has_erased: bool = False
    held: dict[str, list[str]] = field(default_factory=dict)

    def land(self, store: Store, write: str, op: str, base: str | None) -> str | None:
        """Move the branch. Returns the version that `undo` reverses, or None if it had moved meanwhile."""
        old, loss = store.position.local, store.position.loss
        # Others fetch from a bare repository without leaving a trace there.
        is_the_remote = store.repository.scope == "repo" and not (store.repository.work_tree or store.remote)
        published = [write] if is_the_remote else published_tips(store)
        cleaned, keys = taking_back(store, write, published, self.since)
        if cleaned.versions:
            keep_backup(store.repository, write, TAKEN_BACK_REFS)
            note_taken_back(store.repository, write, keys, cleaned.replaced)
        if not store.advance(old, cleaned.tip, op, base):
            return None
        if cleaned.versions:
            self.has_erased = True
            move_lost(store, loss, cleaned.tip, self.held)
        return cleaned.replaced.get(write) or write
