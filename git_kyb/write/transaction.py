"""The one way in which entries change: plan, check each entry, make one commit, move the ref."""

import random
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from git_kyb.entry import file
from git_kyb.entry.model import Entry
from git_kyb.entry.validation import check_size
from git_kyb.errors import Conflict
from git_kyb.git.gc_guard import despite_gc
from git_kyb.git.locks import locked
from git_kyb.git.trees import TreeView
from git_kyb.memory.memory import Memory
from git_kyb.memory.sync_notices import loss_notices, merge_notices
from git_kyb.store.commit_message import Audit, compose
from git_kyb.store.layout import FORMAT_PATH, entry_path
from git_kyb.store.sync.merge_fetched import take_in_fetched
from git_kyb.text.plain import require_text
from git_kyb.text.secrets import find_secrets
from git_kyb.write.after_commit import refresh_index
from git_kyb.write.draft_view import DraftView
from git_kyb.write.entry_change import EntryChange, Overrides
from git_kyb.write.link_rules import keys_named_in, refuse_personal_keys
from git_kyb.write.rights import check_deletion
from git_kyb.write.rules import apply_rules, refuse_secret

if TYPE_CHECKING:
    from git_kyb.store.sync.take_back import TakeBack

Planned = TypeVar("Planned")
_ATTEMPTS = 50


class _Version(NamedTuple):
    files: dict[str, bytes | None]
    keys: list[str]
    reason: str | None = None
    environment: Mapping[str, str] | None = None


class Draft(DraftView):
    """The changes of one operation to one store, each checked by the rules as it is made."""

    def __init__(self, memory: Memory, scope: str, op: str, overrides: Overrides) -> None:
        super().__init__(memory, scope, op)
        self.touches_commits = False
        self.files: dict[str, bytes | None] = {}
        self.keys: list[str] = []
        self.versions = [_Version({}, [])]
        self._overrides = overrides

    def end_version(self, reason: str, environment: Mapping[str, str]) -> None:
        """Give the changes since the last call a commit of their own. All of them land together."""
        self.versions[-1] = self.versions[-1]._replace(reason=reason, environment=environment)
        self.versions.append(_Version({}, []))

    def checked(self, entry: Entry, *, revive: bool = False) -> Entry:
        """Return the entry as the rules would write it, or raise if they would refuse it."""
        overrides = self._overrides._replace(revive=True) if revive else self._overrides
        return apply_rules(EntryChange(self, overrides, self.get(entry.key, broken_as_none=True), entry))

    def put(self, entry: Entry, *, revive: bool = False) -> bool:
        """Write an entry, if the rules allow it. False if it is there already."""
        check_size(len(entry.body))
        entry = self.checked(entry, revive=revive)
        if entry == self._entries[entry.key]:
            return False
        content = file.render(entry).encode()
        check_size(len(content))
        self._set(entry.key, entry, content)
        return True

    def delete(self, key: str) -> None:
        """Remove a file, where its entry goes elsewhere or was never wanted. A retraction is no deletion."""
        if self.path_of(key):
            check_deletion(self, key)
            self._set(key, None, None)

    def put_in_place(self, key: str) -> None:
        """Move a misplaced file to its path, as it is."""
        if node := self.view.file(self.path_of(key) or entry_path(key)):
            self._set(key, self.get(key, broken_as_none=True), self._objects.read_blobs([node.id])[0])

    def _set(self, key: str, entry: Entry | None, content: bytes | None) -> None:
        old_path, path, version = self.path_of(key), entry_path(key), self.versions[-1]
        for files, keys in ((self.files, self.keys), (version.files, version.keys)):
            if path not in files:
                keys.append(key)
            files.update({old_path or path: None} | {path: content})
        sides = (self.get(key, broken_as_none=True), entry)
        self.touches_commits |= any(side and "commits" in side.fields for side in sides)
        self._entries[key] = entry


class Receipt(NamedTuple, Generic[Planned]):
    planned: Planned
    # The new commit; None for a dry run, or if nothing had to change.
    version: str | None


