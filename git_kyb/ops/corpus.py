"""The stores in scope, at one moment, as one body of entries."""

from typing import NamedTuple

from git_kyb.entry.model import Entry
from git_kyb.entry.text import closest
from git_kyb.errors import KybError, NotFound
from git_kyb.index.snapshot import Snapshot, Version
from git_kyb.ops.freshness import caveats
from git_kyb.ops.memory import Memory
from git_kyb.ops.moments import Moment

_SIMILAR_KEYS_AT_MOST = 20_000


class Located(NamedTuple):
    scope: str
    snapshot: Snapshot
    version: Version

    def entry(self) -> Entry:
        entry = self.snapshot.entry(self.version)
        if entry is None:
            raise broken_entry(self.version.key, self.snapshot.file(self.version.doc or 0)[1] or "")
        return entry


class Corpus:
    def __init__(self, memory: Memory, moment: Moment | None = None) -> None:
        self.memory = memory
        self.moment = moment or Moment()
        self.snapshots = {scope: self.moment.snapshot(memory, scope) for scope in memory.stores}
        told = [
            caveat
            for scope, store in memory.stores.items()
            for caveat in caveats(store, memory.index(scope).is_shallow)
        ]
        for caveat in told if memory.is_reading else ():
            memory.notice(caveat)
        if not any(self.tips.values()) and not told:
            memory.notice("this repository has no memory yet; `git kyb init` or `git kyb add` starts one")

    @property
    def tips(self) -> dict[str, str | None]:
        tips = {scope: snapshot.index.tip for scope, snapshot in self.snapshots.items()}
        return tips | ({self.moment.scope: self.moment.commit} if self.moment.scope else {})

    def find(self, address: str, *, deleted: bool = False) -> Located | None:
        """Where a key's file is; with `deleted`, also where it last was."""
        named, key = self.memory.address(address)
        for scope, snapshot in self.snapshots.items():
            version = snapshot.version(key) if named in (None, scope) else None
            if version and (deleted or version.doc is not None):
                return Located(scope, snapshot, version)
        return None

    def locate(self, address: str, *, deleted: bool = False) -> Located:
        if located := self.find(address, deleted=deleted):
            return located
        key = self.memory.address(address)[1]
        if self.moment.time is not None and Corpus(self.memory).find(address, deleted=True):
            raise NotFound(
                f"there was no entry {key} at that moment", f"`git kyb log {key}` shows when there was"
            )
        if self.find(address, deleted=True):
            raise NotFound(f"the entry {key} was deleted", f"`git kyb log {key}` shows its versions")
        raise NotFound(f"there is no entry {address.strip().lower()}", self._hint_for(key))

    def _hint_for(self, key: str) -> str:
        keys = {found for snapshot in self.snapshots.values() for found in snapshot.every_key()}
        # Comparing is slow, so a large store is narrowed to the keys that start or end alike.
        if len(keys) > _SIMILAR_KEYS_AT_MOST:
            keys = {found for found in keys if found[:3] == key[:3] or found[-3:] == key[-3:]}
        similar = [key] if key in keys else closest(key, keys, 0.7) or sorted(k for k in keys if key in k)[:3]
        if similar:
            return f"did you mean {' or '.join(similar)}?"
        return f'`git kyb search "{key.replace("-", " ")}"` finds entries by their words'


def broken_entry(key: str, problem: str) -> KybError:
    return KybError(
        f"the file of {key} cannot be read: {problem}",
        f"mend it with `git kyb edit {key}`, or write it anew with `git kyb add --replace --key {key}`",
        code="broken",
    )
