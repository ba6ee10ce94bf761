"""`scrub`: erasing an entry for good, as far as it has not left this machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from git_kyb.errors import Conflict, NotFound, Refused
from git_kyb.git.locks import locked
from git_kyb.index.index import discard_words
from git_kyb.index.purge import purge_vectors
from git_kyb.memory import mailbox
from git_kyb.memory.memory import Memory
from git_kyb.memory.scopes import PRIVATE
from git_kyb.ops.decorator import operation
from git_kyb.read.corpus import Corpus, Located
from git_kyb.registry.results import Result
from git_kyb.registry.shared_arguments import Key
from git_kyb.store.history import walk
from git_kyb.store.layout import entry_path
from git_kyb.store.notes import NOTES_REF
from git_kyb.store.store import Store
from git_kyb.store.sync.erase import Traces, erase_past
from git_kyb.store.sync.lost_writes import scrub_lost
from git_kyb.store.sync.rewrite import published_tips, without_key
from git_kyb.store.written import is_written_ref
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
        # After `sync --adopt`, or a scrub that was cut short, only traces are left.
        for scope, store in memory.stores.items():
            if named in (None, scope) and ((tip := store.tip()) or store.position.loss.writes):
                with _scrubbing(memory, scope) as held:
                    kept = [*filter(None, [tip]), *published_tips(store)]
                    if Traces(store, name, kept).exist():
                        lost = scrub_lost(store, store.position.loss, tip, name, held)
                        _erase(memory, scope, name, Traces(store, name, kept), *lost)
                        return Erased(name, scope, tip or "", 0, [])
        raise
    ops = {version.op for version in found.snapshot.history(name)}
    result = _scrub(memory, found)
    for scope in memory.stores if named is None else ():
        if scope != found.scope and (other := Corpus(memory).find(f"{scope}/{name}", deleted=True)):
            # One operation deleted it there and wrote it here, so it is the same entry.
            if other.version.doc is None and other.version.op in ops:
                _scrub_former_home(memory, other)
            else:
                memory.notice(f"{other.address} stays; to erase that as well, give its key with the scope")
    return result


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


def _scrub_former_home(memory: Memory, found: Located) -> None:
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
    version_ids = {version.id for version in snapshot.history(key)}
    with _scrubbing(memory, scope) as held:
        store.tip()
        old, loss, published = store.position.local, store.position.loss, published_tips(store)
        unpublished = {commit.id for commit in walk(store.repository, old, *published)} if old else set()
        steps = _steps(store, key) if version_ids - unpublished else []
        if old is None or not version_ids & unpublished:
            # A purge of some versions leaves the entry, and their traces here.
            kept = [*filter(None, [old]), *published]
            if Traces(store, key, kept).backups:
                lost = scrub_lost(store, loss, store.position.tip, key, held)
                _erase(memory, scope, key, Traces(store, key, kept), *lost)
                return Erased(key, scope, store.position.tip or "", 0, steps)
            raise Refused(
                f"{key} is published, so it cannot be erased from here", "\n".join(steps), code="published"
            )
        new, erased = without_key(store, old, published, key)
        if not store.advance(old, new, "scrub"):
            raise Conflict(
                f"{store.branch} was changed by another process, so nothing was erased",
                "run the command again",
            )
        lost = scrub_lost(store, loss, new, key, held)
        _erase(memory, scope, key, Traces(store, key, [new, *published]), old, *lost)
    return Erased(key, scope, new, erased, steps)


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
    for name in traces.backups:
        if not is_written_ref(name):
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


def _steps(store: Store, key: str) -> list[str]:
    address = f"{store.repository.scope}/{key}"
    remote = store.remote.label if store.remote else "REMOTE"
    return [
        "1. If it is a secret, revoke it now: others may have fetched it.",
        f"2. Make a fresh clone of {remote}: git clone --single-branch --branch {store.branch} URL",
        f"3. In it: git filter-repo --refs {store.branch} --invert-paths --path {entry_path(key)}",
        f"4. In it: git push --force origin {store.branch}",
        f"5. In every clone, this one too: {store.repository.sync_command('adopt')}; git kyb scrub {address}",
        "6. Ask the host to drop its cached copies.",
    ]