def write(
    memory: Memory,
    scope: str,
    op: str,
    plan: Callable[[Draft], Planned],
    *,
    reason: str | None = None,
    overrides: Overrides | None = None,
    dry_run: bool = False,
    create: bool = False,
    environment: Mapping[str, str | None] | None = None,
    may_write: Callable[[], object] = lambda: None,
    take_back: "TakeBack | None" = None,
) -> Receipt[Planned]:
    """Run `plan` on the current state and commit its changes; on a lost race, run it again.

    With `create`, a store that does not exist yet is made even if the plan changes nothing.
    `may_write` is called just before the branch moves, and stops that by raising.
    With `take_back`, the earlier versions of what it changes are erased from the unsent commits.
    """
    overrides = overrides or Overrides()
    audit = Audit(op, memory.agent, reason)
    _check_audit(memory, audit, overrides)
    store = memory.writable(scope)
    if dry_run:
        return Receipt(plan(Draft(memory, scope, op, overrides)), None)
    syncs_on_write = memory.may_sync and memory.repository.config.flag("kyb.syncOnWrite")
    store.repository.prepare()
    # Loaded before the lock is taken, since others may be waiting for it.
    store.objects  # noqa: B018

    def before_moving() -> None:
        may_write()
        memory.before_write(store.lock_file)

    for attempt in range(_ATTEMPTS):
        with locked(store.repository, "sync") if take_back else nullcontext(), store.writing():
            for notice in merge_notices(*take_in_fetched(store, before_moving)):
                memory.notice(notice)
            memory.close_indexes()
            draft = Draft(memory, scope, op, overrides)
            for notice in loss_notices(store):
                memory.notice(notice)
            planned = plan(draft)
            if not draft.files and (not create or draft.view.file(FORMAT_PATH)):
                return Receipt(planned, None)
            refuse_personal_keys(draft, "the reason", keys_named_in(reason or ""))
            author = {**memory.identity, **(environment or {})}
            land = partial(_land, draft, audit, author, before_moving, take_back)
            version = despite_gc(store.repository, land)
        if version:
            memory.on_write(scope, draft.keys)
            refresh_index(memory, scope, links_changed=draft.touches_commits)
            if draft.keys and store.remote and syncs_on_write:
                from git_kyb.write.sync_round import after_write

                after_write(memory, scope)
            return Receipt(planned, version)
        time.sleep(random.uniform(0, 0.005 * attempt))
    raise Conflict(
        f"{store.branch} keeps being changed by other processes, so nothing was written",
        "try again in a moment",
    )


def _land(
    draft: Draft,
    audit: Audit,
    environment: Mapping[str, str | None],
    may_write: Callable[[], object],
    take_back: "TakeBack | None",
) -> str | None:
    """Commit the draft and move the branch. Return the new version, or None if the branch moved meanwhile."""
    version = _commit(draft, audit, environment)
    may_write()
    if take_back:
        return take_back.land(draft.store, version, draft.op, draft.base)
    # The base may be a fetched tip that the local branch has yet to reach.
    return version if draft.store.advance(draft.store.position.local, version, draft.op, draft.base) else None


def _commit(draft: Draft, audit: Audit, environment: Mapping[str, str | None]) -> str:
    store, view = draft.store, draft.view
    parents = [draft.base] if draft.base else []
    versions = [version for version in draft.versions if version.files] or draft.versions[-1:]
    for number, version in enumerate(versions):
        if number:
            draft.memory.progress("Writing versions", number + 1, len(versions))
            view = TreeView(store.objects, parents[0])
        message = compose(audit._replace(reason=version.reason or audit.reason), sorted(version.keys))
        tree = store.write_files(view, version.files)
        parents = [store.commit(tree, parents, message, {**(version.environment or {}), **environment})]
    return parents[0]


def _check_audit(memory: Memory, audit: Audit, overrides: Overrides) -> None:
    for name, text in (("reason", audit.reason or ""), ("agent", audit.agent or "")):
        require_text(text, f"the {name}")
        check_size(len(text))
        for finding in find_secrets(text):
            refuse_secret(memory, overrides, name, finding)
