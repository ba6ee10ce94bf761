"""`scrub`: erasing an entry for good, as far as it has not left this machine."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from git_kyb.errors import Conflict, KybError, NotFound, Refused
from git_kyb.git.locks import locked
from git_kyb.git.trees import TreeView
from git_kyb.index.index import discard_words
from git_kyb.index.purge import purge_vectors
from git_kyb.index.snapshot import Version
from git_kyb.memory import mailbox
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PRIVATE
from git_kyb.ops.decorator import operation
from git_kyb.read.corpus import Corpus, Located
from git_kyb.registry.results import Result
from git_kyb.registry.shared_arguments import Key
from git_kyb.store.commit_message import Audit, compose
from git_kyb.store.history import walk
from git_kyb.store.layout import entry_path
from git_kyb.store.notes import NOTES_REF
from git_kyb.store.store import Store
from git_kyb.store.sync.erase import Traces, erase_past, purge_steps
from git_kyb.store.sync.lost_writes import move_lost
from git_kyb.store.sync.merge_fetched import note_had
from git_kyb.store.sync.published import dropped_by_remote, published_tips
from git_kyb.store.sync.rewrite import without_versions
from git_kyb.store.sync.transport import Transport
from git_kyb.store.taken_back import note_taken_back
from git_kyb.store.written import written_tips
from git_kyb.write.held_back import held_key, keep_privately
from git_kyb.write.notes import refresh_notes


@dataclass
class Erased(Result):
    key: str
    scope: str
    version: str
    # How many unpublished versions were erased.
    erased: int
    # What is left to do, where earlier versions are published.
    steps: list[str]


@operation
def scrub(memory: Memory, key: Key) -> Erased:
    """Erase an entry from every commit that is not yet pushed, and from the index, reflog and disk.

    Choose this only for text that must not stay in the history, such as a secret; it cannot be undone.
    For an entry that is merely wrong, use `retract`. For versions that are already pushed, it prints the
    steps to take.

    Example:
        git kyb scrub staging-login
    """
    named, name = memory.address(key)
    try:
        found = Corpus(memory).locate(key, deleted=True)
    except NotFound:
        # After `sync --adopt`, an undo, or a scrub that was cut short, only traces are left.
        results = [_erase_traces(memory, scope, name) for scope in memory.stores if named in (None, scope)]
        if result := next(filter(None, results), None):
            return result
        raise
    ops = {version.op for version in found.snapshot.history(name)}
    result = _scrub(memory, found)
    for scope in memory.stores.keys() - {found.scope} if named is None else ():
        other = Corpus(memory).find(f"{scope}/{name}", deleted=True)
        if other is None:
            _erase_traces(memory, scope, name)
        # One operation deleted it there and wrote it here, so it is the same entry.
        elif other.version.doc is None and other.version.op in ops:
            _scrub_former_scope(memory, other)
        else:
            memory.notice(f"{other.address} stays; to erase that as well, give its key with the scope")
    return result


def _erase_traces(memory: Memory, scope: str, key: str, steps: Sequence[str] = ()) -> Erased | None:
    """Erase what is left of an entry outside the branch. None if there is nothing."""
    store = memory.stores[scope]
    if not (store.tip() or store.position.loss.writes):
        return None
    with _scrubbing(memory, scope) as held:
        tip = store.tip()
        kept = [*filter(None, [tip, store.position.local]), *published_tips(store)]
        traces = Traces(store, key, kept)
        if not (traces.backups if steps else traces.exist()):
            return None
        lost = move_lost(store, store.position.loss, tip, held, [key])
        _erase(memory, scope, key, Traces(store, key, kept), *lost)
    return Erased(key, scope, tip or "", 0, [*steps])


@contextmanager
def _scrubbing(memory: Memory, scope: str) -> Iterator[dict[str, list[str]]]:
    """Lock the store. The writes held back meanwhile are kept once it is unlocked, even after a failure."""
    store = memory.stores[scope]
    held: dict[str, list[str]] = {}
    try:
        with locked(store.repository, "sync"), store.writing():
            yield held
    finally:
        keep_privately(memory, scope, "sync", held)


def _scrub_former_scope(memory: Memory, found: Located) -> None:
    try:
        is_published = bool(_scrub(memory, found).steps)
    except Refused as error:
        if error.code != "published":
            raise
        is_published = True
    memory.notice(
        f"it was published from {found.scope} before it moved; `git kyb scrub {found.address}` has the steps"
        if is_published
        else f"its earlier versions in {found.scope}, where it was before it moved, were erased too"
    )


def _scrub(memory: Memory, found: Located) -> Erased:
    scope, snapshot, last = found
    store, key = memory.writable(scope), last.key
    version_ids = {version.id for version in snapshot.history(key) if version.doc is not None}
    with _scrubbing(memory, scope) as held:
        _ask_the_remote(memory, store)
        store.tip()
        old, loss, published = store.position.local, store.position.loss, published_tips(store)
        unpublished = {commit.id for commit in walk(store.repository, old, *published)} if old else set()
        steps = purge_steps(store, [key]) if version_ids - unpublished else []
        if old and version_ids & unpublished:
            new, erased, replaced = without_versions(store, old, published, [key])
            if last.doc is None and steps:
                new = _deleted_again(store, new, last)
            note_taken_back(store.repository, "", [key], replaced)
            if not store.advance(old, new, "scrub"):
                raise Conflict(
                    f"{store.branch} was changed by another process, so nothing was erased",
                    "run the command again",
                )
            lost = move_lost(store, loss, new, held, [key])
            _erase(memory, scope, key, Traces(store, key, [new, *published]), old, *lost)
            return Erased(key, scope, new, erased, steps)
    # A purge of some versions leaves the entry, and their traces here.
    if result := _erase_traces(memory, scope, key, steps):
        return result
    raise Refused(f"{key} is published, so it cannot be erased from here", "\n".join(steps), code="published")


def _ask_the_remote(memory: Memory, store: Store) -> None:
    """Find out what plain git has pushed, which may have left no trace in this clone."""
    remote, local = store.remote, store.local_tip()
    if not (remote and local):
        return
    transport = Transport(remote)
    try:
        fetched = transport.fetch()
        if fetched and (dropped := dropped_by_remote(store, transport, local, fetched)):
            note_had(store, remote, dropped)
    except KybError as error:
        if error.code != "unreachable":
            raise
        memory.notice(f"{remote.label} cannot be reached; if it has this entry, the next sync says so")


def _deleted_again(store: Store, tip: str, deletion: Version) -> str:
    """The published version must not come back where the entry has been moved away or undone."""
    view = TreeView(store.objects, tip)
    if not view.file(path := entry_path(deletion.key)):
        return tip
    return store.commit(view.write({path: None}), [tip], compose(Audit(deletion.op), [deletion.key]))


def _erase(memory: Memory, scope: str, key: str, traces: Traces, *abandoned: str) -> None:
    # The index first: while the objects are there, a scrub that is cut short can be repeated.
    memory.close_indexes()
    discard_words(memory.stores[scope])
    purge_vectors(memory.index(scope))
    refresh_notes(memory)
    erase_past(memory.repository, NOTES_REF)
    for repository in (memory.repository, memory.stores[scope].repository):
        mailbox.forget(repository, key)
    for draft in Path(memory.repository.state_path("drafts")).glob(f"{key}-????????.md"):
        draft.unlink()
    for name in traces.backups.keys() - written_tips(memory.stores[scope].repository).keys():
        memory.notice(f"the backup {name} contained it too, and was deleted")
    if holders := traces.erase(*abandoned):
        memory.notice(
            f"a copy remains in {', '.join(holders)};"
            f" delete that, then run `git kyb scrub {scope}/{key}` again"
        )
    if PRIVATE in memory.stores and (held := Corpus(memory).find(f"{PRIVATE}/{held_key(scope, key)}")):
        memory.notice(
            f"your writes to it that were held back stay; `git kyb scrub {held.address}` erases them"
        )
