"""Reading a store in the middle of a write."""

from collections.abc import Iterable
from functools import cached_property

from git_kyb.entry import file
from git_kyb.entry.model import DisputedEntry, Entry
from git_kyb.errors import KybError
from git_kyb.git.objects_partial import not_downloaded
from git_kyb.git.objects_plumbing import PlumbingObjects
from git_kyb.git.trees import TreeView
from git_kyb.index.misplaced_files import MisplacedFiles
from git_kyb.index.snapshot import Snapshot
from git_kyb.memory.memory import Memory
from git_kyb.read.corpus import Corpus, broken_entry
from git_kyb.registry.table import OPERATIONS


class DraftView:
    """One store as a write in progress sees it. The rules read this; only `Draft` changes it.

    Entries are read from git, not from the index.
    """

    def __init__(self, memory: Memory, scope: str, op: str) -> None:
        self.memory = memory
        self.op = op
        self.operation = OPERATIONS[op]
        self.scope = scope
        self.snapshot = Snapshot(memory.index(scope))
        if self.snapshot.index.missing_tip:
            raise not_downloaded("the memory's latest entries, so nothing was written")
        self.base = self.snapshot.index.tip
        self.disputes = {one.key: one for one in self.snapshot.disputes.values()}
        self.store = memory.scopes[scope]
        # A dry run may look at a store that is not there yet.
        objects = (
            self.store.objects if self.store.repository.exists else PlumbingObjects(self.store.repository)
        )
        self._objects = objects
        self.view = TreeView(objects, self.base)
        # The keys that a bulk write is about to bring.
        self.expected: set[str] = set()
        self._misplaced = MisplacedFiles(self.snapshot.index.database)
        self._entries: dict[str, Entry | KybError | None] = {}

    @cached_property
    def corpus(self) -> Corpus:
        """Every scope as it was before this draft."""
        return Corpus(self.memory)

    def load(self, keys: Iterable[str]) -> None:
        """Read many entries at once, ahead of `get`."""
        blobs = {}
        for key in keys:
            if key not in self._entries:
                self._entries[key] = None
                if (path := self.path_of(key)) and (node := self.view.file(path)):
                    blobs[key] = node.id
        for key, content in zip(blobs, self._objects.read_blobs(list(blobs.values())), strict=True):
            try:
                entry, dispute = file.parse(key, content), self.disputes.get(key)
                self._entries[key] = DisputedEntry.because(entry, dispute.cause) if dispute else entry
            except KybError as error:
                self._entries[key] = broken_entry(key, error.message)

    def expect(self, keys: Iterable[str]) -> None:
        self.expected.update(keys)
        self.load(self.expected)

    def path_of(self, key: str) -> str | None:
        return next(filter(self.view.file, self._misplaced.paths_of(key)), None)

    def get(self, key: str, *, broken_as_none: bool = False) -> Entry | None:
        self.load([key])
        entry = self._entries[key]
        if not isinstance(entry, KybError):
            return entry
        if broken_as_none:
            return None
        raise entry
