"""What a rewrite of the remote took out, and which unsent writes would bring it back."""

from collections.abc import Sequence

from git_kyb.entry import file
from git_kyb.entry.model import Entry
from git_kyb.errors import Conflict, KybError
from git_kyb.git.trees import TreeView
from git_kyb.store.history import Commit, walk
from git_kyb.store.layout import key_at
from git_kyb.store.store import Store

# The first commits of each history that `sync --adopt` gave up.
_ABANDONED = "abandoned"


class Purge:
    """Judges unsent writes, oldest first, against what was published and is not in the new history."""

    def __init__(self, store: Store, published: Sequence[str], onto: str | None) -> None:
        self._store = store
        # For each key, the text that the writes held back had added.
        self.held: dict[str, list[str]] = {}
        repository = store.repository
        old = [commit for tip in published for commit in walk(repository, tip, onto)]
        versions = {change for commit in old for change in commit.changes.items() if change[1]}
        for commit in walk(repository, onto) if versions and onto else ():
            versions -= commit.changes.items()
        view = TreeView(store.objects, onto)
        # The entries that lost a version, and among them those that are gone altogether.
        self._touched = {key for path, _ in versions if (key := key_at(path))}
        self._gone = {key for path, _ in versions if (key := key_at(path)) and not view.file(path)}

    def hold_back(self, commit: Commit) -> list[str]:
        """The paths whose change in this commit builds on what was purged, or names a purged entry."""
        if not self._touched:
            return []
        parent = TreeView(self._store.objects, next(iter(commit.parents), None))
        sides = {
            path: (
                key,
                self._entry(key, node.id if (node := parent.file(path)) else None),
                self._entry(key, blob),
            )
            for path, blob in commit.changes.items()
            if (key := key_at(path))
        }
        held: list[str] = []
        # An entry that is held back whole is gone too, for the others of this commit.
        while more := [path for path in sides if path not in held and self._is_affected(*sides[path])]:
            for key, before, after in map(sides.__getitem__, more):
                self._touched.add(key)
                self._gone.update([] if before else [key])
                self.held.setdefault(key, []).extend(_added(before, after))
            held += more
        return held

    def _is_affected(self, key: str, before: Entry | None, after: Entry | None) -> bool:
        linked = (after.links if after else set()) - (before.links if before else set())
        return key in self._touched or bool(linked & self._gone)

    def _entry(self, key: str, blob: str | None) -> Entry | None:
        if blob is None:
            return None
        content = self._store.objects.read_blobs([blob])[0]
        try:
            return file.parse(key, content)
        except KybError:
            return Entry.of(key, {"title": key}, content.decode(errors="replace").replace("\0", ""))


def _added(before: Entry | None, after: Entry | None) -> list[str]:
    """The values and the lines of the body that a write added, without what was there before."""
    if after is None:
        return ["deleted"]
    values = [
        f"{name}: {value}"
        for name in after.fields
        for value in after.items(name)
        if not (before and value in before.items(name))
    ]
    old_lines = {*before.body.splitlines()} - {""} if before else set()
    body = "\n".join(line for line in after.body.splitlines() if line not in old_lines).strip("\n")
    return [*values, *([body] if body else [])]


def note_abandoned(store: Store, synced: str, fetched: str) -> None:
    rows = store.repository.git("rev-list", "--parents", synced, f"^{fetched}", "--").text.splitlines()
    commits = {commit: parents for commit, *parents in map(str.split, rows)}
    first = [commit for commit, parents in commits.items() if not commits.keys() & parents]
    store.repository.write_state(
        _ABANDONED, "\n".join([*store.repository.read_state(_ABANDONED).split(), *first])
    )


def refuse_abandoned(store: Store, theirs: str, tip: str | None, where: str) -> None:
    """Refuse to merge a side branch that still has a history which `sync --adopt` gave up."""
    repository = store.repository
    for commit in repository.read_state(_ABANDONED).split():
        if repository.is_ancestor(commit, theirs) and not (tip and repository.is_ancestor(commit, tip)):
            raise Conflict(
                f"{where} still has the history that was erased from the memory, so it was not merged",
                f"delete that branch; after `{repository.sync_command('adopt')}`, its author can resend it",
                code="rewritten",
            )
